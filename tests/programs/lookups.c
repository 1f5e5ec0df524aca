/* Looks for symbols that are not there, with allocations between, and prints what dlerror says. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
	const char *before = dlerror();

	(void)dlsym(RTLD_DEFAULT, "first_absent");
	(void)dlsym(RTLD_DEFAULT, "second_absent");

	void *volatile block = aligned_alloc(64, 64);
	free(block);

	const char *after = dlerror();
	printf("%s\n%s\n", before ? before : "no error", after ? after : "no error");
	return 0;
}
