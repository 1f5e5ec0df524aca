/* A lock-free hash table from native functions to their ids. */
#include "unwind/native_functions.h"

#include <string.h>
#include <unistd.h>

#include "agent/clock.h"
#include "agent/methods.h"
#include "base/hash.h"
#include "unwind/cfi.h"

#define SLOTS (2 * (size_t)RING_FUNCTIONS)

static struct slot {
	_Atomic uint64_t key;
	_Atomic uint32_t id;
} slots[SLOTS];

static char program[PATH_MAX];

void native_functions_begin(void)
{
	if (*program)
		memset(slots, 0, sizeof(slots));
	else if (readlink("/proc/self/exe", program, sizeof(program) - 1) < 0)
		*program = '?';
}

/*
 * Returns the path's offset in the ring, or 0, the empty path, if there is no room. A relative path
 * is made absolute, as the symbolizer may have another working folder.
 */
static uint32_t add_path(const char *path)
{
	char folder[512] = "";

	if (*path != '/' && strchr(path, '/') && !getcwd(folder, sizeof(folder)))
		*folder = '\0';

	size_t bytes = strlen(folder) + 1 + strlen(path) + 1;
	uint64_t offset = 1 + atomic_fetch_add(&agent.ring->path_bytes, bytes);
	if (offset + bytes > RING_PATH_BYTES)
		return 0;
	stpcpy(stpcpy(stpcpy(agent.ring->paths + offset, folder), *folder ? "/" : ""), path);
	return (uint32_t)offset;
}

static uint32_t list_function(uintptr_t start, uintptr_t size, const char *path, uintptr_t bias)
{
	uint32_t index = agent.ring->function_count++;

	if (index >= RING_FUNCTIONS)
		return METHOD_UNKNOWN;

	struct ring_function *function = &agent.ring->functions[index];
	function->id = methods_new_id();
	function->path = add_path(path);
	function->start = start;
	function->size = agent.settings.sampler ? size : 0;
	function->bias = bias;
	function->time_ns = clock_ns();
	function->thread = (uintptr_t)pthread_self();
	function->writer = agent.header.writer;
	return function->id;
}

uint32_t native_functions_id(uintptr_t start, uintptr_t size)
{
	struct native_file file = cfi_file(start);
	const char *path = !file.path ? "" : *file.path ? file.path : program;
	uint64_t key = hash_mix(0, start);

	/* The key includes the path: after a dlclose, another library can load at the address. */
	for (const char *c = path; *c; c++)
		key = key * 31 + (uint8_t)*c;
	key |= 1;
	for (size_t i = hash_mix(0, key);; i++) {
		struct slot *slot = &slots[i % SLOTS];
		uint64_t found = slot->key;

		if (!found && agent.ring->function_count >= RING_FUNCTIONS)
			return METHOD_UNKNOWN;
		if (!found && atomic_compare_exchange_strong(&slot->key, &found, key)) {
			slot->id = list_function(start, size, path, file.bias);
			return slot->id;
		}
		/*
		 * The thread that is listing the function may be suspended, so rather than wait,
		 * make a second id.
		 */
		if (found == key)
			return slot->id ? slot->id : list_function(start, size, path, file.bias);
	}
}
