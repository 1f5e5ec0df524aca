// Tests for nunit-console. CASES in the environment sets their number. One fails on purpose.
using System;
using System.Collections.Generic;
using System.Linq;
using NUnit.Framework;

[TestFixture]
public class Suite {
	static IEnumerable<int> Sizes ()
	{
		return Enumerable.Range (1, int.Parse (Environment.GetEnvironmentVariable ("CASES")));
	}

	[Test, TestCaseSource ("Sizes")]
	public void SortingKeepsTheItems (int size)
	{
		var items = Enumerable.Range (0, 50 + size % 50).Select (i => (i * 7919 % 101).ToString ()).ToList ();
		var sorted = items.OrderBy (item => item, StringComparer.Ordinal).ToList ();
		Assert.That (sorted, Is.EquivalentTo (items));
		Assert.Throws<ArgumentOutOfRangeException> (() => sorted.RemoveAt (items.Count));
	}

	[Test]
	public void Fails ()
	{
		Assert.AreEqual (1, 2);
	}
}
