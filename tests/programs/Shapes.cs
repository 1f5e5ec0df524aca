// A live heap of a given shape, and a known number of full collections.
// usage: Shapes.exe list|web NODES COLLECTIONS
// A list is doubly linked. In a web, each node refers to the one before it and to one at random.
using System;

class Link { public Link Older, Other; }

static class Shapes {
	static Link newest;

	static void Build (bool web, int count)
	{
		var random = new Random (1);
		var all = new Link [count];
		for (int i = 0; i < count; i++)
			newest = all [i] = new Link { Older = newest };
		for (int i = 0; i < count - 1; i++)
			all [i].Other = all [web ? random.Next (count) : i + 1];
		Array.Clear (all, 0, count);
	}

	static void Main (string [] args)
	{
		Build (args [0] == "web", int.Parse (args [1]));
		for (int i = int.Parse (args [2]); i > 0; i--)
			GC.Collect ();
	}
}
