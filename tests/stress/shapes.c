/*
 * usage: shapes SHAPE COUNT [VERSION]
 * Writes a valid trace that is built to make a careless reader slow, or lists the shapes.
 */
#include "base/hash.h"
#include "tests/unit/traces.h"
#include "trace/native_events.h"

#define THREAD 0x7000
#define CODE 0x40000000
#define OBJECT(i) (0x100000000 + 32 * (uint64_t)(i))
#define ID(i) (0x1000 + 16 * (uint64_t)(i))

static struct mlpd_writer *writer;
static uint64_t now_ns = 1000000000, thread = THREAD;

#define EMIT(...) emit((struct mlpd_event){__VA_ARGS__})

/* The writer leaves out what the version lacks. */
static void emit(struct mlpd_event event)
{
	struct mlpd_error error;

	if (!event.time_ns)
		event.time_ns = now_ns += 1000;
	event.thread = thread;
	CHECK(mlpd_writer_write(writer, &event, &error) == 0 || error.code == MLPD_ERROR_INVALID);
}

/* Valid until the next call. */
static const char *numbered(const char *stem, uint64_t number)
{
	static char name[64];

	snprintf(name, sizeof(name), "%s%" PRIu64, stem, number);
	return name;
}

static void name_method(uint64_t id, uint64_t number, uint64_t address, uint64_t size)
{
	EMIT(MLPD_JIT, .jit = {id, address, size, numbered("Game:Step", number)});
}

static void name_class(uint64_t id, const char *name)
{
	EMIT(MLPD_CLASS_LOAD, .klass = {id, .name = name});
	EMIT(MLPD_VTABLE_LOAD, .vtable = {id, .klass = id});
}

static void call(uint32_t kind, uint64_t method)
{
	EMIT(kind, .call.method = method);
}

static void allocate(uint64_t klass, uint64_t object)
{
	EMIT(MLPD_ALLOC, .alloc = {klass, klass, object, .size = 32});
}

static void sample(uint64_t ip)
{
	EMIT(MLPD_SAMPLE, .sample = {MLPD_SAMPLE_CYCLES, .ips = &ip, .count = 1});
}

static void phase(uint32_t which)
{
	EMIT(MLPD_GC_PHASE, .gc = {which, 1});
}

static void begin_snapshot(void)
{
	phase(MLPD_GC_STOPPING);
	phase(MLPD_GC_START);
	EMIT(.kind = MLPD_HEAP_START);
}

static void end_snapshot(void)
{
	EMIT(.kind = MLPD_HEAP_END);
	phase(MLPD_GC_END);
	phase(MLPD_GC_RESTARTED);
}

static void root(uint64_t object, uint64_t address)
{
	EMIT(MLPD_ROOTS, .roots = {&(struct mlpd_root){object, .address = address}, .count = 1});
}

static void heap_object(uint64_t klass, uint64_t object, uint64_t first, uint64_t second)
{
	const struct mlpd_reference references[] = {{16, first}, {24, second}};

	EMIT(MLPD_HEAP_OBJECT, .heap_object = {object, klass, klass, 32, 1, references, 2});
}

static void threads(size_t count)
{
	for (size_t i = 0; i < count; i++) {
		thread = ID(i);
		EMIT(.kind = MLPD_THREAD_START);
		EMIT(MLPD_THREAD_NAME, .thread_name = {numbered("Worker", i)});
		call(MLPD_ENTER, ID(0));
		allocate(ID(0), OBJECT(i));
	}
}

/* Each holder of the id leaves a frame open, and the oldest has the last word. */
static void one_thread_id(size_t count)
{
	uint64_t first_ns = now_ns + 2500;

	for (size_t i = 0; i < count; i++) {
		EMIT(.kind = MLPD_THREAD_START);
		call(MLPD_ENTER, ID(0));
		EMIT(MLPD_THREAD_NAME, .thread_name = {numbered("Worker", i)});
	}
	for (size_t i = 0; i < count; i++)
		EMIT(MLPD_ALLOC, .time_ns = first_ns,
		     .alloc = {ID(0), ID(0), OBJECT(i), .size = 32});
}

static void unmatched_enters(size_t count)
{
	for (size_t i = 0; i < count; i++)
		call(MLPD_ENTER, ID(i % 2));
}

static void descend(size_t depth)
{
	for (size_t i = 0; i < depth && i < MLPD_MAX_FRAMES - 1; i++)
		call(MLPD_ENTER, ID(0));
}

static void recursion(size_t count)
{
	descend(count);
}

/* Under the deepest stack, leaves of a method that is not on it. */
static void unmatched_leaves(size_t count)
{
	call(MLPD_ENTER, ID(1));
	call(MLPD_LEAVE, ID(1));
	descend(count - 1);
	for (size_t i = 0; i < count; i++)
		call(i % 2 ? MLPD_LEAVE : MLPD_UNWIND, ID(1 + i % 3));
}

/* Events without a backtrace, which have the deepest stack for theirs. */
static void busy_and_deep(size_t count)
{
	descend(count);
	for (size_t i = 0; i < count; i++) {
		allocate(ID(0), OBJECT(i));
		EMIT(MLPD_THROW, .thrown.object = OBJECT(i));
		EMIT(MLPD_MONITOR, .monitor = {MLPD_MONITOR_CONTENTION, .object = OBJECT(0)});
		EMIT(MLPD_MONITOR, .monitor = {MLPD_MONITOR_ACQUIRED, .object = OBJECT(0)});
		call(MLPD_ENTER, ID(1));
		call(MLPD_LEAVE, ID(1));
	}
}

/* The id that hash_mix, without a seed, turns into that value. */
static uint64_t unhash(uint64_t hash)
{
	static const uint64_t inverses[] = {0xcfee444d8b59a89b, 0xf1de83e19937733d};
	uint64_t id = hash;

	for (size_t i = 0; i < 2; i++)
		id = (id ^ id >> 32) * inverses[i];
	CHECK(hash_mix(0, id) == hash);
	return id;
}

/* Half are alike in their low bits, and half in those of their hash. */
static void colliding_ids(size_t count)
{
	for (uint64_t i = 1; i <= count; i++) {
		uint64_t id = i % 2 ? i << 40 : unhash(i << 40);

		name_method(id, i % 10, 0, 0);
		call(MLPD_ENTER, id);
		allocate(id, i << 40);
		call(MLPD_LEAVE, id);
	}
}

/* Every range holds all those after it. */
static void nested_code(size_t count)
{
	for (size_t i = 0; i < count; i++) {
		name_method(ID(i), i, CODE + i, 2 * (count - i));
		EMIT(MLPD_SYMBOL,
		     .symbol = {2ULL * CODE + i, 2 * (count - i), numbered("draw", i)});
	}
	for (size_t i = 0; i < count; i++)
		sample((1 + i % 2) * CODE + count / 2 + i);
}

/* One range holds many small ones, and the samples fall between those. */
static void covered_code(size_t count)
{
	name_method(ID(count), count, CODE, 32 * count);
	for (size_t i = 0; i < count; i++)
		name_method(ID(i), i, CODE + 32 * i, 16);
	for (size_t i = 0; i < count; i++)
		sample(CODE + 32 * i + 24);
}

/* One method id, one class id and one address, with a new meaning for every use. */
static void reused_ids(size_t count)
{
	for (size_t i = 0; i < count; i++) {
		name_method(ID(0), i, CODE, 16);
		name_class(ID(0), numbered("Node", i));
		call(MLPD_ENTER, ID(0));
		sample(CODE + i % 16);
		allocate(ID(0), OBJECT(0));
		call(MLPD_LEAVE, ID(0));
	}
}

/* The same, with the file in the opposite order of time. */
static void backwards(size_t count)
{
	for (size_t i = count; i; i--) {
		now_ns = 1000000000 + 20000 * i;
		EMIT(.kind = MLPD_THREAD_START);
		reused_ids(1);
		call(MLPD_ENTER, ID(1));
		EMIT(MLPD_COUNTER_VALUES,
		     .counter_values = {&(struct mlpd_counter_value){1, .integer = 1}, .count = 1});
		phase(MLPD_GC_STOPPING);
		phase(MLPD_GC_RESTARTED);
	}
}

/* A ring with links both ways, of two classes in turn. */
static void heap_ring(size_t count)
{
	name_class(ID(0), "Node");
	name_class(ID(1), "Edge");
	begin_snapshot();
	root(OBJECT(0), 8);
	for (size_t i = 0; i < count; i++)
		heap_object(ID(i % 2), OBJECT(i), OBJECT((i + 1) % count),
		            OBJECT((i + count - 1) % count));
	end_snapshot();
}

/* A chain whose every link, and its head too, holds a leaf; each object has a class of its own. */
static void heap_comb(size_t count)
{
	begin_snapshot();
	root(OBJECT(0), 8);
	for (size_t i = 0; i < count; i += 2) {
		name_class(ID(i), numbered("Node", i));
		root(OBJECT(i + 1), 16);
		heap_object(ID(i), OBJECT(i), OBJECT((i + 2) % count), OBJECT(count - 1 - i));
		heap_object(ID(i + 1), OBJECT(i + 1), OBJECT(i + 1), OBJECT(i + 1));
	}
	end_snapshot();
}

/* Each with a class that no other has. */
static void snapshots(size_t count)
{
	for (size_t i = 0; i < count; i++) {
		name_class(ID(i), numbered("Node", i));
		allocate(ID(i), OBJECT(i));
		begin_snapshot();
		root(OBJECT(i), 8);
		heap_object(ID(i), OBJECT(i), OBJECT(i), OBJECT(i));
		end_snapshot();
	}
}

static void nested_roots(size_t count)
{
	for (size_t i = 0; i < count; i++)
		EMIT(MLPD_ROOT_RANGE_ADD, .root_range = {CODE + 8 * i, 16 * (count - i),
		                                         MLPD_SOURCE_STATIC, ID(i), "Statics"});
	begin_snapshot();
	for (size_t i = 0; i < count; i++) {
		root(OBJECT(i), CODE + 8 * (count / 2 + i));
		heap_object(ID(0), OBJECT(i), OBJECT(i), OBJECT(i));
	}
	end_snapshot();
}

/* In one pause, each object goes where the next was. */
static void move_ring(size_t count)
{
	for (size_t i = 0; i < count; i++)
		allocate(ID(0), OBJECT(i));
	phase(MLPD_GC_STOPPING);
	for (size_t i = 0; i < count; i++) {
		root(OBJECT(i), 8);
		EMIT(MLPD_GC_MOVES,
		     .moves = {&(struct mlpd_move){OBJECT(i), OBJECT((i + 1) % count)}, 1});
	}
	EMIT(.kind = MLPD_HEAP_START);
	for (size_t i = 0; i < count; i++)
		heap_object(ID(0), OBJECT(i), OBJECT(i), OBJECT(i));
	end_snapshot();
}

/* Every allocation is a new peak, and some threads wait for a lock that they never get. */
static void native_blocks(size_t count)
{
	name_class(ID(0), NATIVE_CLASS);
	for (size_t i = 0; i < count; i++) {
		call(MLPD_ENTER, ID(i));
		allocate(ID(0), OBJECT(2 * i));
		allocate(ID(0), OBJECT(2 * i + 1));
		EMIT(MLPD_FINALIZE_END, .finalize = {OBJECT(i)});
		EMIT(MLPD_MONITOR, .monitor = {MLPD_MONITOR_CONTENTION, .object = OBJECT(i)});
		call(MLPD_LEAVE, ID(i));
	}
}

static void counters(size_t count)
{
	for (size_t i = 1; i <= count; i++) {
		struct mlpd_counter counter = {i, MLPD_SECTION_GC, .name = numbered("Count", i)};

		EMIT(MLPD_COUNTER_INFO, .counter_info = {&counter, 1});
		EMIT(MLPD_COUNTER_VALUES,
		     .counter_values = {&(struct mlpd_counter_value){i, .integer = 1}, .count = 1});
	}
}

static void coverage(size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const char *name = numbered("Part", i);

		EMIT(MLPD_COVERAGE_METHOD,
		     .coverage_method = {name, name, name, "", i % 2 ? name : "a.cs", i, i, 1});
		EMIT(MLPD_COVERAGE_STATEMENT,
		     .coverage_statement = {i, 0, 1, (int64_t)(count - i), 1});
		EMIT(MLPD_COVERAGE_CLASS, .coverage_class = {name, name, {1, 1, 0}});
		EMIT(MLPD_COVERAGE_ASSEMBLY, .coverage_assembly = {name, "", name, {1, 1, 0}});
	}
}

/* Many classes in an assembly whose name comes again and again. */
static void one_assembly(size_t count)
{
	for (size_t i = 0; i < count; i++) {
		EMIT(MLPD_COVERAGE_CLASS,
		     .coverage_class = {"Game", numbered("Part", i), {1, 1, 0}});
		EMIT(MLPD_COVERAGE_ASSEMBLY,
		     .coverage_assembly = {"Game", "", "Game.exe", {1, 1, 0}});
	}
}

/* Each on a thread of its own and of its own size. The first to begin is the last to end. */
static void nested_snapshots(size_t count)
{
	for (size_t i = 0; i < count; i++) {
		thread = ID(i);
		EMIT(.kind = MLPD_HEAP_START);
		EMIT(MLPD_HEAP_OBJECT,
		     .heap_object = {OBJECT(i), ID(0), ID(0), .size = 32 + 8 * i});
	}
	for (size_t i = count; i--;) {
		thread = ID(i);
		EMIT(.kind = MLPD_HEAP_END);
	}
}

/* Neither they nor their pause ever end. */
static void endless_snapshots(size_t count)
{
	for (size_t i = 0; i < count; i++) {
		EMIT(.kind = MLPD_HEAP_START);
		EMIT(MLPD_GC_MOVES,
		     .moves = {&(struct mlpd_move){OBJECT(i), OBJECT(count + i)}, 1});
		root(OBJECT(count + i), 8);
		heap_object(ID(0), OBJECT(count + i), OBJECT(count + i), OBJECT(count + i));
	}
}

/* What a filter says of the open frames, said many times of the deepest stack. */
static void deep_marks(size_t count)
{
	descend(count);
	for (size_t i = 0; i < count; i++)
		EMIT(MLPD_SYMBOL, .symbol.name = "mlpd:again");
	call(MLPD_ENTER, ID(1));
}

static struct mlpd_header header;

/* The first half take the numbers that the second, which have no pid, would be given. */
static void processes(size_t count)
{
	uint64_t method = ID(0);

	for (size_t i = 0; i < count; i++) {
		header.pid = i < count / 2 ? (uint32_t)(count / 2 + 2 + i) : 0;
		EMIT(MLPD_HEADER, .header = &header);
		reused_ids(1);
		name_class(ID(1), NATIVE_CLASS);
		EMIT(MLPD_ALLOC, MLPD_HAS_STACK,
		     .alloc = {ID(1), ID(1), OBJECT(1), 32, {&method, NULL, 1}});
	}
}

int main(int argc, char **argv)
{
#define SHAPE(name) \
	{ \
#name, name \
	}
	static const struct shape {
		const char *name;
		void (*write)(size_t count);
	} shapes[] = {
		SHAPE(threads),
		SHAPE(one_thread_id),
		SHAPE(unmatched_enters),
		SHAPE(recursion),
		SHAPE(unmatched_leaves),
		SHAPE(busy_and_deep),
		SHAPE(colliding_ids),
		SHAPE(nested_code),
		SHAPE(covered_code),
		SHAPE(reused_ids),
		SHAPE(backwards),
		SHAPE(heap_ring),
		SHAPE(heap_comb),
		SHAPE(snapshots),
		SHAPE(nested_roots),
		SHAPE(move_ring),
		SHAPE(native_blocks),
		SHAPE(counters),
		SHAPE(coverage),
		SHAPE(one_assembly),
		SHAPE(nested_snapshots),
		SHAPE(endless_snapshots),
		SHAPE(deep_marks),
		SHAPE(processes),
		{0},
	};
	const struct shape *shape = shapes;

	for (; shape->name && (argc < 3 || strcmp(shape->name, argv[1]) != 0); shape++)
		if (argc == 1)
			puts(shape->name);
	if (argc == 1)
		return 0;

	uint32_t version = argc > 3 ? (uint32_t)strtoul(argv[3], NULL, 10) : MLPD_MAX_DATA_VERSION;
	writer = mlpd_writer_open_fd(STDOUT_FILENO, NULL, NULL);
	CHECK(shape->name && writer && mlpd_header_init(&header, version, NULL) == 0);
	header.zero_ns = now_ns;
	EMIT(MLPD_HEADER, .header = &header);
	name_method(ID(0), 0, 0, 0);
	name_class(ID(0), "Node");
	shape->write(strtoul(argv[2], NULL, 10));
	CHECK(mlpd_writer_close(writer, NULL) == 0);
	return 0;
}
