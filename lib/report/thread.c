/* The thread section: each thread instance that lived in the selected part of the trace. */
#include <stdlib.h>

#include "report/section.h"

struct lifetime {
	struct thread thread;
	uint64_t start_ns, end_ns; /* 0 and UINT64_MAX if unknown */
	uint64_t seen_ns;
	size_t order;
	json_t *other_names;
};

struct lifetimes {
	struct intern keys; /* numbers the thread instances of this process */
	VEC(struct lifetime) all;
};

/* NULL when memory runs out. */
static struct lifetime *lifetime_at(struct lifetimes *lifetimes, uint64_t id, struct report *report,
                                    uint64_t time_ns)
{
	struct thread thread = threads_at(&report->process->threads, id, time_ns);
	struct lifetime lifetime = {.thread = thread,
	                            .end_ns = thread.last_ns,
	                            .seen_ns = time_ns,
	                            .order = lifetimes->all.count};
	uint64_t key[2] = {id, thread.ordinal};
	int64_t number = intern_number(&lifetimes->keys, key, sizeof(key));

	if (!report_check(report, number >= 0 && ((size_t)number < lifetimes->all.count ||
	                                          vec_push(&lifetimes->all, lifetime))))
		return NULL;
	return &lifetimes->all.items[number];
}

static void on_event(void *state, struct report *report, const struct mlpd_event *e)
{
	/* A buffer can follow its thread's end, so count it only for ids with no thread events. */
	if (!e->thread ||
	    (e->kind == MLPD_BUFFER && time_map_of(&report->process->threads.steps, e->thread)))
		return;

	struct lifetime *lifetime = lifetime_at(state, e->thread, report, e->time_ns);
	if (!lifetime)
		return;
	lifetime->seen_ns = MIN(lifetime->seen_ns, e->time_ns);
	if (e->kind == MLPD_THREAD_START)
		lifetime->start_ns = e->time_ns;
	if (e->kind == MLPD_THREAD_END)
		lifetime->end_ns = e->time_ns;
	if (e->kind == MLPD_THREAD_NAME && lifetime->thread.name && *e->thread_name.name &&
	    strcmp(e->thread_name.name, lifetime->thread.name) != 0) {
		if (!lifetime->other_names)
			lifetime->other_names = json_array();
		doc_text(lifetime->other_names, NULL, e->thread_name.name);
	}
}

static int by_age(const void *left, const void *right)
{
	const struct lifetime *a = left, *b = right;

	return a->seen_ns != b->seen_ns ? COMPARE(a->seen_ns, b->seen_ns)
	                                : COMPARE(a->order, b->order);
}

static bool is_selected(struct report *report, const struct lifetime *lifetime)
{
	uint64_t start_ns = lifetime->start_ns ? lifetime->start_ns : lifetime->thread.first_ns;

	return start_ns < report->selected.to_ns && lifetime->end_ns >= report->selected.from_ns &&
	       filter_state_keeps_thread(&report->selected, lifetime->thread.id, lifetime->seen_ns);
}

static void release(void *state)
{
	struct lifetimes *lifetimes = state;

	vec_each(lifetime, &lifetimes->all)
		json_decref(lifetime->other_names);
	free(lifetimes->all.items);
	intern_free(&lifetimes->keys);
	*lifetimes = (struct lifetimes){0};
}

static void end(void *state, struct report *report)
{
	struct lifetimes *lifetimes = state;

	vec_sort(&lifetimes->all, by_age);
	vec_each(lifetime, &lifetimes->all) {
		if (!is_selected(report, lifetime))
			continue;

		json_t *thread = doc_object(report_list(report, &section_thread, "threads"), NULL);
		doc_address(thread, "id", lifetime->thread.id);
		doc_text(thread, "name", lifetime->thread.name);
		if (lifetime->other_names)
			doc_put(thread, "earlier_names", json_incref(lifetime->other_names));
	}
	release(lifetimes);
}

static void print(const json_t *figures, const struct report_options *options, struct out *out)
{
	(void)options;
	out_text(out, "\nThread summary\n");
	doc_each(thread, figures, "threads")
		doc_print(out, thread, "\tThread: %(id)s, name: \"%(name)s\"\n");
}

const struct section section_thread = {
	.name = "thread",
	.size = sizeof(struct lifetimes),
	.kinds = KIND_BIT(MLPD_BUFFER) | KIND_RANGE(MLPD_THREAD_START, MLPD_THREAD_NAME),
	.on_event = on_event,
	.end = end,
	.lists = {"threads"},
	.print = print,
	.free = release,
};
