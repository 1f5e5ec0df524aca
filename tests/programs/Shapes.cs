// A live heap of a given shape, and a known number of full collections.
// usage: Shapes.exe list|web|dense NODES COLLECTIONS
// A list is doubly linked. In a web, each node refers to the one before it and to one at random.
// A dense web has three references at random.
using System;

class Link { public Link Older, Other; }
class DenseLink : Link { public Link Third, Fourth; }

static class Shapes {
	static Link newest;

	static void Build (string shape, int count)
	{
		var random = new Random (1);
		var all = new Link [count];
		for (int i = 0; i < count; i++)
			newest = all [i] = shape == "dense" ? new DenseLink { Older = newest } : new Link { Older = newest };
		for (int i = 0; i < count - 1; i++) {
			all [i].Other = all [shape == "list" ? i + 1 : random.Next (count)];
			var dense = all [i] as DenseLink;
			if (dense != null) {
				dense.Third = all [random.Next (count)];
				dense.Fourth = all [random.Next (count)];
			}
		}
		Array.Clear (all, 0, count);
	}

	static void Main (string [] args)
	{
		Build (args [0], int.Parse (args [1]));
		for (int i = int.Parse (args [2]); i > 0; i--)
			GC.Collect ();
	}
}
