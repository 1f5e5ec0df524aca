// Work on known lines. The tests find each line by the word in its comment.
using System;
using System.Runtime.CompilerServices;
using System.Threading;

class Lines {
	static object kept;
	static readonly object gate = new object ();

	[MethodImpl (MethodImplOptions.NoInlining)]
	static long Loops (int n, long x)
	{
		for (int i = 0; i < 3 * n; i++) x = (x * 31 + i) ^ (x >> 7); // three
		for (int i = 0; i < 2 * n; i++) x = (x * 31 + i) ^ (x >> 7); // two
		for (int i = 0; i < 1 * n; i++) x = (x * 31 + i) ^ (x >> 7); // one
		return x;
	}

	[MethodImpl (MethodImplOptions.NoInlining)]
	static void Allocate<T> () where T : class
	{
		kept = new Lines (); // object
		kept = new T [100]; // array
	}

	[MethodImpl (MethodImplOptions.NoInlining)]
	static int Fail (int how, int [] items, Lines missing)
	{
		int sum = items [0];
		if (how == 0)
			throw new InvalidOperationException (); // throw
		sum += items [how]; // bounds
		sum += items [how + 1]; // second-bounds
		if (how == 2)
			sum += missing.GetHashCode (); // null
		return sum + int.Parse ("x"); // parse
	}

	[MethodImpl (MethodImplOptions.NoInlining)]
	static void Contend ()
	{
		var holder = new Thread (() => { lock (gate) Thread.Sleep (100); });
		holder.Start ();
		while (Monitor.TryEnter (gate)) {
			Monitor.Exit (gate);
			if (!holder.IsAlive)
				break;
		}
		lock (gate) // lock
			kept = null;
	}

	static void Main (string [] args)
	{
		long x = 1;
		for (int round = int.Parse (args [0]); round > 0; round--)
			x = Loops (100003, x); // calls-loops
		Allocate<Lines> (); // calls-allocate
		foreach (int how in new [] { 0, 4, 3, 2, 1 }) {
			try {
				Fail (how, new int [4], null); // calls-fail
			} catch (Exception) {
			}
		}
		Contend ();
		kept = Tiny.Make (); // calls-tiny
	}
}

class Tiny {
	public static object Make ()
	{
		return new Tiny (); // tiny
	}
}
