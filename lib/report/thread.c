/* The thread section: each thread instance that lived in the selected part of the trace. */
#include <stdlib.h>

#include "report/section.h"

struct life {
	struct thread thread;
	uint64_t start_ns, end_ns; /* 0 and UINT64_MAX if unknown */
	uint64_t seen_ns;
	size_t order;
	json_t *other_names;
};

struct lifetimes {
	struct intern keys; /* numbers the thread instances of this process */
	VEC(struct life) all;
	json_t *threads;
};

/* NULL when memory runs out. */
static struct life *life_at(struct lifetimes *lifetimes, uint64_t id, struct report *report,
                            uint64_t time_ns)
{
	struct thread thread = threads_at(&report->process->threads, id, time_ns);
	struct life life = {thread, 0, thread.last_ns, time_ns, lifetimes->all.count, NULL};
	uint64_t key[2] = {id, thread.ordinal};
	int64_t number = intern_number(&lifetimes->keys, key, sizeof(key));

	if (!report_check(report, number >= 0 && ((size_t)number < lifetimes->all.count ||
	                                          vec_push(&lifetimes->all, life))))
		return NULL;
	return &lifetimes->all.items[number];
}

static void take(void *state, struct report *report, const struct mlpd_event *e)
{
	/* A buffer can follow its thread's end, so count it only for ids with no thread events. */
	if (!e->thread ||
	    (e->kind == MLPD_BUFFER && time_map_of(&report->process->threads.steps, e->thread)))
		return;

	struct life *life = life_at(state, e->thread, report, e->time_ns);
	if (!life)
		return;
	life->seen_ns = e->time_ns < life->seen_ns ? e->time_ns : life->seen_ns;
	if (e->kind == MLPD_THREAD_START)
		life->start_ns = e->time_ns;
	if (e->kind == MLPD_THREAD_END)
		life->end_ns = e->time_ns;
	if (e->kind == MLPD_THREAD_NAME && life->thread.name && *e->thread_name.name &&
	    strcmp(e->thread_name.name, life->thread.name) != 0)
		doc_text(&report->doc, doc_kept_list(&life->other_names), NULL,
		         e->thread_name.name);
}

static int by_age(const void *left, const void *right)
{
	const struct life *a = left, *b = right;

	return a->seen_ns != b->seen_ns ? COMPARE(a->seen_ns, b->seen_ns)
	                                : COMPARE(a->order, b->order);
}

static bool is_selected(struct report *report, const struct life *life)
{
	uint64_t start_ns = life->start_ns ? life->start_ns : life->thread.first_ns;

	return start_ns < report->selected.to_ns && life->end_ns >= report->selected.from_ns &&
	       filter_state_keeps_thread(&report->selected, life->thread.id, life->seen_ns);
}

static void clear(struct lifetimes *lifetimes)
{
	vec_each(life, &lifetimes->all)
		json_decref(life->other_names);
	free(lifetimes->all.items);
	intern_free(&lifetimes->keys);
	*lifetimes = (struct lifetimes){.threads = lifetimes->threads};
}

static void end(void *state, struct report *report)
{
	struct lifetimes *lifetimes = state;
	struct doc *doc = &report->doc;

	vec_sort(&lifetimes->all, by_age);
	vec_each(life, &lifetimes->all) {
		if (!is_selected(report, life))
			continue;

		json_t *thread = doc_object(doc, doc_kept_list(&lifetimes->threads), NULL);
		doc_address(doc, thread, "id", life->thread.id);
		doc_text(doc, thread, "name", life->thread.name);
		if (life->other_names)
			doc_share(doc, thread, "earlier_names", &life->other_names);
	}
	clear(lifetimes);
}

static void describe(void *state, struct report *report, json_t *figures)
{
	doc_share(&report->doc, figures, "threads", &((struct lifetimes *)state)->threads);
}

static void print(const json_t *figures, const struct report_options *options, struct out *out)
{
	(void)options;
	out_text(out, "\nThread summary\n");
	doc_each(thread, figures, "threads")
		out_format(out, "\tThread: %s, name: \"%s\"\n", text_at(thread, "id"),
		           text_at(thread, "name"));
}

static void release(void *state)
{
	clear(state);
	json_decref(((struct lifetimes *)state)->threads);
}

const struct section section_thread = {
	"thread",
	.size = sizeof(struct lifetimes),
	.kinds = KIND_BIT(MLPD_BUFFER) | KIND_RANGE(MLPD_THREAD_START, MLPD_THREAD_NAME),
	.take = take,
	.end = end,
	.describe = describe,
	.print = print,
	.free = release,
};
