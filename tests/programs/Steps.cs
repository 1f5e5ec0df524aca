// Takes a step for each line of its input and then echoes the line, so that a test can act between
// steps. "first", "second" and "third" each make 100 objects of that class and keep them; "await"
// waits for a major collection that no earlier "await" has seen.
// usage: Steps.exe
using System;
using System.Collections.Generic;
using System.Threading;

class First { }
class Second { }
class Third { }

static class Steps {
	static readonly List<object> kept = new List<object> ();
	static int collections;

	static void Keep (Func<object> make)
	{
		for (int i = 0; i < 100; i++)
			kept.Add (make ());
	}

	static void Await ()
	{
		while (GC.CollectionCount (1) == collections)
			Thread.Sleep (5);
		collections = GC.CollectionCount (1);
	}

	static void Main ()
	{
		for (string line; (line = Console.ReadLine ()) != null; Console.WriteLine (line)) {
			switch (line) {
			case "first": Keep (() => new First ()); break;
			case "second": Keep (() => new Second ()); break;
			case "third": Keep (() => new Third ()); break;
			case "await": Await (); break;
			}
		}
	}
}
