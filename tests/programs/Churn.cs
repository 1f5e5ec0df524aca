// Makes and drops dynamic methods or threads, and prints by how many bytes its memory grew for each
// of them, once that had settled.
// usage: Churn.exe methods | threads
using System;
using System.IO;
using System.Reflection.Emit;
using System.Threading;

static class Churn {
	static void MakeMethod ()
	{
		var method = new DynamicMethod ("Made", typeof (int), Type.EmptyTypes);
		var code = method.GetILGenerator ();
		code.Emit (OpCodes.Ldc_I4_1);
		code.Emit (OpCodes.Ret);
		((Func<int>) method.CreateDelegate (typeof (Func<int>))) ();
	}

	static void MakeThread ()
	{
		var thread = new Thread (() => { });
		thread.Start ();
		thread.Join ();
	}

	static long ResidentBytesAfter (Action make, int count)
	{
		for (int i = 1; i <= count; i++) {
			make ();
			if (i % 250 == 0) {
				GC.Collect ();
				GC.WaitForPendingFinalizers ();
				// Without this call Mono holds on to the dropped methods, even with no profiler.
				System.Diagnostics.Process.GetCurrentProcess ().TotalProcessorTime.ToString ();
			}
		}
		var line = Array.Find (File.ReadAllLines ("/proc/self/status"), text => text.StartsWith ("RssAnon:"));
		return 1024 * long.Parse (line.Substring (8, line.Length - 10));
	}

	static void Main (string[] args)
	{
		Action make = args [0] == "methods" ? MakeMethod : (Action) MakeThread;
		int count = args [0] == "methods" ? 40000 : 3000;
		long before = ResidentBytesAfter (make, count);
		Console.WriteLine ((ResidentBytesAfter (make, count) - before) / count);
	}
}
