/* Parses the limits of --fail-above, and checks figures against them. */
#include "cli/thresholds.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/values.h"

#define MILLION 1000000
#define TEXT_BYTES 64

static const char *metric_at(const void *metrics, size_t index)
{
	return ((const struct metric *)metrics)[index].name;
}

struct choices limit_metric_names(const struct metric *metrics)
{
	return (struct choices){metric_at, metrics};
}

const struct option *thresholds_init(struct thresholds *thresholds, const struct metric *metrics)
{
	*thresholds = (struct thresholds){
		.metrics = metrics,
		.options = {
			{.name = "fail-above",
	                 .list = &thresholds->words,
	                 .choices = limit_metric_names(metrics)},
			{.name = "list-metrics", .flag = &thresholds->list, .needs_no_file = true},
		}};
	return thresholds->options;
}

static noreturn void list_metrics(struct cli *cli, const struct metric *metrics)
{
	static const char *const units[] = {
		[METRIC_COUNT] = "count", [METRIC_BYTES] = "size", [METRIC_NS] = "duration"};

	for (const struct metric *metric = metrics; metric->name; metric++) {
		char name[TEXT_BYTES];

		snprintf(name, sizeof(name), metric->part ? "%s[:%s]" : "%s", metric->name,
		         metric->part);
		printf("%-24s %-9s %s\n", name, units[metric->unit], metric->words);
	}
	cli_end_printing(cli);
}

static void parse_amount(struct cli *cli, const char *option, struct limit *limit, const char *text)
{
	/* Only a duration may begin with its point. */
	const char *unit = *text == '.' ? text : decimal_end(text), *wanted = NULL;

	if (strchr(text, ','))
		cli_misuse(cli, "--%s %s: write a point, not a comma, and %s", option, limit->text,
		           "repeat the option for more limits");
	if (strcmp(unit, "%") == 0) {
		if (limit->kind == LIMIT_PLAIN ||
		    !decimal_parse(text, MILLION / 100, &limit->amount))
			wanted = "a growth over the base, with its plus, such as +5%";
		limit->kind = LIMIT_SHARE_OF_BASE;
	} else if (limit->metric->unit == METRIC_BYTES) {
		if (*text == '.' || !size_parse(text, &limit->amount))
			wanted = "a size such as 4096, 512k or 1.5MiB";
	} else if (limit->metric->unit == METRIC_COUNT) {
		if (text[strspn(text, DIGITS)] || !decimal_parse(text, 1, &limit->amount))
			wanted = "a whole number";
	} else if (*text == '-') {
		wanted = "a duration that is not negative";
	} else {
		limit->amount = (uint64_t)cli_duration(cli, option, text);
	}
	if (wanted)
		cli_misuse(cli, "--%s %s: the limit must be %s", option, limit->text, wanted);
}

struct limit limit_parse(struct cli *cli, const char *option, const struct metric *metrics,
                         const char *text)
{
	struct limit limit = {.text = text};
	const char *equals = strrchr(text, '=');
	const char *colon = text + strcspn(text, ":=");

	limit.metric = &metrics[choices_pick(limit_metric_names(metrics), cli, option, "metric",
	                                     text, (size_t)(colon - text))];
	if (!equals || !equals[1] || (colon != equals && (*colon != ':' || colon + 1 == equals)))
		cli_misuse(cli, "--%s %s: write METRIC=LIMIT or METRIC:CLASS=LIMIT", option, text);
	if (colon != equals) {
		if (!limit.metric->part)
			cli_misuse(cli, "--%s %s: %s takes no class%s", option, text,
			           limit.metric->name,
			           limit.metric->words ? "; see --list-metrics" : "");
		limit.klass = strndup(colon + 1, (size_t)(equals - colon - 1));
		cli_check_memory(cli, limit.klass);
	}
	if (equals[1] == '+')
		limit.kind = LIMIT_OVER_BASE;
	parse_amount(cli, option, &limit, limit.kind == LIMIT_OVER_BASE ? equals + 2 : equals + 1);
	return limit;
}

void thresholds_read(struct thresholds *thresholds, struct cli *cli, const char *base_option)
{
	if (thresholds->list)
		list_metrics(cli, thresholds->metrics);
	vec_each(word, &thresholds->words) {
		struct limit limit = limit_parse(cli, "fail-above", thresholds->metrics, *word);

		cli_check_memory(cli, vec_push(&thresholds->limits, limit));
		if (limit.kind != LIMIT_PLAIN && base_option)
			cli_misuse(cli, "--fail-above %s: a limit with a plus needs a base; add %s",
			           limit.text, base_option);
	}
}

/* Formats exactly, so that a figure just past its limit does not look equal to the limit. */
static const char *format_value(enum metric_unit unit, uint64_t value, char text[TEXT_BYTES])
{
	if (unit == METRIC_NS)
		snprintf(text, TEXT_BYTES, "%" PRIu64 ".%06" PRIu64 " ms", value / MILLION,
		         value % MILLION);
	else
		snprintf(text, TEXT_BYTES, "%" PRIu64 "%s", value,
		         unit == METRIC_BYTES ? " bytes" : "");
	return text;
}

/* Returns the highest value that passes. */
static uint64_t ceiling(const struct limit *limit, uint64_t base)
{
	uint64_t more = limit->amount, whole, rest, most;

	if (limit->kind == LIMIT_SHARE_OF_BASE &&
	    (__builtin_mul_overflow(base / MILLION, limit->amount, &whole) ||
	     __builtin_mul_overflow(base % MILLION, limit->amount, &rest) ||
	     __builtin_add_overflow(whole, rest / MILLION, &more)))
		return UINT64_MAX;
	return __builtin_add_overflow(base, more, &most) ? UINT64_MAX : most;
}

static enum status print_result(struct cli *cli, const struct limit *limit, uint64_t value,
                                uint64_t base, const char *remark)
{
	enum metric_unit unit = limit->metric->unit;
	char texts[3][TEXT_BYTES];
	uint64_t most = ceiling(limit, base);
	bool over = value > most, plain = limit->kind == LIMIT_PLAIN;

	(over ? cli_error : cli_note)(
		cli, "%s %s: %s is %s the limit of %s%s%s%s%s", over ? "FAIL" : "ok", limit->text,
		format_value(unit, value, texts[0]), over ? "above" : "within",
		format_value(unit, most, texts[1]), plain ? "" : "; the base has ",
		plain ? "" : format_value(unit, base, texts[2]), *remark ? "; " : "", remark);
	return over ? STATUS_OVER_LIMIT : STATUS_DONE;
}

static enum status check_limit(struct cli *cli, const struct limit *limit,
                               thresholds_measure *measure, void *context)
{
	enum status status = STATUS_FAILED;
	uint64_t value = 0, base = 0;
	struct out why = {0}, base_why = {0};

	if (!measure(context, limit, false, &value, &why))
		cli_error(cli, "UNKNOWN %s: %s", limit->text, out_string(&why));
	else if (limit->kind != LIMIT_PLAIN && !measure(context, limit, true, &base, &base_why))
		cli_error(cli, "UNKNOWN %s: in the base, %s", limit->text, out_string(&base_why));
	else
		status = print_result(cli, limit, value, base, out_string(&why));
	out_free(&why);
	out_free(&base_why);
	return status;
}

void thresholds_check(const struct thresholds *thresholds, struct cli *cli,
                      thresholds_measure *measure, void *context)
{
	vec_each(limit, &thresholds->limits) {
		enum status status = check_limit(cli, limit, measure, context);

		if (status != STATUS_DONE && cli->status != STATUS_FAILED)
			cli->status = status;
	}
}

void thresholds_free(struct thresholds *thresholds)
{
	vec_each(limit, &thresholds->limits)
		free(limit->klass);
	free(thresholds->limits.items);
	free(thresholds->words.items);
}
