// Writes and reads orders with Newtonsoft.Json, and prints a checksum.
// usage: Json.exe ROUNDS
using System;
using System.Collections.Generic;
using System.Linq;
using Newtonsoft.Json;
using Newtonsoft.Json.Linq;

public class Order {
	public int Id;
	public string Customer;
	public DateTime Placed;
	public Dictionary<string, decimal> Prices;

	public static List<Order> Make (int count)
	{
		return Enumerable.Range (0, count).Select (id => new Order {
			Id = id,
			Customer = "customer \"" + id + "\"",
			Placed = new DateTime (2020, 1, 1, 0, 0, 0, DateTimeKind.Utc).AddHours (id),
			Prices = Enumerable.Range (0, 4).ToDictionary (item => "item" + item, item => id + item / 4m),
		}).ToList ();
	}
}

static class Json {
	static void Main (string[] args)
	{
		var orders = Order.Make (200);
		long sum = 0;
		for (int round = int.Parse (args [0]); round > 0; round--) {
			string text = JsonConvert.SerializeObject (orders, Formatting.Indented);
			sum += JsonConvert.DeserializeObject<List<Order>> (text).Sum (order => order.Id);
			sum += JArray.Parse (text).Count (order => (int) order ["Id"] % 3 == 0);
		}
		Console.WriteLine (sum);
	}
}
