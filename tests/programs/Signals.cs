// Does what a stray signal would spoil.
//   exec:    replaces itself in the middle of its work.
//   mask:    works with every signal blocked.
//   wait:    mixes work with blocking calls, and counts those that were interrupted.
//   timeout: waits for a socket's timeout, which starts anew after each signal.
//   handle:  handles SIGURG itself, and works.
//   deep:    works under 1,000 frames.
//   chain:   gets SIGTERM under a handler that calls the earlier one, and works.
//   raise:   gets SIGTERM, which only process 1 survives, and works.
// usage: Signals.exe exec | mask | wait | timeout | handle | deep | chain | raise
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static class Signals {
	[DllImport ("libc")] static extern int execv (string path, string[] words);
	[DllImport ("libc")] static extern int raise (int number);
	[DllImport ("libwork")] static extern void work_for_ms (int ms);
	[DllImport ("libwork")] static extern void work_masked_for_ms (int ms);
	[DllImport ("libwork")] static extern int work_between_waits (int rounds);
	[DllImport ("libwork")] static extern int work_await_timeout (int ms);
	[DllImport ("libwork")] static extern int work_with_own_handler (int ms);
	[DllImport ("libwork")] static extern int work_chain_termination ();

	[MethodImpl (MethodImplOptions.NoInlining)]
	static int Descend (int depth)
	{
		if (depth > 0)
			return Descend (depth - 1) + 1;
		work_for_ms (200);
		return 0;
	}

	static void Main (string[] args)
	{
		switch (args [0]) {
		case "exec":
			work_for_ms (20);
			execv ("/bin/echo", new [] { "echo", "replaced", null });
			break;
		case "mask":
			work_masked_for_ms (1000);
			Console.WriteLine ("unmasked");
			break;
		case "wait":
			Console.WriteLine ("{0} interrupted", work_between_waits (1000));
			break;
		case "timeout":
			Console.WriteLine ("{0} interrupted", work_await_timeout (300));
			break;
		case "handle":
			Console.WriteLine ("{0} stray signals", work_with_own_handler (300));
			break;
		case "deep":
			Console.WriteLine (Descend (1000));
			break;
		case "chain":
			Console.WriteLine ("{0} handled", work_chain_termination ());
			Descend (1);
			break;
		case "raise":
			raise (15);
			Console.WriteLine ("survived");
			Descend (1);
			break;
		}
	}
}
