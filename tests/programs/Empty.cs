// Ends before the runtime has finished starting its own threads.
static class Empty {
	static void Main () {}
}
