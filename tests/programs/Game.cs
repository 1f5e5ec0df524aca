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

			for (int frame = 0; frame < (timed ? 3 : 4); frame++) {
				Update ();

				int collections = GC.CollectionCount (GC.MaxGeneration);
				if (!timed)
					GC.Collect ();
				while (GC.CollectionCount (GC.MaxGeneration) == collections)
					Thread.Sleep (10);
			}
		}
	}
}
