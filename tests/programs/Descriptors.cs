// Uses descriptors as daemons and busy servers do.
//   crowd N: while N threads live, opens files up to the limit, and prints how many it got.
//   reuse:   closes all from 2 up, opens files on those numbers, works, and checks the files.
// usage: Descriptors.exe crowd N | reuse
using System;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using System.Threading;

static class Descriptors {
	const int ReadWriteCreate = 0x42, Files = 20;

	[DllImport ("libc")] static extern int open (string path, int flags, int mode);
	[DllImport ("libc")] static extern int close (int fd);
	[DllImport ("libc")] static extern long write (int fd, string text, long count);
	[DllImport ("libwork")] static extern void work_for_ms (int ms);

	static void Crowd (int count)
	{
		var release = new ManualResetEvent (false);
		var threads = Enumerable.Range (0, count)
			.Select (_ => new Thread (() => release.WaitOne (), 256 << 10)).ToList ();
		threads.ForEach (thread => thread.Start ());
		Console.Write ("opened ");
		int opened = 0;
		while (open ("/dev/null", 0, 0) >= 0)
			opened++;
		work_for_ms (300);
		Console.WriteLine (opened);
		release.Set ();
		threads.ForEach (thread => thread.Join ());
	}

	static void AfterClosing ()
	{
		work_for_ms (600);
	}

	static void Reuse ()
	{
		work_for_ms (1);
		for (int fd = 2; fd < 256; fd++)
			close (fd);
		var fds = Enumerable.Range (0, Files).Select (i => open ("own" + i, ReadWriteCreate, 0x1a4)).ToList ();
		var brief = new Thread (() => work_for_ms (20));
		brief.Start ();
		brief.Join ();
		AfterClosing ();
		Console.WriteLine ("{0} files took their bytes", fds.Count (fd => write (fd, "mine\n", 5) == 5));
	}

	static void Main (string[] args)
	{
		if (args [0] == "crowd")
			Crowd (int.Parse (args [1]));
		else
			Reuse ();
	}
}
