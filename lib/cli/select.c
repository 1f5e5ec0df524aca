/* Turns the selection options into a struct selection. */
#include "cli/select.h"

#include <stdlib.h>

#include "cli/calendar.h"
#include "cli/values.h"
#include "trace/kind_set.h"

static const char *group_at(const void *table, size_t index)
{
	(void)table;
	return kind_set_group_name(index);
}

const struct option *select_init(struct select *s)
{
	*s = (struct select){
		.options = {
			{.name = "thread", .list = &s->threads},
			{.name = "not-thread", .list = &s->not_threads},
			{.name = "stack", .list = &s->stacks},
			{.name = "not-stack", .list = &s->not_stacks},
			{.name = "type", .list = &s->types, .choices = {group_at, NULL}},
			{.name = "not-type", .list = &s->not_types, .choices = {group_at, NULL}},
			{.name = "class", .list = &s->classes},
			{.name = "span", .list = &s->spans},
			{.name = "not-span", .list = &s->not_spans},
			{.name = "slower-than", .text = &s->slower},
			{.name = "faster-than", .text = &s->faster},
			{.name = "began-at", .text = &s->began},
			{.name = "from", .text = &s->from},
			{.name = "to", .text = &s->to},
			{.name = "time", .text = &s->time},
			{.name = "last", .text = &s->last},
		}};
	return s->options;
}

static void add_patterns(struct cli *cli, struct strvec *words, enum target target,
                         enum match_result match)
{
	vec_each(word, words) {
		struct pattern pattern = {.text = *word, .target = target, .match = match};

		cli_check_memory(cli, vec_push(&cli->selection.patterns, pattern));
	}
	free(words->items);
}

static void add_type(struct cli *cli, const char *name, void *types)
{
	uint64_t found = kind_set_find(name);
	struct out groups = {0};

	if (!found) {
		kind_set_list_groups(KINDS_ALL, &groups);
		cli_misuse(
			cli,
			"unknown type '%s'; give the type of an event, as mlpd-cat prints it, or one of %s",
			name, out_string(&groups));
	}
	*(uint64_t *)types |= found;
}

/* Parses FROM-TO; either may be left out. A leading dash is a sign only if another follows. */
static void parse_range(struct cli *cli, const char *range, struct window_edges *window)
{
	char *from = strdup(range);

	cli_check_memory(cli, from);

	char *dash = strchr(from + 1, '-');
	if (!dash && *from != '-')
		cli_misuse(cli, "--time %s: write FROM-TO, as in 2-3.5", range);
	if (!dash)
		dash = from;
	*dash = '\0';
	if (*from)
		window->from = (struct edge){EDGE_SINCE_ZERO, cli_duration(cli, "time", from)};
	if (dash[1])
		window->to = (struct edge){EDGE_SINCE_ZERO, cli_duration(cli, "time", dash + 1)};
	free(from);
}

/* Two times of day can be in either order, since the window may go past midnight. */
static struct window_edges parse_window(struct cli *cli, const struct select *s)
{
	struct window_edges window = {0};

	if (s->time && (s->from || s->to))
		cli_misuse(cli, "give either --time or --from and --to");
	if (s->last && (s->time || s->from || s->to))
		cli_misuse(cli, "--last is a window of its own; leave out --from, --to and --time");
	if (s->time)
		parse_range(cli, s->time, &window);
	if (s->from)
		window.from = calendar_read_edge(cli, "from", s->from);
	if (s->to)
		window.to = calendar_read_edge(cli, "to", s->to);
	if (s->last)
		window.from = (struct edge){EDGE_BEFORE_END,
		                            (int64_t)cli_length_of_time(cli, "last", s->last)};
	if (window.from.kind == window.to.kind && window.from.ns >= window.to.ns &&
	    (window.to.kind == EDGE_SINCE_ZERO || window.to.kind == EDGE_DATE))
		cli_misuse(cli, "the window must end after it starts");
	return window;
}

static struct span_times parse_span_times(struct cli *cli, const struct select *s)
{
	struct span_times times = {
		.has_slower = s->slower, .has_faster = s->faster, .has_start = s->began};

	if (s->slower)
		times.slower_ns = cli_length_of_time(cli, "slower-than", s->slower);
	if (s->faster)
		times.faster_ns = cli_length_of_time(cli, "faster-than", s->faster);
	if (s->began)
		times.start_ns = cli_duration(cli, "began-at", s->began);
	if (s->slower && s->faster && times.slower_ns >= times.faster_ns)
		cli_misuse(cli, "no span can be slower than %s and faster than %s", s->slower,
		           s->faster);
	return times;
}

void select_finish(struct cli *cli, struct select *s)
{
	struct selection *selection = &cli->selection;

	*selection = (struct selection){.window = parse_window(cli, s)};
	options_each_item(cli, &s->types, add_type, &selection->types);
	options_each_item(cli, &s->not_types, add_type, &selection->not_types);
	free(s->types.items);
	free(s->not_types.items);
	add_patterns(cli, &s->threads, TARGET_THREAD, INCLUDED);
	add_patterns(cli, &s->not_threads, TARGET_THREAD, EXCLUDED);
	add_patterns(cli, &s->stacks, TARGET_METHOD, INCLUDED);
	add_patterns(cli, &s->not_stacks, TARGET_METHOD, EXCLUDED);
	add_patterns(cli, &s->classes, TARGET_CLASS, INCLUDED);
	add_patterns(cli, &s->spans, TARGET_SPAN, INCLUDED);
	add_patterns(cli, &s->not_spans, TARGET_SPAN, EXCLUDED);
	selection->span_times = parse_span_times(cli, s);
}
