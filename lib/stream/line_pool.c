/* Splits the input window into tasks of whole lines, and hands their events out in order. */
#include "stream/line_pool.h"

#include "base/compiler.h"
#include "base/pool.h"

/* A task ends with the first LF between these two lengths. */
#define MIN_TASK_BYTES ((size_t)2 << 10)
#define MAX_TASK_BYTES ((size_t)READ_BYTES)

#define TASKS_PER_JOB 8

struct parsed_line {
	struct mlpd_event event;
	size_t length; /* with the line's end */
	bool used_defaults;
	struct line_defaults defaults; /* a guess, since a task does not know the tasks before it */
};

struct line_task {
	struct pool_task task;
	const char *at, *end; /* the lines that are not parsed */
	struct parser parser;
	VEC(struct parsed_line) lines;
};

struct line_pool {
	struct pool pool;
	uint64_t split_end; /* the offset in the stream up to which tasks were sought */
	const struct line_task *current; /* the task whose lines are being handed out, or NULL */
	size_t handed_out;               /* of its lines */
	size_t submitted, task_count;
	struct line_task tasks[]; /* a ring */
};

/* Returns false for a line that is left to the pool's caller. */
static bool parse_plain_line(struct parser *parser, const char *text, struct parsed_line *line)
{
	uint64_t features = parser->dialect.features;
	size_t length = line->length - 1;

	if (length && text[length - 1] == '\r')
		length--;
	if (!length)
		return true;
	line->defaults = parser->defaults;
	/* To jansson a CR is white space, but it ends a line. */
	if (memchr(text, '\r', length) || parse_line(parser, text, length, &line->event, NULL) < 0)
		return false;
	line->used_defaults = parser->used_defaults;
	return line->event.kind != MLPD_HEADER && parser->dialect.features == features;
}

static void parse_task(struct pool_task *base)
{
	struct line_task *task = (struct line_task *)base;

	while (task->at < task->end) {
		const char *newline = memchr(task->at, '\n', (size_t)(task->end - task->at));
		struct parsed_line line = {.length = (size_t)(newline + 1 - task->at)};

		if (!parse_plain_line(&task->parser, task->at, &line) ||
		    !vec_push(&task->lines, line))
			return;
		task->at += line.length;
	}
}

static void submit(struct line_pool *pool, const struct parser *parser, const char *text,
                   size_t length)
{
	struct line_task *task = &pool->tasks[pool->submitted++ % pool->task_count];
	struct arena arena = task->parser.arena;

	arena_reset(&arena);
	task->parser = *parser;
	task->parser.arena = arena;
	task->at = text;
	task->end = text + length;
	task->lines.count = 0;
	task->task.work = parse_task;
	pool_submit(&pool->pool, &task->task);
}

static void submit_more(struct line_pool *pool, const struct parser *parser,
                        const struct input_window *input)
{
	/* No line goes to a second task, which bounds the work that is lost with dropped tasks. */
	if (!pool->pool.count && input->offset < pool->split_end)
		return;
	if (!pool->pool.count)
		pool->split_end = input->offset;
	while (pool->pool.count < pool->task_count) {
		size_t start = (size_t)(pool->split_end - input->offset);
		size_t length = MIN(input_window_available(input) - start, MAX_TASK_BYTES);
		size_t least = MIN(length, MIN_TASK_BYTES);
		const char *text = (const char *)input_window_bytes(input) + start;
		const char *newline = memchr(text + least, '\n', length - least);

		if (!newline) {
			pool->split_end += pool->pool.count ? 0 : length;
			return;
		}
		length = (size_t)(newline + 1 - text);
		submit(pool, parser, text, length);
		pool->split_end += length;
	}
}

/* Afterwards no thread reads the window. */
static void drop_tasks(struct line_pool *pool)
{
	while (pool_collect(&pool->pool))
		continue;
	pool->current = NULL;
}

/* NULL if the window's first line is in no task, or if its task has stopped there. */
static const struct parsed_line *next_line(struct line_pool *pool, const struct parser *parser,
                                           const struct input_window *input)
{
	while (!pool->current || pool->handed_out == pool->current->lines.count) {
		if (pool->current && pool->current->at != pool->current->end)
			return NULL;
		submit_more(pool, parser, input);
		pool->current = (const struct line_task *)pool_collect(&pool->pool);
		pool->handed_out = 0;
		if (!pool->current)
			return NULL;
	}
	return &pool->current->lines.items[pool->handed_out++];
}

/* Copies the line's event, or parses the line again if its task has guessed the wrong defaults. */
static bool take_event(const struct parsed_line *line, struct parser *parser, const char *text,
                       struct mlpd_event *event)
{
	if (line->used_defaults && (line->defaults.time_ns != parser->defaults.time_ns ||
	                            line->defaults.thread != parser->defaults.thread)) {
		arena_reset(&parser->arena);
		return parse_line(parser, text, line->length, event, NULL) == 0;
	}
	*event = line->event;
	if (event->kind)
		parser_follow(parser, event);
	return true;
}

struct line_pool *line_pool_create(const struct input_window *input)
{
	unsigned jobs = 1 + input_window_spare_threads(input);
	size_t task_count = (size_t)jobs * TASKS_PER_JOB;

	if (jobs == 1 || input_window_available(input) <= MIN_TASK_BYTES)
		return NULL;

	struct line_pool *pool = calloc(1, sizeof(*pool) + task_count * sizeof(*pool->tasks));
	if (pool) {
		pool_init(&pool->pool, jobs);
		pool->task_count = task_count;
	}
	return pool;
}

bool line_pool_next(struct line_pool *pool, struct parser *parser, struct input_window *input,
                    struct mlpd_event *event)
{
	const struct parsed_line *line = next_line(pool, parser, input);

	if (!line || !take_event(line, parser, (const char *)input_window_bytes(input), event)) {
		drop_tasks(pool);
		return false;
	}
	input_window_skip(input, line->length);
	return true;
}

void line_pool_free(struct line_pool *pool)
{
	if (!pool)
		return;
	pool_free(&pool->pool);
	for (size_t i = 0; i < pool->task_count; i++) {
		arena_free(&pool->tasks[i].parser.arena);
		free(pool->tasks[i].lines.items);
	}
	free(pool);
}
