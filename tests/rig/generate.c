#include "tests/rig/generate.h"

#include "base/arena.h"
#include "base/compiler.h"
#include "tests/rig/dice.h"
#include "trace/native_events.h"
#include "wire/kinds.h"

#define ZERO_NS 5000000000
#define TICK_NS 1000
#define MAX_DEPTH 6
#define MAX_OBJECTS 12
#define MAX_BLOCKS 8

/* Ids and addresses, which all fit a 32-bit trace. */
#define THREAD(i) (0x7000 + 0x100 * (uint64_t)(i))
#define METHOD(i) (0x2000 + 0x10 * (uint64_t)(i))
#define CODE(i) (0x400000 + 0x100 * (uint64_t)(i))
#define CLASS(i) (0x3000 + 0x10 * (uint64_t)(i))
#define VTABLE(i) (0x4000 + 0x10 * (uint64_t)(i))
#define IMAGE 0x5000
#define DOMAIN 0x5100
#define STATICS 0x6000
#define HEAP 0x10000

static const char *const threads[THREAD_COUNT] = {"Main", "Worker", "Finalizer"};
static const char *const methods[] = {
	"Game:Main (string[])",
	"Game:Update (int,double)",
	"Game.World:Step ()",
	"Game.List`1<int>:Add (int)",
	"(wrapper alloc) object:Alloc (intptr)",
	"Game.Queue:Enqueue (object)",
};
static const char *const classes[] = {"Game.Node", "System.Byte[]", "System.Exception",
                                      "Game.List`1<int>", NATIVE_CLASS};

#define NATIVE (COUNT_OF(classes) - 1)

struct object {
	uint64_t address, klass, size;
};

struct program {
	struct recipe recipe;
	struct dice dice;
	struct draft draft;
	struct dialect dialect;
	struct arena names;
	uint64_t now_ns, top; /* of the heap */
	size_t thread, depths[THREAD_COUNT];
	uint64_t stacks[THREAD_COUNT][MAX_DEPTH];
	struct object objects[MAX_OBJECTS];
	size_t object_count;
	uint64_t blocks[MAX_BLOCKS];
	uint64_t spans[THREAD_COUNT], last_span;
};

#define EMIT(p, ...) emit(p, (struct mlpd_event){__VA_ARGS__})

static void emit(struct program *p, struct mlpd_event event)
{
	if (!kind_exists(&p->dialect, event.kind))
		return;
	event.time_ns = p->now_ns;
	p->now_ns += TICK_NS * (1 + roll(&p->dice, 9));
	if (event.kind != MLPD_SAMPLE || dialect_has(&p->dialect, HAS_SAMPLE_THREAD))
		event.thread = THREAD(p->thread);
	if (!kind_takes_stack(&p->dialect, event.kind))
		event.flags = 0;
	draft_add(p->draft, &event);
}

static const char *name(struct program *p, const char *stem)
{
	struct bytes text = {0};

	append(&text, stem, strlen(stem));
	if (p->recipe.suffix && strcmp(stem, NATIVE_CLASS) != 0)
		append(&text, p->recipe.suffix, strlen(p->recipe.suffix));

	const char *copy = arena_copy(&p->names, text.data, text.size);
	CHECK(copy);
	free(text.data);
	return copy;
}

#define ANNOTATE(p, ...) annotate(p, (struct annotation){__VA_ARGS__})

static void annotate(struct program *p, struct annotation annotation)
{
	struct mlpd_event event = {0};
	uint64_t now_ns = p->now_ns;

	CHECK(annotation_write(&event, annotation, &p->names));
	emit(p, event);
	p->now_ns = now_ns; /* since in old versions a symbol has no time */
}

static struct mlpd_stack stack(const struct program *p)
{
	static const struct mlpd_offset offsets[MAX_DEPTH] = {{0, 4}, {0, 8}, {-1, 12}};

	return (struct mlpd_stack){p->stacks[p->thread],
	                           dialect_has(&p->dialect, HAS_FRAME_OFFSETS) ? offsets : NULL,
	                           p->depths[p->thread]};
}

static struct mlpd_stack backtrace(const struct program *p)
{
	return (struct mlpd_stack){p->stacks[p->thread], NULL, p->depths[p->thread]};
}

static void enter(struct program *p)
{
	size_t *depth = &p->depths[p->thread];
	uint64_t method = METHOD(*depth ? 1 + roll(&p->dice, COUNT_OF(methods) - 1) : 0);

	if (*depth == MAX_DEPTH)
		return;
	p->stacks[p->thread][(*depth)++] = method;
	EMIT(p, MLPD_ENTER, .call.method = method);
}

static void leave_by(struct program *p, uint32_t kind, size_t floor)
{
	if (p->depths[p->thread] > floor)
		EMIT(p, kind, .call.method = p->stacks[p->thread][--p->depths[p->thread]]);
}

static void leave(struct program *p)
{
	leave_by(p, MLPD_LEAVE, 1);
}

static uint64_t new_object(struct program *p, uint64_t klass)
{
	struct object object = {p->top, klass, 16 + 8 * roll(&p->dice, 20)};
	size_t slot =
		p->object_count < MAX_OBJECTS ? p->object_count++ : roll(&p->dice, MAX_OBJECTS);

	p->objects[slot] = object;
	p->top += object.size;
	EMIT(p, MLPD_ALLOC, MLPD_HAS_STACK,
	     .alloc = {CLASS(klass), VTABLE(klass), object.address, object.size, backtrace(p)});
	return object.address;
}

static void allocate(struct program *p)
{
	new_object(p, 0);
	new_object(p, roll(&p->dice, NATIVE));
}

static uint64_t any_object(struct program *p)
{
	return p->objects[roll(&p->dice, p->object_count)].address;
}

static void throw(struct program * p)
{
	uint64_t object = new_object(p, 2);

	EMIT(p, MLPD_THROW, MLPD_HAS_STACK, .thrown = {object, backtrace(p)});
	leave_by(p, MLPD_UNWIND, 1);
	EMIT(p, MLPD_CLAUSE,
	     .clause = {MLPD_CLAUSE_CATCH, 0, p->stacks[p->thread][p->depths[p->thread] - 1],
	                object});
}

/* Ends the thread's span if it has one, or else begins one or joins that of another thread. */
static void switch_span(struct program *p)
{
	uint64_t *span = &p->spans[p->thread], other = p->spans[(p->thread + 1) % THREAD_COUNT];

	if (*span && roll(&p->dice, 3)) {
		ANNOTATE(p, ANNOTATION_END, .span = {.time_ns = p->now_ns, .id = *span});
		*span = 0;
	} else if (other && roll(&p->dice, 2)) {
		ANNOTATE(p, ANNOTATION_WORK, .span = {.time_ns = p->now_ns, .id = other});
		ANNOTATE(p, ANNOTATION_MARK, .span = {.time_ns = p->now_ns},
		         .text = name(p, "joined"));
	} else {
		ANNOTATE(p, ANNOTATION_BEGIN, .span = {p->now_ns, p->last_span + 1, *span},
		         .text = name(p, roll(&p->dice, 2) ? "request" : "query"));
		*span = ++p->last_span;
	}
}

static void lock(struct program *p)
{
	uint64_t object = any_object(p);

	EMIT(p, MLPD_MONITOR, MLPD_HAS_STACK,
	     .monitor = {MLPD_MONITOR_CONTENTION, object, backtrace(p)});
	EMIT(p, MLPD_MONITOR,
	     .monitor = {roll(&p->dice, 4) ? MLPD_MONITOR_ACQUIRED : MLPD_MONITOR_FAILED,
	                 .object = object});
}

static void sample(struct program *p)
{
	uint64_t ip = CODE(roll(&p->dice, COUNT_OF(methods) + 3)) + 8;

	EMIT(p, MLPD_SAMPLE, .sample = {MLPD_SAMPLE_CYCLES, 0, &ip, 1, stack(p)});
}

static void finalize(struct program *p)
{
	uint64_t object = any_object(p);

	EMIT(p, MLPD_HANDLE_CREATE, MLPD_HAS_STACK,
	     .handle = {MLPD_HANDLE_PINNED, p->top, object, backtrace(p)});
	EMIT(p, .kind = MLPD_FINALIZERS_START);
	EMIT(p, MLPD_FINALIZE_START, .finalize = {object});
	EMIT(p, MLPD_FINALIZE_END, .finalize = {object});
	EMIT(p, .kind = MLPD_FINALIZERS_END);
	EMIT(p, MLPD_HANDLE_DESTROY, .handle = {MLPD_HANDLE_PINNED, .handle = p->top});
}

static void free_block(struct program *p, uint64_t *block)
{
	if (*block)
		EMIT(p, MLPD_FINALIZE_END, .finalize = {*block});
	*block = 0;
}

static void use_native_heap(struct program *p)
{
	for (int i = 0; i < 3 && kind_exists(&p->dialect, MLPD_FINALIZE_END); i++) {
		size_t slot = roll(&p->dice, MAX_BLOCKS);

		free_block(p, &p->blocks[slot]);
		p->blocks[slot] = 0x8000000 + 0x1000 * slot;
		EMIT(p, MLPD_ALLOC, MLPD_HAS_STACK,
		     .alloc = {CLASS(NATIVE), VTABLE(NATIVE), p->blocks[slot],
		               1 + roll(&p->dice, 4000), backtrace(p)});
		if (i == 1)
			free_block(p, &p->blocks[slot]);
	}
}

static void read_counters(struct program *p)
{
	const struct mlpd_counter_value values[] = {
		{1, MLPD_COUNTER_LONG, .integer = (int64_t)roll(&p->dice, 9000) - 1000},
		{2, MLPD_COUNTER_DOUBLE, .real = (double)roll(&p->dice, 100) / 8},
		{3, MLPD_COUNTER_STRING, .text = name(p, "amd64")},
		{4, MLPD_COUNTER_UINT, .natural = roll(&p->dice, 50)},
	};

	EMIT(p, MLPD_COUNTER_VALUES, .counter_values = {values, .count = COUNT_OF(values)});
}

static void dump_heap(struct program *p)
{
	bool inside = dialect_has(&p->dialect, HAS_ROOTS_IN_SNAPSHOT);
	const struct mlpd_root roots[] = {{p->objects[0].address, STATICS, .kind = MLPD_ROOT_OTHER},
	                                  {any_object(p), STATICS + 8, .kind = MLPD_ROOT_STACK}};

	if (inside)
		EMIT(p, .kind = MLPD_HEAP_START);
	EMIT(p, MLPD_ROOTS, .roots = {roots, .count = COUNT_OF(roots)});
	if (!inside)
		EMIT(p, .kind = MLPD_HEAP_START);
	ANNOTATE(p, ANNOTATION_FIELD, .field = {.klass = CLASS(0), .offset = 16},
	         .text = name(p, "next"));
	ANNOTATE(p, ANNOTATION_FIELD, .field = {CLASS(1), 16, 16}, .text = name(p, "pair/key"));
	ANNOTATE(p, ANNOTATION_DELEGATE, .delegate = {CLASS(3), CLASS(0)}, .text = name(p, "On"));
	for (const struct object *o = p->objects; o < p->objects + p->object_count; o++) {
		struct mlpd_reference references[2] = {{16, any_object(p)}};

		references[1] = (struct mlpd_reference){24, any_object(p)};
		EMIT(p, MLPD_HEAP_OBJECT,
		     .heap_object = {o->address, CLASS(o->klass), VTABLE(o->klass), o->size, 1,
		                     references, roll(&p->dice, 3)});
	}
	EMIT(p, .kind = MLPD_HEAP_END);
}

static void collect(struct program *p, uint32_t generation)
{
	struct object *moved = &p->objects[roll(&p->dice, p->object_count)];
	struct mlpd_move move = {moved->address, p->top};

	moved->address = move.to;
	p->top += moved->size;
	EMIT(p, MLPD_GC_PHASE, .gc = {MLPD_GC_STOPPING, generation});
	EMIT(p, MLPD_GC_PHASE, .gc = {MLPD_GC_STOPPED, generation});
	EMIT(p, MLPD_SYNC, .sync = {MLPD_SYNC_WORLD_STOPPED});
	EMIT(p, MLPD_GC_PHASE, .gc = {MLPD_GC_START, generation});
	EMIT(p, MLPD_GC_MOVES, .moves = {&move, 1});
	EMIT(p, MLPD_GC_RESIZE, .resize = {p->top});
	EMIT(p, MLPD_GC_PHASE, .gc = {MLPD_GC_END, generation});
	if (generation)
		dump_heap(p);
	EMIT(p, MLPD_GC_PHASE, .gc = {MLPD_GC_RESTARTING, generation});
	EMIT(p, MLPD_GC_PHASE, .gc = {MLPD_GC_RESTARTED, generation});
}

static void collect_nursery(struct program *p)
{
	collect(p, 0);
}

static void take_snapshot(struct program *p)
{
	collect(p, 1);
}

static void load(struct program *p)
{
	const struct mlpd_counter counters[] = {
		{1, MLPD_SECTION_SYSTEM, MLPD_COUNTER_LONG, .name = name(p, "Working Set")},
		{2, MLPD_SECTION_SYSTEM, MLPD_COUNTER_DOUBLE, .name = name(p, "CPU Load")},
		{3, MLPD_SECTION_RUNTIME, MLPD_COUNTER_STRING, .name = name(p, "Machine")},
		{4, MLPD_SECTION_JIT, MLPD_COUNTER_UINT, .name = name(p, "Compiled methods")},
	};

	EMIT(p, MLPD_AOT_ID, .aot_id = {name(p, "aot")});
	EMIT(p, MLPD_DOMAIN_LOAD, .domain.id = DOMAIN);
	EMIT(p, MLPD_DOMAIN_NAME, .domain = {DOMAIN, name(p, "game.exe")});
	EMIT(p, MLPD_CONTEXT_LOAD, .context = {DOMAIN + 8, DOMAIN});
	EMIT(p, MLPD_IMAGE_LOAD, .image = {IMAGE, name(p, "game.exe"), name(p, "mvid")});
	EMIT(p, MLPD_ASSEMBLY_LOAD, .assembly = {IMAGE + 8, IMAGE, name(p, "game")});
	for (size_t i = 0; i < COUNT_OF(classes); i++) {
		EMIT(p, MLPD_CLASS_LOAD, .klass = {CLASS(i), IMAGE, name(p, classes[i])});
		EMIT(p, MLPD_VTABLE_LOAD, .vtable = {VTABLE(i), DOMAIN, CLASS(i)});
	}
	EMIT(p, MLPD_ROOT_RANGE_ADD,
	     .root_range = {STATICS, 64, MLPD_SOURCE_STATIC, VTABLE(0), name(p, "Statics")});
	ANNOTATE(p, ANNOTATION_STATIC, .value = STATICS, .text = name(p, "root"));
	EMIT(p, MLPD_COUNTER_INFO, .counter_info = {counters, COUNT_OF(counters)});
}

/* Half of them before their first use and half after their last, as a file can have it. */
static void name_code(struct program *p, size_t first)
{
	size_t end = COUNT_OF(methods);

	for (size_t i = first; i < end; i += 2)
		EMIT(p, MLPD_JIT, .jit = {METHOD(i), CODE(i), 0x100, name(p, methods[i])});
	if (!first)
		return;
	EMIT(p, MLPD_HELPER,
	     .helper = {MLPD_HELPER_SPECIFIC_TRAMPOLINE, CODE(end), 0x100, name(p, "jump")});
	EMIT(p, MLPD_BINARY, .binary = {CODE(end + 1), 0, 0x100, name(p, "libgame.so")});
	EMIT(p, MLPD_SYMBOL, .symbol = {CODE(end + 1), 0x100, name(p, "draw")});
	ANNOTATE(p, ANNOTATION_LINE, .line = {METHOD(1), 12, 10, 14}, .text = name(p, "game.cs"));
	ANNOTATE(p, ANNOTATION_SYMBOLS, .value = 0, .text = name(p, "plugin.dll"));
	ANNOTATE(p, ANNOTATION_COMPILING, .interval = {ZERO_NS, ZERO_NS + 200L * TICK_NS});
}

static void unload(struct program *p)
{
	const char *assembly = name(p, "game"), *klass = name(p, "Game");

	EMIT(p, MLPD_COVERAGE_METHOD,
	     .coverage_method = {assembly, klass, name(p, "Update"), name(p, "int,double"),
	                         name(p, "game.cs"), 0x6000001, 0, 2});
	EMIT(p, MLPD_COVERAGE_STATEMENT, .coverage_statement = {0, 0, 3, 10, 1});
	EMIT(p, MLPD_COVERAGE_STATEMENT, .coverage_statement = {0, 6, 0, 11, 1});
	EMIT(p, MLPD_COVERAGE_CLASS, .coverage_class = {assembly, klass, {1, 0, 1}});
	EMIT(p, MLPD_COVERAGE_ASSEMBLY,
	     .coverage_assembly = {assembly, name(p, "guid"), name(p, "game.exe"), {1, 0, 1}});
	EMIT(p, MLPD_ROOT_RANGE_REMOVE, .root_range.address = STATICS);
	EMIT(p, MLPD_CLASS_UNLOAD, .klass = {CLASS(0), IMAGE, name(p, classes[0])});
	EMIT(p, MLPD_ASSEMBLY_UNLOAD, .assembly = {IMAGE + 8, IMAGE, assembly});
	EMIT(p, MLPD_IMAGE_UNLOAD, .image = {IMAGE, .name = name(p, "game.exe")});
	EMIT(p, MLPD_CONTEXT_UNLOAD, .context = {DOMAIN + 8, DOMAIN});
	EMIT(p, MLPD_DOMAIN_UNLOAD, .domain.id = DOMAIN);
}

static void begin(struct program *p)
{
	struct mlpd_header header;

	CHECK(mlpd_header_init(&header, p->recipe.version, NULL) == 0);
	header.zero_ns = p->now_ns;
	header.pointer_size = p->recipe.seed % 4 == 3 ? 4 : 8;
	header.args = name(p, "log:calls,alloc,sample=1000,heapshot,legacy,coverage");
	header.arch = name(p, "x86-64");
	header.os = name(p, "linux");
	CHECK(dialect_init(&p->dialect, &header, NULL) == 0);
	draft_add(p->draft, &(struct mlpd_event){MLPD_HEADER, .header = &header});
	load(p);
	name_code(p, 0);
	for (p->thread = 0; p->thread < THREAD_COUNT; p->thread++) {
		EMIT(p, .kind = MLPD_THREAD_START);
		EMIT(p, MLPD_THREAD_NAME, .thread_name = {name(p, threads[p->thread])});
		enter(p);
	}
}

struct bytes generate(struct recipe recipe)
{
	static void (*const steps[])(struct program *) = {
		allocate,        enter,           sample, take_snapshot,
		use_native_heap, enter,           lock,   read_counters,
		allocate,        collect_nursery, throw,  sample,
		finalize,        take_snapshot,   enter,  leave};
	struct program p = {recipe,
	                    {.seed = recipe.seed},
	                    draft_open(recipe.flags),
	                    .now_ns = ZERO_NS,
	                    .top = HEAP};

	begin(&p);
	for (size_t i = 0; i < recipe.steps; i++) {
		p.now_ns = ZERO_NS + (i + 1) * STEP_NS;
		p.thread = roll(&p.dice, THREAD_COUNT);
		if (i % 2)
			switch_span(&p);
		steps[i < COUNT_OF(steps) ? i : roll(&p.dice, COUNT_OF(steps))](&p);
	}
	p.now_ns = ZERO_NS + (recipe.steps + 1) * STEP_NS;
	for (p.thread = 0; p.thread < THREAD_COUNT; p.thread++) {
		while (p.depths[p.thread])
			leave_by(&p, MLPD_LEAVE, 0);
		EMIT(&p, .kind = MLPD_THREAD_END);
	}
	p.thread = 0;
	name_code(&p, 1);
	unload(&p);
	arena_free(&p.names);
	return draft_close(p.draft);
}
