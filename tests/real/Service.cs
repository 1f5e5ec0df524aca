// An async HTTP service on the loopback interface, with four clients in the same process. Its
// requests await timers, take locks, throw now and then and answer in JSON.
// usage: Service.exe REQUESTS_FOR_EACH_CLIENT
using System;
using System.Collections.Generic;
using System.Linq;
using System.Net;
using System.Text;
using System.Text.RegularExpressions;
using System.Threading.Tasks;
using Newtonsoft.Json;

static class Service {
	const string Address = "http://127.0.0.1:8080/";

	static readonly Dictionary<string, int> hits = new Dictionary<string, int> ();

	static int ParseCount (string text)
	{
		try {
			return int.Parse (text);
		} catch (FormatException) {
			return 1;
		}
	}

	static async Task Answer (HttpListenerContext context)
	{
		string count = context.Request.QueryString ["count"];
		lock (hits)
			hits [count] = hits.TryGetValue (count, out int before) ? before + 1 : 1;
		await Task.Delay (1);
		var orders = Order.Make (ParseCount (count))
			.Where (order => new Regex (@"\d*[1-8]""$").IsMatch (order.Customer));
		byte[] body = Encoding.UTF8.GetBytes (JsonConvert.SerializeObject (orders));
		using (var response = context.Response) {
			response.KeepAlive = false;
			response.ContentLength64 = body.Length;
			await response.OutputStream.WriteAsync (body, 0, body.Length);
		}
	}

	static async Task Serve (HttpListener listener)
	{
		for (;;) {
			var context = await listener.GetContextAsync ();
			var running = Task.Run (() => Answer (context));
		}
	}

	static async Task<long> Ask (int requests)
	{
		long length = 0;
		using (var client = new WebClient { Proxy = null })
			for (int i = 0; i < requests; i++)
				length += (await client.DownloadStringTaskAsync (Address + "?count=" + (i % 5 == 4 ? "many" : "40"))).Length;
		return length;
	}

	static void Main (string[] args)
	{
		var listener = new HttpListener { Prefixes = { Address } };
		listener.Start ();
		var serving = Serve (listener);
		var clients = Enumerable.Range (0, 4).Select (_ => Ask (int.Parse (args [0])));
		Console.WriteLine ("{0} characters", Task.WhenAll (clients).Result.Sum ());
		Console.WriteLine ("{0} requests", hits.Values.Sum ());
	}
}
