// Makes the same objects on each kind of thread and under each kind of frame, and prints the CPU
// milliseconds that each took.
// usage: Kinds.exe OBJECTS
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;

class Item { }

class Kinds {
	[DllImport ("libwork")] static extern long work_cpu_ns ();
	[DllImport ("libwork")] static extern void work_each (int count, Action callback);
	[DllImport ("libwork")] static extern void work_on_native_thread (Action callback);

	unsafe struct Large { public fixed byte bytes [20000]; }
	unsafe struct Huge { public fixed byte bytes [100000]; }

	static readonly SemaphoreSlim done = new SemaphoreSlim (0);
	static int count;
	static object latest;
	static long spent;

	[MethodImpl (MethodImplOptions.NoInlining)]
	static void Make ()
	{
		long start = work_cpu_ns ();
		for (int i = 0; i < count; i++)
			latest = new Item ();
		spent = work_cpu_ns () - start;
		done.Release ();
	}

	[MethodImpl (MethodImplOptions.NoInlining)]
	static unsafe void MakeBeside (void* local) { Make (); }

	static unsafe void UnderLarge () { Large local; MakeBeside (&local); }
	static unsafe void UnderHuge () { Huge local; MakeBeside (&local); }
	static async Task AfterAwait () { await Task.Yield (); Make (); }
	~Kinds () { Make (); }

	static void Collect ()
	{
		var maker = new Thread (() => new Kinds ());
		maker.Start ();
		maker.Join ();
		while (done.CurrentCount == 0) {
			GC.Collect ();
			GC.WaitForPendingFinalizers ();
		}
	}

	static void Measure (string kind, Action start)
	{
		start ();
		done.Wait ();
		Console.WriteLine ("{0} {1:F1}", kind, spent / 1e6);
	}

	static void Main (string[] args)
	{
		Timer timer = null;
		count = int.Parse (args [0]);
		Measure ("first", Make);
		Measure ("main", Make);
		Measure ("thread", () => new Thread (Make).Start ());
		Measure ("pool", () => ThreadPool.QueueUserWorkItem (_ => Make ()));
		Measure ("async", () => AfterAwait ());
		Measure ("timer", () => timer = new Timer (_ => Make (), null, 1, Timeout.Infinite));
		Measure ("finalizer", Collect);
		Measure ("callback", () => work_each (1, Make));
		Measure ("native", () => work_on_native_thread (Make));
		Measure ("large", UnderLarge);
		Measure ("huge", UnderHuge);
		GC.KeepAlive (timer);
	}
}
