// Code whose coverage is known. A line that ends in "runs N" runs that often in one Round, and
// every method with lines runs in some mode.
// usage: Covered.exe [STEP]...
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Threading;

interface IShape { int Sides (); }
delegate void Listener ();

abstract class Shape : IShape {
	public abstract int Sides ();
	public string Name { get; set; }
}

class Square : Shape {
	public override int Sides () { return 4; } // runs 3
}

partial class Split {
	public Split ()
	{
		GC.KeepAlive (left); // runs 1
	}
}

class Pool<T> {
	public class Slot { }
	public static void Put (T one) { Covered.sum++; } // runs 2
	public static void Put (List<T> many, ref Slot slot, int [,] grid) { Covered.sum++; } // runs 1
}

struct Meters {
	public static explicit operator int (Meters m) { return 1; } // runs 1
	public static explicit operator long (Meters m) { return 2; } // runs 2
}

class Covered : MarshalByRefObject {
	public static long sum;

	[DllImport ("libc")] static extern void abort ();
	[DllImport ("libc")] static extern IntPtr strlen (IntPtr text);

	static void Pick<A> () { sum++; } // runs 3
	static void Pick<A, B> () { sum++; } // runs 1

	static void Either (bool left) { if (left) sum++; else sum--; } // runs 2

	static int Catch (int [] none)
	{
		try {
			return none.Length; // runs 1
		} catch (NullReferenceException) {
			return 0; // runs 1
		}
	}

	public void Round ()
	{
		Pool<string>.Slot slot = null;

		for (int i = 0; i < 3; i++)
			sum += new Square ().Sides (); // runs 3
		new Split ();
		Pool<int>.Put (1);
		Pool<object>.Put (null);
		Pool<string>.Put (null, ref slot, null);
		sum += (int) new Meters () + (long) new Meters () + (long) new Meters ();
		Pick<int> ();
		Pick<string> ();
		Pick<object> ();
		Pick<int, int> ();
		Either (true);
		Either (false);
		Catch (null);
	}

	// One Round in another domain, and between two here.
	static void Visit ()
	{
		AppDomain domain = AppDomain.CreateDomain ("visited");
		var there = (Covered) domain.CreateInstanceFromAndUnwrap (typeof (Covered).Assembly.Location, "Covered");

		new Covered ().Round ();
		there.Round ();
		new Covered ().Round ();
		AppDomain.Unload (domain);
	}

	class Mortal {
		~Mortal ()
		{
			sum++; // at exit
		}
	}

	static Mortal mortal;

	static void Take (string step)
	{
		switch (step) {
		case "round": new Covered ().Round (); break;
		case "visit": Visit (); break;
		case "mortal": mortal = new Mortal (); break;
		case "abort": abort (); break;
		case "fault": strlen ((IntPtr) 8); break;
		case "throw": throw new InvalidOperationException ();
		case "exit": Environment.Exit (3); break;
		case "nap": Thread.Sleep (1500); break;
		case "spin": new Thread (() => { for (;;) sum++; }) { IsBackground = true }.Start (); break;
		}
	}

	// Without arguments it takes a step for each line of its input, and then echoes the line.
	static void Main (string [] steps)
	{
		foreach (string step in steps)
			Take (step);
		for (string line; steps.Length == 0 && (line = Console.ReadLine ()) != null; Console.WriteLine (line))
			Take (line);
	}
}

#line 500 "Elsewhere.cs"
partial class Split {
	object left = new object ();
}
