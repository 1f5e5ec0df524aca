/* Maps a code address to a method, a trampoline, a JIT helper or native code. */
#ifndef TRACE_CODE_MAP_H
#define TRACE_CODE_MAP_H

#include "base/map.h"
#include "base/out.h"
#include "base/ranges.h"
#include "mlpd.h"

/* JIT events written while a domain unloads can carry any size. No real method is this large. */
#define MAX_METHOD_BYTES (16U << 20)

struct process;

/* All zero is empty. */
struct code_map {
	struct ranges methods, helpers, symbols, binaries;
	struct ranges sizeless_symbols; /* symbols without a size */
	struct map has_range;           /* the methods that have a range */
};

enum location_kind {
	LOCATION_METHOD,
	LOCATION_TRAMPOLINE,
	LOCATION_HELPER,
	LOCATION_NATIVE
};

struct code_location {
	enum location_kind kind;
	uint64_t id;      /* the method, or else the address */
	const char *name; /* or NULL */
};

/* Adds a JIT, helper, symbol or binary event. False when memory runs out. */
bool code_map_add(struct process *process, const struct mlpd_event *event);

/* `innermost` is the sample's last frame, or 0. A location in that method gets that id. */
struct code_location code_map_locate(struct process *process, uint64_t ip, uint64_t innermost,
                                     uint64_t time_ns);

/* Locates a sample. A sample without an address is in its last frame, whose id may be 0. */
struct code_location code_map_locate_sample(struct process *process,
                                            const struct mlpd_event *sample);

/* By kind, the text that comes before a location's name, such as "[trampoline] ". */
extern const char *const code_location_tags[];

/* Appends "[native] memcpy", "[trampoline] generics", or a method's name. */
void code_location_format(const struct code_location *location, struct out *out);

static inline uint64_t code_map_innermost(const struct mlpd_stack *stack)
{
	return stack->depth ? stack->methods[stack->depth - 1] : 0;
}

void code_map_free(struct code_map *code);

#endif
