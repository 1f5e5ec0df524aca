// Spends CPU time where a sampler can miss it, and prints the milliseconds by its own clocks.
//   brief:   on Main and on threads that live for 2 ms, in equal parts.
//   hidden:  in the collector, on a native thread and in the kernel.
//   crowded: on four threads that spin for the same second of wall time.
//   frames:  in a loop that works for 1 ms of every 8, in step with any kernel's tick.
//   throws:  in throwing and catching.
// usage: Spenders.exe brief | hidden | crowded | frames | throws
using System;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

static class Spenders {
	[DllImport ("libwork")] static extern long work_cpu_ns ();
	[DllImport ("libwork")] static extern void work_for_ms (int ms);
	[DllImport ("libwork")] static extern void work_on_native_thread (IntPtr none);
	[DllImport ("libwork")] static extern void work_await_multiple_of_ms (int ms);

	const MethodImplOptions Kept = MethodImplOptions.NoInlining;

	class Link { public Link next; }

	[MethodImpl (Kept)] static void OnMain () { work_for_ms (2); }
	[MethodImpl (Kept)] static void OnBriefThread () { work_for_ms (2); }
	[MethodImpl (Kept)] static void Frame () { work_for_ms (1); }
	[MethodImpl (Kept)] static void Throw () { throw new InvalidOperationException (); }

	static void Brief ()
	{
		for (int i = 0; i < 300; i++) {
			OnMain ();
			var thread = new Thread (OnBriefThread);
			thread.Start ();
			thread.Join ();
		}
	}

	[MethodImpl (Kept)]
	static void InKernel ()
	{
		var buffer = new byte [1 << 16];
		using (var noise = File.OpenRead ("/dev/urandom"))
			for (long end = work_cpu_ns () + 400000000; work_cpu_ns () < end;)
				noise.Read (buffer, 0, buffer.Length);
	}

	static void Hidden ()
	{
		var chains = new Link [1000];
		for (int i = 0; i < 4000000; i++)
			chains [i % 1000] = new Link { next = i % 1500000 < 1000 ? null : chains [i % 1000] };
		work_on_native_thread (IntPtr.Zero);
		InKernel ();
	}

	[MethodImpl (Kept)]
	static void Spin (Stopwatch watch)
	{
		while (watch.ElapsedMilliseconds < 1000) { }
	}

	static void Crowded ()
	{
		var threads = Enumerable.Range (0, 4).Select (i => new Thread (() => {
			var watch = Stopwatch.StartNew ();
			Spin (watch);
			Console.WriteLine ("spinner{0} {1}", i, watch.ElapsedMilliseconds);
		}) { Name = "spinner" + i }).ToList ();
		threads.ForEach (thread => thread.Start ());
		threads.ForEach (thread => thread.Join ());
	}

	static void Frames ()
	{
		for (int i = 0; i < 300; i++) {
			work_await_multiple_of_ms (8);
			Frame ();
		}
	}

	[MethodImpl (Kept)]
	static void Throws ()
	{
		for (long end = work_cpu_ns () + 400000000; work_cpu_ns () < end;) {
			try { Throw (); } catch (InvalidOperationException) { }
			try { ((object) null).ToString (); } catch (NullReferenceException) { }
		}
	}

	static void Main (string[] args)
	{
		switch (args [0]) {
		case "brief": Brief (); break;
		case "hidden": Hidden (); break;
		case "crowded": Crowded (); break;
		case "frames": Frames (); break;
		case "throws": Throws (); break;
		}
		Console.WriteLine ("process {0:F0}", Process.GetCurrentProcess ().TotalProcessorTime.TotalMilliseconds);
	}
}
