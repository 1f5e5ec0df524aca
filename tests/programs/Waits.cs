// Waits for 200 ms in each of four ways, and then keeps three threads busy at once.
using System;
using System.Diagnostics;
using System.Linq;
using System.Threading;

class Waits {
	const int Wait = 200;
	static long sum;

	static void Sleep () { Thread.Sleep (Wait); }
	static void Semaphore () { new SemaphoreSlim (0).Wait (Wait); }

	static void Read (Process child) { child.StandardOutput.BaseStream.ReadByte (); }

	static void ReadLock (ReaderWriterLockSlim held) { held.TryEnterReadLock (Wait); }

	static void Spin ()
	{
		long x = 1;
		for (int i = 0; i < 100000000; i++)
			x = (x * 31 + i) ^ (x >> 7);
		sum += x;
	}

	static void Main ()
	{
		Sleep ();
		Semaphore ();
		Read (Process.Start (new ProcessStartInfo ("sleep", "0.2") { UseShellExecute = false, RedirectStandardOutput = true }));

		var held = new ReaderWriterLockSlim ();
		var writer = new Thread (held.EnterWriteLock);
		writer.Start ();
		writer.Join ();
		ReadLock (held);

		var spinners = Enumerable.Range (0, 3).Select (_ => new Thread (Spin) { Name = "Spinner" }).ToList ();
		spinners.ForEach (thread => thread.Start ());
		spinners.ForEach (thread => thread.Join ());
	}
}
