// A frame loop that knows nothing of spans. One frame works, one sleeps and one collects.
using System;
using System.Diagnostics;
using System.Threading;

class Node { public Node next; }

class Game {
	static Node world;
	static long sum;

	static void Simulate (int steps)
	{
		for (int i = 0; i < steps; i++)
			sum = (sum * 31 + i) ^ (sum >> 7);
	}

	static void FindPath () { Simulate (80000000); }
	static void LoadAsset () { Thread.Sleep (120); }

	static void Update (int frame)
	{
		Simulate (500000);
		if (frame == 10)
			FindPath ();
		if (frame == 20)
			LoadAsset ();
		for (var watch = Stopwatch.StartNew (); frame == 30 && watch.ElapsedMilliseconds < 80;)
			GC.Collect ();
	}

	static void Main ()
	{
		for (int i = 0; i < 500000; i++)
			world = new Node { next = world };
		for (int frame = 0; frame < 40; frame++) {
			Update (frame);
			Thread.Sleep (2);
		}
	}
}
