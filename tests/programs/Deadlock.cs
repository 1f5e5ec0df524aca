// Two transfers take the locks of two accounts in opposite orders, and then wait forever.
// With both blocked, the main thread prints a line and sleeps until it is killed.
using System;
using System.Threading;

class Deadlock {
	static readonly CountdownEvent holding = new CountdownEvent (2);

	static void Transfer (object source, object target)
	{
		lock (source) {
			holding.Signal ();
			holding.Wait ();
			lock (target)
				Console.WriteLine ("transferred");
		}
	}

	static void Main ()
	{
		object checking = new object (), savings = new object ();

		new Thread (() => Transfer (checking, savings)) { Name = "deposit" }.Start ();
		new Thread (() => Transfer (savings, checking)) { Name = "withdrawal" }.Start ();
		holding.Wait ();
		Thread.Sleep (1000);
		Console.WriteLine ("stuck");
		Thread.Sleep (Timeout.Infinite);
	}
}
