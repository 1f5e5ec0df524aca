// Many threads that come and go while they allocate, throw, fight for a lock, compile dynamic
// methods and call back from native code. Needs libwork.so.
// usage: Crowd.exe [WAVES=3] [THREADS=12]
using System;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

class Token { public long A; }
class Stumble : Exception { }
class Doomed { ~Doomed () { } }

static class Crowd {
	const MethodImplOptions Keep = MethodImplOptions.NoInlining;
	const int Rounds = 10, TokensPerRound = 100;

	delegate void Callback ();

	[DllImport ("work")] static extern void work_each (int n, Callback callback);
	[DllImport ("work")] static extern void work_spin (int n);

	static readonly object gate = new object ();
	static readonly Callback makeToken = MakeToken;
	static volatile object sink;

	[MethodImpl (Keep)] static void MakeToken () { sink = new Token (); }
	[MethodImpl (Keep)] static void Trip () { throw new Stumble (); }

	static void Generate ()
	{
		var method = new DynamicMethod ("Generated", typeof (object), null);
		var il = method.GetILGenerator ();
		il.Emit (OpCodes.Newobj, typeof (object).GetConstructor (Type.EmptyTypes));
		il.Emit (OpCodes.Ret);
		sink = ((Func<object>) method.CreateDelegate (typeof (Func<object>))) ();
	}

	static void Mingle (int number)
	{
		for (int round = 0; round < Rounds; round++) {
			work_each (TokensPerRound, makeToken);
			try { Trip (); } catch (Stumble) { }
			lock (gate)
				work_spin (20000);
			GCHandle.Alloc (new Doomed ()).Free ();
			sink = new byte [4000];
			if (round % 5 == 0)
				Generate ();
			if (round == number)
				GC.Collect (number % 4 == 0 ? 1 : 0);
		}
	}

	static void Main (string [] args)
	{
		int waves = args.Length > 0 ? int.Parse (args [0]) : 3;
		var threads = new Thread [args.Length > 1 ? int.Parse (args [1]) : 12];
		for (int wave = 0; wave < waves; wave++) {
			lock (gate) {
				for (int i = 0; i < threads.Length; i++) {
					int number = i;
					(threads [i] = new Thread (() => Mingle (number)) { Name = "guest " + i }).Start ();
				}
				// So that there is a fight, however the threads are scheduled.
				while (!Array.TrueForAll (threads, t => t.ThreadState == ThreadState.WaitSleepJoin))
					Thread.Sleep (1);
			}
			foreach (var t in threads)
				t.Join ();
		}
		int rounds = waves * threads.Length * Rounds;
		Console.WriteLine ("Token {0}\nStumble {1}", rounds * TokensPerRound, rounds);
	}
}
