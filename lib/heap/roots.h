/* What each root of a snapshot is: a class's static field, a thread's stack, a handle. */
#ifndef HEAP_ROOTS_H
#define HEAP_ROOTS_H

#include "base/ranges.h"
#include "heap/graph.h"

/* How the name of a root in a static field begins, after its bracket. */
#define ROOTS_STATIC "static field of "

/* The kinds of event that roots_add_event learns from. */
#define ROOTS_KINDS \
	(KIND_BIT(MLPD_ROOT_RANGE_ADD) | KIND_BIT(MLPD_ROOT_RANGE_REMOVE) | KIND_BIT(MLPD_SYMBOL))

/* How well a root explains why its object is alive, the best first. */
enum root_rank {
	RANK_LASTING,
	RANK_STACK, /* gone in a moment, and often just a stale word that looks like an address */
	RANK_WEAK,
	RANK_NONE, /* for the objects that no root reaches */
	RANK_COUNT
};

/* From version 15, a root has an address in a range that was registered. All zero is empty. */
struct roots {
	VEC(struct mlpd_root_range) all;
	struct intern text;
	struct time_map by_start;       /* 1 + an index into all, or 0 once the range is removed */
	struct ranges current;          /* indexes into all */
	VEC(struct annotation) fields;  /* static and thread-static; their texts are in `text` */
	struct time_map statics;        /* indexes into fields, by address */
	struct time_map thread_statics; /* likewise, by the size of a chunk and an offset in it */
	uint64_t time_ns;
	struct out name;
};

/* Adds an event of ROOTS_KINDS. Both calls are false when memory runs out. */
bool roots_add_event(struct roots *roots, const struct mlpd_event *event);

/* Sets the time that roots_label answers for. */
bool roots_turn_to(struct roots *roots, uint64_t time_ns);

/* Such as "[static field of Game.Cache]". NO_LABEL when memory runs out. */
uint32_t roots_label(struct roots *roots, const struct graph_root *root, struct labels *labels,
                     struct process *process, enum root_rank *rank);

/* Sets `field` to a name such as "Game.Cache.items", or to 0. False when memory runs out. */
bool roots_name_field(struct roots *roots, const struct graph_root *root, struct labels *labels,
                      struct process *process, name_label *field);

void roots_free(struct roots *roots);

#endif
