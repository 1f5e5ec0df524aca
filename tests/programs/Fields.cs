// Keeps an object of a class of its own in each kind of field.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

class InStatic {}
class InStaticStruct {}
class InThreadStatic {}
class InFarThreadStatic {}
class InEither {}
class InBase {}
class InProperty {}
class InStruct {}
class InDictionary {}
class InTree {}
class Listener {
	public void OnOpen (object sender, EventArgs e) {}
	public void OnClose (object sender, EventArgs e) {}
}

struct Inner { public int number; public object item; }
struct Outer { public long number; public Inner inner; }
class Base { protected object inherited = new InBase (); }
class Holder : Base {
	public object first = new InEither (), second = new InEither ();
	public object Property { get; set; } = new InProperty ();
	public Outer outer = new Outer { inner = new Inner { item = new InStruct () } };
}
class Node {
	public Node left, right;
	public object item = new InTree ();
	public static Node Grow (int depth)
	{
		return depth == 0 ? null : new Node { left = Grow (depth - 1), right = Grow (depth - 1) };
	}
}

// A thread's static data comes in chunks, and this field is too large for the first chunk.
[StructLayout (LayoutKind.Sequential, Size = 2000)] struct Large {}
class Far {
	[ThreadStatic] public static Large filler;
	[ThreadStatic] public static object slot;
}

class Fields {
	static object plain = new InStatic ();
	static Outer outer = new Outer { inner = new Inner { item = new InStaticStruct () } };
	[ThreadStatic] static object perThread;
	static Holder holder = new Holder ();
	static Dictionary<int, object> table = new Dictionary<int, object> ();
	static Node tree = Node.Grow (6);
	static event EventHandler Changed;

	static void Main ()
	{
		Console.WriteLine (perThread == null ? "clean" : "dirty");
		perThread = new InThreadStatic ();
		Far.slot = new InFarThreadStatic ();
		for (int i = 0; i < 10; i++)
			table [i] = new InDictionary ();
		for (int i = 0; i < 5; i++)
			Changed += i < 3 ? new Listener ().OnOpen : (EventHandler) new Listener ().OnClose;
		GC.Collect ();
	}
}
