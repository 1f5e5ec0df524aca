// Spends about a second of CPU time, nearly all of it in the kernel.
using System.Diagnostics;
using System.IO;

class Kernel {
	static void Main() {
		var buffer = new byte[1 << 20];
		using (var noise = File.OpenRead("/dev/urandom"))
			while (Process.GetCurrentProcess().TotalProcessorTime.TotalSeconds < 1)
				for (int i = 0; i < 20; i++)
					noise.Read(buffer, 0, buffer.Length);
	}
}
