/*
 * Writes pprof's profile.proto. Each node with a weight is a sample, and each label is a function
 * with one location; pprof merges the functions that differ only in their line. The samples come
 * first, and the tables that they refer to follow.
 */
#include "formats/pprof.h"

#include <stdlib.h>

#include "base/error.h"
#include "formats/protobuf.h"
#include "profile/view.h"
#include "runtime/method_name.h"

/* The field numbers of profile.proto. */
enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE = 2,
	PROFILE_MAPPING = 3,
	PROFILE_LOCATION = 4,
	PROFILE_FUNCTION = 5,
	PROFILE_STRING_TABLE = 6,
	PROFILE_TIME_NANOS = 9,
	PROFILE_DURATION_NANOS = 10,
	PROFILE_PERIOD_TYPE = 11,
	PROFILE_PERIOD = 12,
	PROFILE_COMMENT = 13,
	PROFILE_DEFAULT_SAMPLE_TYPE = 14,
	VALUE_TYPE_TYPE = 1,
	VALUE_TYPE_UNIT = 2,
	SAMPLE_LOCATION_ID = 1,
	SAMPLE_VALUE = 2,
	SAMPLE_LABEL = 3,
	TAG_KEY = 1, /* of a Label message, which pprof's options call a tag */
	TAG_STR = 2,
	MAPPING_ID = 1,
	MAPPING_FILENAME = 5,
	MAPPING_HAS_FUNCTIONS = 7,
	MAPPING_HAS_FILENAMES = 8,
	MAPPING_HAS_LINE_NUMBERS = 9,
	LOCATION_ID = 1,
	LOCATION_MAPPING_ID = 2,
	LOCATION_LINE = 4,
	LINE_FUNCTION_ID = 1,
	LINE_LINE = 2,
	FUNCTION_ID = 1,
	FUNCTION_NAME = 2,
	FUNCTION_FILENAME = 4,
	FUNCTION_START_LINE = 5
};

/* pprof's -hide also matches mapping names, so a mapping for classes lets users hide them all. */
enum mapping {
	MAPPING_CODE = 1,
	MAPPING_CLASSES
};

struct value_type {
	const char *type, *unit;
};

/* pprof merges only profiles that agree in all three types, so the weight alone decides them. */
struct schema {
	struct value_type count, amount, period;
};

static const struct schema schemas[MEASURE_NONE] = {
	/* No "cpu" amount: see struct sampling for why hits times the period can be wrong. */
	[MEASURE_SAMPLES] = {{"samples", "count"}, {0}, {"cpu", "nanoseconds"}},
	[MEASURE_CALLS] = {{"calls", "count"}, {"wall", "nanoseconds"}, {"calls", "count"}},
	[MEASURE_ALLOCS] = {{"alloc_objects", "count"},
                            {"alloc_space", "bytes"},
                            {"space", "bytes"}},
	[MEASURE_THROWS] = {{"exceptions", "count"}, {0}, {"exceptions", "count"}},
	[MEASURE_LOCKS] = {{"contentions", "count"},
                           {"delay", "nanoseconds"},
                           {"contentions", "count"}},
	[MEASURE_LIVE] = {{"inuse_objects", "count"}, {"inuse_space", "bytes"}, {"space", "bytes"}},
	[MEASURE_NATIVE] = {{"native_objects", "count"},
                            {"native_space", "bytes"},
                            {"space", "bytes"}},
	[MEASURE_LEAKED] = {{"leaked_objects", "count"},
                            {"leaked_space", "bytes"},
                            {"space", "bytes"}},
	[MEASURE_PEAK] = {{"peak_objects", "count"}, {"peak_space", "bytes"}, {"space", "bytes"}},
	[MEASURE_TEMPORARY] = {{"temporary_objects", "count"},
                               {"temporary_space", "bytes"},
                               {"space", "bytes"}},
};

static const struct schema cpu_time = {
	{"samples", "count"}, {"cpu", "nanoseconds"}, {"cpu", "nanoseconds"}};
static const struct schema wall_time = {
	{"samples", "count"}, {"wall", "nanoseconds"}, {"wall", "nanoseconds"}};
static const struct schema wait_time = {
	{"samples", "count"}, {"wait", "nanoseconds"}, {"wall", "nanoseconds"}};

struct pprof {
	const struct profile *profile;
	const struct schema *schema;
	struct out *out;
	struct out message, inner; /* the field of the profile being built, and a field inside it */
	struct intern strings;
	uint32_t *ids;           /* by label: the id of its function and location; 0 while unused */
	VEC(uint32_t) functions; /* their labels, in order of id */
	bool out_of_memory;
};

/* The format's numbers are signed. */
static uint64_t clamped(uint64_t value)
{
	return value < INT64_MAX ? value : INT64_MAX;
}

static void put_string(struct pprof *p, struct out *out, unsigned field, const char *text)
{
	int64_t index = intern_number(&p->strings, text, strlen(text));

	p->out_of_memory |= index < 0;
	protobuf_number(out, field, (uint64_t)index);
}

static void put_value_type(struct pprof *p, unsigned field, const struct value_type *value)
{
	put_string(p, &p->message, VALUE_TYPE_TYPE, value->type);
	put_string(p, &p->message, VALUE_TYPE_UNIT, value->unit);
	protobuf_nest(p->out, field, &p->message);
}

static uint64_t period_of(const struct profile *profile)
{
	const struct profile_runs *runs = &profile->runs;

	if (profile->weight->measure == MEASURE_SAMPLES)
		return profile->weight->of_waits ? runs->sampling.wait_period_ns
		                                 : runs->sampling.period_ns;
	return runs->estimated ? runs->sampling.alloc_mean : 1;
}

static void put_summary(struct pprof *p)
{
	const struct profile_runs *runs = &p->profile->runs;
	const struct weight *weight = p->profile->weight;
	const struct schema *schema = p->schema;

	put_value_type(p, PROFILE_SAMPLE_TYPE, &schema->count);
	if (schema->amount.type) {
		put_value_type(p, PROFILE_SAMPLE_TYPE, &schema->amount);
		put_string(p, p->out, PROFILE_DEFAULT_SAMPLE_TYPE,
		           weight->counts ? schema->count.type : schema->amount.type);
	}
	put_value_type(p, PROFILE_PERIOD_TYPE, &schema->period);
	protobuf_number(p->out, PROFILE_PERIOD, clamped(period_of(p->profile)));
	protobuf_number(p->out, PROFILE_TIME_NANOS, clamped(runs->start_unix_ns));
	protobuf_number(p->out, PROFILE_DURATION_NANOS, clamped(runs->duration_ns));
}

/* Comments hold no figures, so that a merge of many profiles shows each comment once. */
static void put_comments(struct pprof *p, bool damaged)
{
	const struct profile *profile = p->profile;
	const struct {
		bool applies;
		const char *text;
	} comments[] = {
		{damaged, "The trace was cut short or damaged; this is what could be read."},
		{profile->weight->measure == MEASURE_SAMPLES && profile->runs.sampling.wall,
	         "Sampled on the wall clock."},
		{profile->runs.estimated, "Allocations were sampled: the figures are estimates."},
		{profile->remarks.idle_samples > 0, "The samples of idle threads are left out."},
		{profile->remarks.mixed_threads,
	         "The calls have no thread: stacks are sound only while one thread runs."},
	};

	for (size_t i = 0; i < COUNT_OF(comments); i++)
		if (comments[i].applies)
			put_string(p, p->out, PROFILE_COMMENT, comments[i].text);
}

static uint32_t id_of(struct pprof *p, uint64_t label)
{
	if (unlikely(!p->ids[label])) {
		p->out_of_memory |= !vec_push(&p->functions, (uint32_t)label);
		p->ids[label] = (uint32_t)p->functions.count;
	}
	return p->ids[label];
}

static void put_tag(struct pprof *p, const char *key, const char *text)
{
	put_string(p, &p->inner, TAG_KEY, key);
	put_string(p, &p->inner, TAG_STR, text);
	protobuf_nest(&p->message, SAMPLE_LABEL, &p->inner);
}

static const struct node *parent_of(const struct profile *profile, const struct node *node)
{
	return &profile->tree.nodes.items[node->parent];
}

/* Spans and the state of a thread are labels, and not frames. */
static void put_heading(struct pprof *p, const struct frame *frame)
{
	if (frame->tag)
		put_tag(p, "span", frame->name);
	else if (strcmp(frame->name, METHOD_BLOCKED_NAME) == 0)
		put_tag(p, "state", "blocked");
	else if (strcmp(frame->name, METHOD_READY_NAME) == 0)
		put_tag(p, "state", "ready");
}

static void put_sample(struct pprof *p, const struct node *leaf)
{
	const struct profile *profile = p->profile;
	const struct node *node = leaf;

	for (; node->parent != CALLTREE_ROOT &&
	       !labels_frame(&profile->labels, node->frame)->is_heading;
	     node = parent_of(profile, node))
		protobuf_varint(&p->inner, id_of(p, node->frame));
	protobuf_nest(&p->message, SAMPLE_LOCATION_ID, &p->inner);

	protobuf_varint(&p->inner, clamped(leaf->count));
	if (p->schema->amount.type)
		protobuf_varint(&p->inner, clamped(leaf->amount));
	protobuf_nest(&p->message, SAMPLE_VALUE, &p->inner);

	/* The outermost node is the thread. */
	for (; node->parent != CALLTREE_ROOT; node = parent_of(profile, node))
		put_heading(p, labels_frame(&profile->labels, node->frame));
	put_tag(p, "thread", labels_frame(&profile->labels, node->frame)->name);
	if (measures[profile->weight->measure].has_classes)
		put_tag(p, "class", labels_text(&profile->labels, leaf->frame));
	protobuf_nest(p->out, PROFILE_SAMPLE, &p->message);
}

/* Without `has_functions`, pprof would look for a binary to take names from. */
static void put_mapping(struct pprof *p, enum mapping id, const char *name)
{
	protobuf_number(&p->message, MAPPING_ID, id);
	put_string(p, &p->message, MAPPING_FILENAME, name);
	protobuf_number(&p->message, MAPPING_HAS_FUNCTIONS, true);
	if (id == MAPPING_CODE && p->profile->remarks.has_lines) {
		protobuf_number(&p->message, MAPPING_HAS_FILENAMES, true);
		protobuf_number(&p->message, MAPPING_HAS_LINE_NUMBERS, true);
	}
	protobuf_nest(p->out, PROFILE_MAPPING, &p->message);
}

static void put_function(struct pprof *p, uint32_t label)
{
	const struct frame *frame = labels_frame(&p->profile->labels, label);
	uint32_t id = p->ids[label];

	/* With a `system_name`, pprof would take Box<int> for C++ and cut it down to Box. */
	protobuf_number(&p->message, FUNCTION_ID, id);
	put_string(p, &p->message, FUNCTION_NAME,
	           frame->source.number ? frame->name : frame->text.text);
	if (frame->source.number) {
		put_string(p, &p->message, FUNCTION_FILENAME, frame->source.path);
		protobuf_number(&p->message, FUNCTION_START_LINE, frame->source.first);
	}
	protobuf_nest(p->out, PROFILE_FUNCTION, &p->message);

	protobuf_number(&p->message, LOCATION_ID, id);
	protobuf_number(&p->message, LOCATION_MAPPING_ID,
	                frame->kind == FRAME_CLASS ? MAPPING_CLASSES : MAPPING_CODE);
	protobuf_number(&p->inner, LINE_FUNCTION_ID, id);
	if (frame->source.number)
		protobuf_number(&p->inner, LINE_LINE, frame->source.number);
	protobuf_nest(&p->message, LOCATION_LINE, &p->inner);
	protobuf_nest(p->out, PROFILE_LOCATION, &p->message);
}

static void put_profile(struct pprof *p, bool damaged)
{
	p->out_of_memory = !intern_text(&p->strings, ""); /* must be string 0 */
	put_summary(p);
	put_comments(p, damaged);
	vec_each(node, &p->profile->tree.nodes)
		if ((node->count || node->amount) && !p->out->errnum)
			put_sample(p, node);
	put_mapping(p, MAPPING_CODE, "mlpd");
	if (measures[p->profile->weight->measure].has_classes)
		put_mapping(p, MAPPING_CLASSES, "mlpd-class");
	vec_each(label, &p->functions)
		put_function(p, *label);
	vec_each(string, &p->strings.strings)
		protobuf_bytes(p->out, PROFILE_STRING_TABLE, string->text, string->length);
}

int pprof_write(struct profile *profile, bool damaged, struct out *out, struct mlpd_error *error)
{
	const struct weight *weight = profile->weight;
	bool timed = weight->measure == MEASURE_SAMPLES && !weight->counts;
	const struct schema *sample_time = profile->runs.on_wall ? &wall_time : &cpu_time;
	struct pprof p = {.profile = profile, .schema = &schemas[weight->measure], .out = out};

	if (timed)
		p.schema = weight->of_waits ? &wait_time : sample_time;

	/* pprof prints names as they are. */
	if (view_escape(&(struct view){.profile = profile}, out_printable, error) < 0)
		return -1;
	p.ids = calloc(profile->labels.frames.count, sizeof(*p.ids));
	if (!p.ids)
		return error_memory(error);
	put_profile(&p, damaged);
	out_free(&p.message);
	out_free(&p.inner);
	intern_free(&p.strings);
	free(p.ids);
	free(p.functions.items);
	return p.out_of_memory ? error_memory(error) : 0;
}
