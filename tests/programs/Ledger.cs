// A service that counts its own work. It runs for some milliseconds, and prints the counts.
// Each further argument is the millisecond at which a frame is slow, or "kill" for the ending.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Linq.Expressions;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;

class Entry { public long Number; }
class Kept {}

class Ledger {
	static readonly Stopwatch clock = Stopwatch.StartNew ();
	static readonly List<Kept> archive = Enumerable.Range (0, 1234).Select (_ => new Kept ()).ToList ();
	static long requests, entries, throws, frames, duration;
	static object latest;

	[MethodImpl (MethodImplOptions.NoInlining)]
	static void Post ()
	{
		long x = 1;
		for (int i = 0; i < 100000; i++)
			x = (x * 31 + i) ^ (x >> 7);
		latest = new Entry { Number = x };
		Interlocked.Increment (ref entries);
	}

	static async Task Serve ()
	{
		while (clock.ElapsedMilliseconds < duration)
			using (Mlpd.Span.Begin ("request")) {
				Post ();
				await Task.Delay (2);
				Post ();
				if (Interlocked.Increment (ref requests) % 10 == 0)
					try { throw new FormatException (); } catch { Interlocked.Increment (ref throws); }
			}
	}

	// Threads and dynamic methods come and go, and the collector runs.
	[MethodImpl (MethodImplOptions.NoInlining)]
	static void Frame (bool isSlow)
	{
		var helper = new Thread (Post) { Name = "helper" };
		helper.Start ();
		helper.Join ();
		Expression.Lambda<Func<long>> (Expression.Constant (frames)).Compile () ();
		if (++frames % 10 == 0)
			GC.Collect (frames % 50 == 0 ? 1 : 0);
		Thread.Sleep (isSlow ? 400 : 10);
	}

	static void Main (string[] args)
	{
		var slow = new Queue<long> (args.Skip (1).Where (word => word != "kill").Select (long.Parse));

		duration = long.Parse (args [0]);
		Thread.CurrentThread.Name = "frames";
		var servers = new [] { Task.Run (Serve), Task.Run (Serve) };
		using (Mlpd.Span.Begin ("session"))
			while (clock.ElapsedMilliseconds < duration) {
				bool isSlow = slow.Count > 0 && clock.ElapsedMilliseconds >= slow.Peek ();

				if (isSlow)
					slow.Dequeue ();
				using (Mlpd.Span.Begin (isSlow ? "slow" : "frame"))
					Frame (isSlow);
			}
		Task.WaitAll (servers);
		Console.WriteLine ("{0} {1} {2} {3}", requests, entries, throws, frames);
		if (args.Contains ("kill"))
			Process.GetCurrentProcess ().Kill ();
		GC.KeepAlive (archive);
	}
}
