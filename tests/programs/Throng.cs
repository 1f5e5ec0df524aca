// Has N threads alive at once, each of which makes one Badge.
// usage: Throng.exe N
using System;
using System.Runtime.InteropServices;
using System.Threading;

class Badge { }

static class Throng {
	[DllImport ("libc")] static extern int pause ();

	static object latest;

	static void Main (string[] args)
	{
		var made = new CountdownEvent (int.Parse (args [0]));
		for (int i = made.InitialCount; i > 0; i--) {
			new Thread (() => {
				latest = new Badge ();
				made.Signal ();
				for (;;)
					pause ();
			}, 128 << 10) { IsBackground = true }.Start ();
		}
		made.Wait ();
		// Mono takes long to shut so many threads down.
		System.Diagnostics.Process.GetCurrentProcess ().Kill ();
	}
}
