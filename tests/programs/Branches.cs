// Allocates each object under a stack of its own: the bits of a counter choose the calls.
// usage: Branches.exe BITS
using System.Runtime.CompilerServices;

static class Branches {
	static object kept;

	[MethodImpl (MethodImplOptions.NoInlining)]
	static int Zero (int path, int bits)
	{
		if (bits == 0)
			return (kept = new object ()) == null ? 0 : 1;
		return 1 + ((path >> --bits & 1) == 0 ? Zero (path, bits) : One (path, bits));
	}

	[MethodImpl (MethodImplOptions.NoInlining)]
	static int One (int path, int bits)
	{
		if (bits == 0)
			return (kept = new object ()) == null ? 0 : 1;
		return 1 + ((path >> --bits & 1) == 0 ? Zero (path, bits) : One (path, bits));
	}

	static void Main (string [] args)
	{
		int bits = int.Parse (args [0]);

		for (int path = 0; path < 1 << bits; path++)
			Zero (path, bits);
	}
}
