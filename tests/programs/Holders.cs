// Holds memory in ways that a snapshot must explain. Like Steps.cs, it takes a step for each line
// of its input and then echoes the line.
// usage: Holders.exe
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Threading;

class Guest { }
class Hotel { public readonly Guest [] guests = new Guest [100]; }
class Suitcase { public readonly byte [] contents = new byte [9968]; public Guest owner; }
class Label { }
class Parcel { public long a, b, c, d, e, f, g, h, i, j, k, l, m, n; }

static class Holders {
	static readonly ConditionalWeakTable<Guest, Suitcase> luggage = new ConditionalWeakTable<Guest, Suitcase> ();
	static readonly ConditionalWeakTable<Guest, Suitcase> more = new ConditionalWeakTable<Guest, Suitcase> ();
	static readonly ConditionalWeakTable<Suitcase, Label> labels = new ConditionalWeakTable<Suitcase, Label> ();
	static readonly List<Parcel> kept = new List<Parcel> ();
	static Hotel hotel;

	// Each guest has two suitcases, of which one has a label and points back.
	static void CheckIn ()
	{
		hotel = new Hotel ();
		for (int i = 0; i < hotel.guests.Length; i++) {
			Guest guest = hotel.guests [i] = new Guest ();
			var suitcase = new Suitcase { owner = guest };

			luggage.Add (guest, suitcase);
			labels.Add (suitcase, new Label ());
			more.Add (guest, new Suitcase ());
			luggage.Add (new Guest (), new Suitcase ());
		}
	}

	// These grow old and then die, and leave their places to those that are kept.
	static void Pass ()
	{
		var passing = new List<Parcel> ();

		for (int i = 0; i < 200000; i++)
			passing.Add (new Parcel ());
		GC.Collect ();
	}

	static void Keep ()
	{
		for (int i = 0; i < 200000; i++)
			kept.Add (new Parcel ());
	}

	// On a thread that ends, so that no stack has stale words.
	static void Apart (ThreadStart work)
	{
		var thread = new Thread (work);

		thread.Start ();
		thread.Join ();
		GC.Collect ();
	}

	static void Main ()
	{
		for (string line; (line = Console.ReadLine ()) != null; Console.WriteLine (line)) {
			switch (line) {
			case "guests": Apart (CheckIn); break;
			case "pass": Apart (Pass); break;
			case "keep": Keep (); break;
			}
		}
	}
}
