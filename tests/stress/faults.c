/*
 * Fails each allocation, write or read of a command in turn. The tool must then give its usual
 * result, or fail, name the cause, and leave the file of -o as it was. Runs in an empty folder.
 * With STRIDE=N only every Nth allocation fails, from a different first one for each command.
 */
#include <dirent.h>
#include <fcntl.h>

#include "tests/rig/commands.h"
#include "tests/rig/generate.h"

#define OUTPUT "out"
#define TO_FILE " -o " OUTPUT
#define OLD "old\n"

static void write_old_output(void)
{
	FILE *file = fopen(OUTPUT, "w");

	CHECK(file && fputs(OLD, file) >= 0 && fclose(file) == 0);
}

/* Which must be the only file in the folder. */
static struct bytes read_output(void)
{
	DIR *folder = opendir(".");
	int fd = open(OUTPUT, O_RDONLY);

	CHECK(folder && fd >= 0);
	for (const struct dirent *entry; (entry = readdir(folder));)
		if (entry->d_type != DT_DIR)
			CHECK_TEXT(entry->d_name, OUTPUT);
	closedir(folder);

	struct bytes output = contents(fd);
	close(fd);
	return output;
}

static struct outcome run_job(struct job job)
{
	if (!strstr(job.line, TO_FILE))
		return run(job);
	write_old_output();

	struct outcome outcome = run(job);
	CHECK_NUMBER(outcome.output.size, 0);
	free(outcome.output.data);
	outcome.output = read_output();
	return outcome;
}

static bool is_same(struct bytes a, struct bytes b)
{
	return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

static const char *judge(const char *line, const struct outcome *got, const struct outcome *usual,
                         enum call call)
{
	static const char *const causes[] = {[CALL_ALLOCATE] = "memory",
	                                     [CALL_WRITE] = "No space left on device",
	                                     [CALL_READ] = "Input/output error"};
	bool whole = is_same(got->output, usual->output);

	if (got->status == usual->status && whole)
		return NULL;
	if (got->status != 1)
		return "a wrong result";
	/* Limits are judged after the output is whole. */
	if (strstr(line, TO_FILE) && !whole && strcmp(got->output.data, OLD) != 0)
		return "the old output is lost";
	return strstr(got->messages.data, causes[call]) ? NULL : "the cause is not named";
}

/* Returns how many faults struck. */
static size_t fail_each(struct job job, struct fault plan, size_t stride)
{
	struct outcome usual = run_job(job);
	size_t count = 0;

	for (bool struck = true; struck; plan.after += stride, count += struck) {
		struct fault fault = plan;

		job.fault = &fault;

		struct outcome got = run_job(job);
		const char *why = judge(job.line, &got, &usual, plan.call);
		if (why)
			CHECK_FAIL("%s: when call %zu fails%s: %s, with status %d after:\n%s",
			           job.line, plan.after, plan.lasting ? " for good" : "", why,
			           got.status, got.messages.data);
		struck = fault.struck;
		outcome_free(got);
	}
	outcome_free(usual);
	return count;
}

static size_t allocation_stride(void)
{
	const char *text = getenv("STRIDE");
	size_t stride = text ? strtoul(text, NULL, 10) : 1;

	CHECK(stride);
	return stride;
}

static void fail_commands(uint32_t version, size_t steps, enum call call, size_t stride)
{
	struct bytes trace = generate((struct recipe){version, 1, .steps = steps}), packed = {0};
	size_t count = 0;

	append_gzip(&packed, trace.data, trace.size);
	for (size_t i = 0; i < command_count; i++) {
		char line[256];
		struct job job = {line, i % 3 ? trace : packed, trace, .piped = true};

		/* Replacing a file waits for the disk, and there are many allocations. */
		snprintf(line, sizeof(line), "%s%s", commands[i].line,
		         call != CALL_ALLOCATE || i == 0 ? TO_FILE : "");
		count += fail_each(job, (struct fault){call, i % stride, .lasting = false}, stride);
	}
	printf("%zu faults\n", count);
	CHECK(count >= command_count);
	free(trace.data);
	free(packed.data);
}

static void allocations(void)
{
	fail_commands(MLPD_MAX_DATA_VERSION, 16, CALL_ALLOCATE, allocation_stride());
	fail_commands(11, 16, CALL_ALLOCATE, allocation_stride());
}

/* The two inputs that jansson parses. */
static void json_allocations(void)
{
	struct bytes lines = generate((struct recipe){13, 1, 4, .flags = MLPD_WRITE_JSONL});
	struct bytes trace = generate((struct recipe){13, 1, .steps = 4});
	struct outcome saved =
		run((struct job){"mlpd-report --reports=alloc -f json", .input = trace});
	const struct job jobs[] = {
		{"mlpd-cat -f mlpd", .input = lines},
		{"mlpd-report --reports=alloc --diff @", trace, .other = saved.output}};

	for (size_t i = 0; i < 4; i++)
		CHECK(fail_each(jobs[i / 2], (struct fault){CALL_ALLOCATE, .lasting = i % 2},
		                allocation_stride()));
	outcome_free(saved);
	free(trace.data);
	free(lines.data);
}

static void writes(void)
{
	fail_commands(MLPD_MAX_DATA_VERSION, 300, CALL_WRITE, 1);
}

static void reads(void)
{
	fail_commands(MLPD_MAX_DATA_VERSION, 16, CALL_READ, 1);
}

int main(int argc, char **argv)
{
	static const struct test tests[] = {
		{"allocations", allocations},
		{"json_allocations", json_allocations},
		{"writes", writes},
		{"reads", reads},
		{0},
	};

	return check_run(tests, argc, argv);
}
