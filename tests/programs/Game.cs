// Stands in for the program in the examples of the manual. Each frame leaks a Texture.
using System;
using System.Collections.Generic;
using System.Threading;

namespace Game {
	class Texture {
		public readonly byte[] Pixels = new byte[100000];
	}

	class Game {
		static readonly List<Texture> loaded = new List<Texture> ();

		static void Update ()
		{
			var texture = new Texture ();
			for (int i = 0; i < 10000000; i++)
				texture.Pixels [i % 100000] += (byte) i;
			loaded.Add (texture);
		}

		static void Main ()
		{
			// Snapshots by the clock show as collections, so it stays for those.
			string options = Environment.GetEnvironmentVariable ("MONO_ENV_OPTIONS") ?? "";
			bool timed = options.Contains ("heapshot=1000ms");

			for (int frame = 1; frame <= (timed ? 2 : 4); frame++) {
				Update ();
				if (!timed)
					GC.Collect ();
				while (GC.CollectionCount (GC.MaxGeneration) < frame)
					Thread.Sleep (10);
			}
		}
	}
}
