// Aborts one sleeping thread after another, and leaves some for the runtime to abort at exit.
using System;
using System.Threading;

class Aborts {
	static Thread Sleeper() {
		var ready = new ManualResetEvent(false);
		var thread = new Thread(() => { ready.Set(); Thread.Sleep(Timeout.Infinite); });
		thread.IsBackground = true;
		thread.Start();
		ready.WaitOne();
		return thread;
	}

	static void Main() {
		for (int i = 0; i < 1000; i++) {
			var thread = Sleeper();
			thread.Abort();
			thread.Join();
		}
		for (int i = 0; i < 8; i++)
			Sleeper();
		Console.WriteLine("done");
	}
}
