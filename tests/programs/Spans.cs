// Marks spans in the ways that programs do. The first argument picks one, and the second is a count.
using System;
using System.Diagnostics;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;

// These show in stacks which endpoint has really called the shared helper.
struct Orders {}
struct Export {}
class Made<T> {}

class Spans {
	static readonly object gate = new object ();
	static object kept;
	static long sum;

	[MethodImpl (MethodImplOptions.NoInlining)]
	static void Helper<T> () where T : struct
	{
		long x = 1;
		for (int i = 0; i < 300000; i++)
			x = (x * 31 + i) ^ (x >> 7);
		sum += x;
		kept = new Made<T> ();
	}

	static async Task Work<T> (int delay) where T : struct
	{
		Helper<T> ();
		await Task.Yield ();
		Helper<T> ();
		await Task.Delay (delay).ConfigureAwait (false);
		using (Mlpd.Span.Begin ("inner"))
			await Task.Run (() => Helper<T> ());
		Parallel.For (0, 2, _ => Helper<T> ());
	}

	// Prints the least and the most that the span can have taken, in nanoseconds.
	static async Task Request (int number)
	{
		string name = number % 3 == 0 ? "GET /export" : "GET /orders";
		Stopwatch outside = Stopwatch.StartNew (), inside;

		using (Mlpd.Span.Begin (name)) {
			inside = Stopwatch.StartNew ();
			await (number % 3 == 0 ? Work<Export> (1) : Work<Orders> (number == 10 ? 700 : 1));
			inside.Stop ();
		}
		outside.Stop ();
		Console.WriteLine ("{0} {1} {2}", name, inside.Elapsed.Ticks * 100, outside.Elapsed.Ticks * 100);
	}

	static void Serve (int count)
	{
		Task.WaitAll (Enumerable.Range (0, 3).Select (client => Task.Run (async () => {
			for (int i = 0; i < count / 3; i++)
				await Request (client * (count / 3) + i);
		})).ToArray ());
		Task.Run (() => Helper<int> ()).Wait ();
	}

	static void InDomain ()
	{
		Mlpd.Span.Begin ("fails").Dispose ();
	}

	static void Odd ()
	{
		foreach (string name in new [] { null, "a;b 1\n\u001b[2J<i>\"", "nul\0 lone\ud800 γ😀", new string ('é', 5000) })
			Mlpd.Span.Begin (name).Dispose ();
		Mlpd.Span.Mark ("level loaded");
		Mlpd.Span.Mark (null);

		var handed = Mlpd.Span.Begin ("handed over");
		var other = new Thread (handed.Dispose);
		other.Start ();
		other.Join ();
		handed.Dispose ();
		kept = new Made<Orders> ();

		using (Mlpd.Span.Begin ("fails"))
			try { int.Parse ("x"); } catch (FormatException) {}

		using (Mlpd.Span.Begin ("calls a domain")) {
			AppDomain.CreateDomain ("other").DoCallBack (InDomain);
			kept = new Made<Export> ();
		}

		var isHeld = new ManualResetEventSlim ();
		new Thread (() => { lock (gate) { isHeld.Set (); Thread.Sleep (150); } }).Start ();
		isHeld.Wait ();
		using (Mlpd.Span.Begin ("contends"))
			lock (gate) {}

		Mlpd.Span.Begin ("never ends");
		Thread.Sleep (20);
	}

	[DllImport ("libc")] static extern int getppid ();
	[DllImport ("libc")] static extern int kill (int process, int signal);

	// Sends SIGUSR1 to mlpd-record in mid-span.
	static void Stop ()
	{
		using (Mlpd.Span.Begin ("interrupted")) {
			kill (getppid (), 10);
			Thread.Sleep (500);
		}
	}

	// Prints the nanoseconds that one span takes.
	static void Many (int count)
	{
		Mlpd.Span.Begin ("first").Dispose ();

		var watch = Stopwatch.StartNew ();
		for (int i = 0; i < count; i++)
			using (Mlpd.Span.Begin ("frame"))
				sum++;
		Console.WriteLine ("{0:F1}", watch.Elapsed.Ticks * 100.0 / count);
	}

	static async Task ManyAsync (int count)
	{
		for (int i = 0; i < count; i++)
			await Task.Run (async () => {
				using (Mlpd.Span.Begin ("request")) {
					await Task.Yield ();
					await Task.Yield ();
				}
			});
	}

	static void Main (string [] args)
	{
		int count = args.Length > 1 ? int.Parse (args [1]) : 30;

		switch (args.Length > 0 ? args [0] : "serve") {
		case "serve": Serve (count); break;
		case "odd": Odd (); break;
		case "stop": Stop (); break;
		case "many": Many (count); break;
		case "async": ManyAsync (count).Wait (); break;
		}
	}
}
