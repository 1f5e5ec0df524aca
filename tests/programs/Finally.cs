// Spends its time in lock, using and foreach, which are finally blocks, and in plain arithmetic. It
// prints the CPU milliseconds of each part, and throws one exception through a finally block.
// usage: Finally.exe ROUNDS
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static class Finally {
	[DllImport ("libwork")] static extern long work_cpu_ns ();

	class Lease : IDisposable { public void Dispose () { } }

	static readonly Lease lease = new Lease ();
	static readonly List<int> items = new List<int> { 1, 2, 3 };
	static double sum;

	[MethodImpl (MethodImplOptions.NoInlining)]
	static void Guarded ()
	{
		for (int i = 0; i < 20000; i++)
			lock (items)
				using (lease)
					foreach (int item in items)
						sum += item;
	}

	[MethodImpl (MethodImplOptions.NoInlining)]
	static void Arithmetic ()
	{
		for (int i = 0; i < 300000; i++)
			sum += Math.Sqrt (i);
	}

	static long Timed (Action part)
	{
		long start = work_cpu_ns ();
		part ();
		return work_cpu_ns () - start;
	}

	static void Main (string[] args)
	{
		long guarded = 0, arithmetic = 0;
		for (int round = int.Parse (args [0]); round > 0; round--) {
			guarded += Timed (Guarded);
			arithmetic += Timed (Arithmetic);
		}
		try {
			using (lease)
				throw new InvalidOperationException ();
		} catch (InvalidOperationException) {
		}
		Console.Error.WriteLine ("Guarded {0}\nArithmetic {1}", guarded / 1000000, arithmetic / 1000000);
		Console.WriteLine (sum);
	}
}
