// Allocates a Mark in each kind of member that a compiler generates or renames.
using System;
using System.Collections.Generic;
using System.Threading.Tasks;

class Mark {
	static object kept;

	public static int Make ()
	{
		kept = new Mark ();
		return 0;
	}
}

namespace Shop {
	class Box<T> : IDisposable {
		public class Lid<U> {
			public int Lift (T item, U [] others, ref int count) { return Mark.Make (); }
		}

		static Box () { Mark.Make (); }
		public Box (int? size) { Mark.Make (); }
		public int Count { get { return Mark.Make (); } set { Mark.Make (); } }
		public int this [string key] { get { return Mark.Make (); } }
		public event Action Changed { add { Mark.Make (); } remove {} }
		public static int operator + (Box<T> left, float right) { return Mark.Make (); }
		void IDisposable.Dispose () { Mark.Make (); }
	}

	class Cart {
		static int Call (Func<int> function) { return function (); }

		static async Task Render ()
		{
			await Task.Yield ();
			Mark.Make ();
			Call (() => 1 + Mark.Make ());
		}

		static IEnumerable<int> Items ()
		{
			yield return Mark.Make ();
		}

		static void Pay (int price)
		{
			Call (() => price + Mark.Make ());
		}

		static Task Ship ()
		{
			return Task.Run (async () => {
				await Task.Yield ();
				Mark.Make ();
			});
		}

#if LOCAL_FUNCTIONS
		static int Add (int amount)
		{
			int Round (long unit) { return amount + Mark.Make (); }
			return Round (10);
		}
#endif

		static void Main ()
		{
			using (var box = new Box<string> (1)) {
				int count = box.Count = box.Count + box ["key"] + (box + 1);
				box.Changed += null;
				new Box<string>.Lid<int> ().Lift (null, null, ref count);
			}
			Render ().Wait ();
			foreach (int item in Items ())
				Pay (item);
			Ship ().Wait ();
#if LOCAL_FUNCTIONS
			Add (1);
#endif
		}
	}
}
