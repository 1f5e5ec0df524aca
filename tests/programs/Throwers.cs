// Throws in each way that Mono has, a hundred times each, under Throwers:Try.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;

static class Throwers {
	static int[] none = new int [0], missing = null;
	static int zero;

	[MethodImpl (MethodImplOptions.NoInlining)]
	static int[] Missing () { return missing; }

	static void Plainly () { throw new InvalidOperationException (); }
	static void ByCheck () { none [1] = 1; }
	static void ByNull () { zero = Missing ().Length; }
	static void ByDivision () { zero = 1 / zero; }
	static void ByRuntime () { Array.CreateInstance (typeof (int), 1).SetValue ("text", 0); }
	static void Again () { try { Plainly (); } catch { throw; } }
	static void InFinally () { try { ByNull (); } finally { Plainly (); } }
	static void ByDispatch () { ExceptionDispatchInfo.Capture (new Exception ()).Throw (); }

	static void Try (Action action)
	{
		try {
			action ();
		} catch (Exception) {
		}
	}

	static void Main ()
	{
		for (int i = 0; i < 100; i++)
			foreach (var action in new Action[] { Plainly, ByCheck, ByNull, ByDivision, ByRuntime, Again, InFinally, ByDispatch })
				Try (action);
	}
}
