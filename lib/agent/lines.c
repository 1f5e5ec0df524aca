/* Builds a table of lines for each compiled method, and looks places up without a lock. */
#include "agent/lines.h"

#include <mono/metadata/appdomain.h>
#include <mono/metadata/class.h>

#include "agent/methods.h"
#include "agent/symbols.h"
#include "agent/thread.h"
#include "base/map.h"
#include "runtime/class_library.h"
#include "unwind/prologue.h"

#define BUCKETS (1U << 16)

/* A signal handler may be reading any table, so tables are never freed. This limits their size. */
#define MAX_TABLE_BYTES (256U << 20)

/* Mono's header declares this struct without its members. */
struct mono_line_entry {
	uint32_t il_offset, native_offset;
};

struct line {
	_Atomic uint32_t id; /* 0 until the line is first used */
	uint32_t number;
	uint32_t first, last; /* the method's lines in the same file */
	const char *path;
};

/* The machine code from `offset` up to the next run belongs to one line. */
struct run {
	uint32_t offset;
	uint32_t line; /* an index into the table's lines, or NO_LINE */
};

#define NO_LINE UINT32_MAX

struct line_table {
	const struct line_table *older; /* in the same bucket */
	uint32_t method;
	uintptr_t code;
	const char *name;
	struct line *lines;
	const struct run *runs;
	size_t run_count;
};

/* A table while it is being built. */
struct draft {
	struct sequence_points points;
	VEC(struct line) lines; /* sorted, without repeats */
	VEC(struct run) runs;
};

enum image_state {
	IMAGE_UNSEEN,
	IMAGE_WITHOUT_LINES,
	IMAGE_WITH_LINES
};

static const struct line_table *_Atomic buckets[BUCKETS]; /* by method id, newest first */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards additions, and the next three */
static struct arena tables;
static size_t table_bytes;
static struct map image_states;

/* ---- Lookups ---- */

static const struct line_table *find_table(uint32_t method, uintptr_t code)
{
	const struct line_table *table = buckets[method % BUCKETS];

	while (table && (table->method != method || (code && table->code != code)))
		table = table->older;
	return table;
}

static struct line *find_line(const struct line_table *table, size_t offset)
{
	size_t low = 0, high = table->run_count;

	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;

		if (table->runs[middle].offset <= offset)
			low = middle;
		else
			high = middle;
	}
	return table->runs[low].line == NO_LINE ? NULL : &table->lines[table->runs[low].line];
}

/* False if the event was dropped. */
static bool put(struct stream *stream, struct mlpd_event *event)
{
	if (!stream) {
		thread_put_name(event);
		return thread_current && thread_current->names.chunk;
	}
	event->time_ns = MAX(clock_ns(), stream->encoder.time_ns);
	event->thread = stream->thread;
	stream_put(stream, event);
	return stream->chunk;
}

/* Returns the line's new id, or 0. If two threads race to name a line, both ids get the name. */
static uint32_t announce(const struct line_table *table, struct line *line, struct stream *stream)
{
	uint32_t id = methods_new_id();
	struct mlpd_event name = {.kind = MLPD_JIT, .jit = {.method = id, .name = table->name}};
	struct mlpd_event annotation = {0};
	char room[ANNOTATION_BYTES];

	annotation_format(&annotation,
	                  &(struct annotation){.kind = ANNOTATION_LINE,
	                                       .line = {id, line->number, line->first, line->last},
	                                       .text = line->path},
	                  room);
	if (!put(stream, &name) || !put(stream, &annotation))
		return 0;
	line->id = id;
	return id;
}

uint32_t lines_id(struct code_place place, struct stream *stream)
{
	const struct line_table *table =
		agent.settings.lines ? find_table(place.method, place.code) : NULL;
	struct line *line = table ? find_line(table, place.offset) : NULL;
	uint32_t id = line ? line->id : place.method;

	if (line && !id)
		id = announce(table, line, stream);
	return id ? id : place.method;
}

/* ---- Building a table ---- */

static int by_file_and_number(const void *left, const void *right)
{
	const struct line *a = left, *b = right;

	return a->path == b->path ? COMPARE(a->number, b->number)
	                          : COMPARE((uintptr_t)a->path, (uintptr_t)b->path);
}

static bool list_lines(struct draft *draft)
{
	size_t count = 0;

	vec_each(point, &draft->points.all) {
		struct line line = {.number = point->line, .path = point->path};

		if (!vec_push(&draft->lines, line))
			return false;
	}
	vec_sort(&draft->lines, by_file_and_number);

	struct line *lines = draft->lines.items;
	vec_each(line, &draft->lines)
		if (!count || by_file_and_number(&lines[count - 1], line) != 0)
			lines[count++] = *line;
	draft->lines.count = count;
	for (size_t i = 0; i < count; i++)
		lines[i].first = i && lines[i - 1].path == lines[i].path ? lines[i - 1].first
		                                                         : lines[i].number;
	for (size_t i = count; i--;)
		lines[i].last = i + 1 < count && lines[i + 1].path == lines[i].path
		                        ? lines[i + 1].last
		                        : lines[i].number;
	return true;
}

/* IL that comes before the first point counts for that point. */
static uint32_t line_of_il(const struct draft *draft, uint32_t il_offset)
{
	const struct sequence_point *points = draft->points.all.items;
	size_t low = 0, high = draft->points.all.count;

	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;

		if (points[middle].il_offset <= il_offset)
			low = middle;
		else
			high = middle;
	}

	struct line wanted = {.number = points[low].line, .path = points[low].path};
	const struct line *line = bsearch(&wanted, draft->lines.items, draft->lines.count,
	                                  sizeof(wanted), by_file_and_number);
	return (uint32_t)(line - draft->lines.items);
}

/* A run that begins where the one before does takes that run's place. */
static bool add_run(struct draft *draft, struct run run)
{
	if (draft->runs.count && draft->runs.items[draft->runs.count - 1].offset == run.offset)
		draft->runs.count--;
	return (draft->runs.count && draft->runs.items[draft->runs.count - 1].line == run.line) ||
	       vec_push(&draft->runs, run);
}

/*
 * Mono lists the instructions in the order of their addresses, except that the epilogue comes last
 * even when blocks that throw follow it. After all of them come stubs that any line may jump to.
 */
static bool list_runs(struct draft *draft, const MonoDebugMethodJitInfo *code)
{
	const struct mono_line_entry *entries = (const void *)code->line_numbers;
	uint32_t end = 0;
	bool ok = add_run(draft, (struct run){0, line_of_il(draft, 0)});

	for (uint32_t i = 0; ok && i < code->num_line_numbers; i++) {
		if (entries[i].native_offset < end)
			continue;
		end = entries[i].native_offset;
		ok = add_run(draft, (struct run){end, line_of_il(draft, entries[i].il_offset)});
	}

	size_t stubs = prologue_find_throw_stubs(code->code_start, end, code->code_size);
	return ok && (!stubs || add_run(draft, (struct run){(uint32_t)stubs, NO_LINE}));
}

/* NULL when memory runs out, or the tables have reached their limit. Hold the lock. */
static void *keep(const void *bytes, size_t size)
{
	void *copy = table_bytes < MAX_TABLE_BYTES ? arena_alloc(&tables, size, 1) : NULL;

	table_bytes += copy ? size : 0;
	return copy ? memcpy(copy, bytes, size) : NULL;
}

/* Hold the lock. */
static bool publish(struct line_table table)
{
	table.older = buckets[table.method % BUCKETS];

	const struct line_table *kept = keep(&table, sizeof(table));
	if (kept)
		buckets[table.method % BUCKETS] = kept;
	return kept;
}

static bool publish_draft(const struct draft *draft, uint32_t id, const void *code,
                          const char *name)
{
	pthread_mutex_lock(&lock);

	struct line_table table = {
		.method = id,
		.code = (uintptr_t)code,
		.name = keep(name, strlen(name) + 1),
		.lines = keep(draft->lines.items, draft->lines.count * sizeof(struct line)),
		.runs = keep(draft->runs.items, draft->runs.count * sizeof(struct run)),
		.run_count = draft->runs.count};
	bool ok = table.name && table.lines && table.runs && publish(table);
	pthread_mutex_unlock(&lock);
	return ok;
}

/* False when memory runs out. */
static bool add_table(MonoJitInfo *info, MonoDebugMethodInfo *symbols, uint32_t id,
                      const char *name)
{
	MonoDebugMethodJitInfo *code =
		mono_debug_find_method(mono_jit_info_get_method(info), mono_domain_get());
	bool is_same_code = code && code->code_start == mono_jit_info_get_code_start(info);
	struct draft draft = {0};
	bool ok = !is_same_code || symbols_list_points(symbols, &draft.points);

	if (ok && draft.points.all.count)
		ok = list_lines(&draft) && list_runs(&draft, code) &&
		     publish_draft(&draft, id, code->code_start, name);
	mono_debug_free_method_jit_info(code);
	free(draft.points.all.items);
	free(draft.lines.items);
	free(draft.runs.items);
	return ok;
}

/* An .mdb file lacks some generated methods, so a later method can still show that it exists. */
static void note_image(MonoImage *image, MonoDebugMethodInfo *symbols)
{
	enum image_state state = symbols ? IMAGE_WITH_LINES : IMAGE_WITHOUT_LINES;

	pthread_mutex_lock(&lock);

	bool is_news = map_get(&image_states, (uintptr_t)image) < state &&
	               map_set(&image_states, (uintptr_t)image, state);
	pthread_mutex_unlock(&lock);

	const char *path = is_news ? mono_image_get_filename(image) : NULL;
	if (!path || mono_image_is_dynamic(image) || class_library_has_file(path))
		return;

	const char *name = basename(path);
	caveats_set_symbols(&agent.ring->caveats, name, symbols);
	thread_annotate(&(struct annotation){
		.kind = ANNOTATION_SYMBOLS, .value = symbols ? 1 : 0, .text = name});
	if (symbols)
		symbols_put_checksums(symbols);
}

/* Wrappers and dynamic methods have no token. */
void lines_add(MonoJitInfo *info, uint32_t id, const char *name)
{
	MonoMethod *method = mono_jit_info_get_method(info);

	if (!agent.settings.lines || !mono_debug_enabled() || !mono_domain_get() ||
	    !mono_method_get_token(method))
		return;

	MonoDebugMethodInfo *symbols = symbols_find(method);
	note_image(mono_class_get_image(mono_method_get_class(method)), symbols);
	if (symbols && !add_table(info, symbols, id, name))
		caveats_add(&agent.ring->caveats, CAVEAT_NO_LINES, 1);
}

void lines_share(uint32_t shared_id, uintptr_t code, uint32_t id)
{
	const struct line_table *shared = agent.settings.lines ? find_table(shared_id, code) : NULL;

	if (!shared)
		return;

	struct line_table table = *shared;
	table.method = id;
	pthread_mutex_lock(&lock);
	publish(table);
	pthread_mutex_unlock(&lock);
}

static void on_image_unloading(PROFILER, MonoImage *image)
{
	if (!agent.live)
		return;
	pthread_mutex_lock(&lock);
	map_remove(&image_states, (uintptr_t)image);
	pthread_mutex_unlock(&lock);
}

/*
 * Mono aborts if its debugging support is started twice, and a host such as Godot starts it after
 * loading the profilers. So the agent waits until Mono creates the first domain.
 */
static void on_domain_loading(PROFILER, MonoDomain *domain)
{
	(void)domain;
	if (!agent.running && !mono_debug_enabled())
		mono_debug_init(MONO_DEBUG_FORMAT_MONO);
}

void lines_install(void)
{
	if (!agent.settings.lines)
		return;
	mono_profiler_set_domain_loading_callback(agent.handle, on_domain_loading);
	mono_profiler_set_image_unloading_callback(agent.handle, on_image_unloading);
}
