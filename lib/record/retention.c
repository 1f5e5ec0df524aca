/* Parses the options of a long recording, and checks that they go together. */
#include "record/retention.h"

#include "cli/values.h"

static const struct metric metrics[] = {
	[TRIGGER_PAUSE] = {.name = "gc-pause-max", .unit = METRIC_NS},
	[TRIGGER_LATENCY] = {.name = "latency-max", .unit = METRIC_NS, .part = "SPAN"},
	{0},
};

struct choices retention_trigger_names(void)
{
	return limit_metric_names(metrics);
}

enum trigger_metric retention_trigger_metric(const struct limit *trigger)
{
	return (enum trigger_metric)(trigger->metric - metrics);
}

/* A size has a unit. A lone m means minutes, and a lone M could mean either. */
static struct extent read_extent(struct cli *cli, const char *option, const char *text)
{
	struct extent extent = {0};

	if (!text)
		return extent;

	const char *unit = decimal_end(text) + strspn(decimal_end(text), " ");
	if (strcmp(unit, "M") == 0)
		cli_misuse(cli, "--%s %s: write m for minutes, or MiB for a size", option, text);
	if (!strpbrk(unit, "bBkKgG"))
		extent.ns = cli_period(cli, option, text);
	else if (!size_parse(text, &extent.bytes) || !extent.bytes)
		cli_misuse(cli, "--%s %s: not a size such as 512KiB, 100MiB or 2GiB", option, text);
	return extent;
}

static void read_triggers(struct retention *retention, struct cli *cli, const struct strvec *words)
{
	vec_each(word, words) {
		struct limit trigger = limit_parse(cli, "trigger", metrics, *word);

		if (trigger.kind != LIMIT_PLAIN)
			cli_misuse(cli, "--trigger %s: the limit must be a duration such as 50ms",
			           *word);
		cli_check_memory(cli, vec_push(&retention->triggers, trigger));
	}
}

void retention_read(struct retention *retention, struct cli *cli, struct retention_request *request)
{
	*retention = (struct retention){
		.rotate = read_extent(cli, "rotate", request->rotate),
		.keep = read_extent(cli, "keep", request->keep),
		.last_ns = request->last ? cli_period(cli, "last", request->last) : 0};
	read_triggers(retention, cli, &request->triggers);
	if (request->rotate && request->last)
		cli_misuse(cli, "--rotate writes all events and --last only the latest: give one");
	if (request->keep && !retention_option(retention))
		cli_misuse(cli, "--keep removes old files, so it needs --rotate or --last");
	if (request->triggers.count && !request->last)
		cli_misuse(cli, "--trigger needs --last, which says how much to write");
	free(request->triggers.items);
}

void retention_free(struct retention *retention)
{
	vec_each(trigger, &retention->triggers)
		free(trigger->klass);
	free(retention->triggers.items);
}
