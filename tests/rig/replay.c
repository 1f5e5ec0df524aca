/* Runs a fuzz target on the files that are named. */
#include <fcntl.h>

#include "tests/rig/target.h"

int main(int argc, char **argv)
{
	CHECK(argc > 1);
	for (int i = 1; i < argc; i++) {
		int fd = open(argv[i], O_RDONLY);

		CHECK(fd >= 0);

		struct bytes input = contents(fd);
		close(fd);
		puts(argv[i]);
		LLVMFuzzerTestOneInput((const uint8_t *)input.data, input.size);
		free(input.data);
	}
	return 0;
}
