/* mlpd-report --diff BASE --explain. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bin/report_stacks.h"
#include "cli/load_profile.h"
#include "formats/explanation.h"
#include "report/saved.h"

/* A pipe cannot be looked into, so it gets the message of the reader of traces. */
static void refuse_saved_report(struct cli *cli, const char *path)
{
	struct mlpd_error error;
	struct stat status;
	json_t *saved = NULL;
	int fd = stat(path, &status) == 0 && S_ISREG(status.st_mode)
	                 ? open(path, O_RDONLY | O_CLOEXEC)
	                 : -1;

	if (fd < 0)
		return;
	if (saved_read(fd, &saved, &error) > 0)
		cli_fail(cli, "%s: a saved report has no stacks; --explain needs the trace itself",
		         path);
	close(fd);
}

void report_explain(struct cli *cli, const struct report_plan *plan, struct output *output)
{
	struct profile_options options = plan->stacks;
	struct explanation explanation;
	struct profile profile, base;
	json_t *root = json_object();

	vec_each(path, &plan->bases)
		refuse_saved_report(cli, *path);
	options.frames.csharp = options.frames.no_native = true;
	load_profile(cli, &cli->files, &options, &profile);
	load_base_profile(cli, &plan->bases, &profile, &base);
	if (profile.weight->measure == MEASURE_SAMPLES && profile.weight->counts &&
	    !plan->normalizes && profile.runs.sampling.period_ns != base.runs.sampling.period_ns)
		cli_note(cli, "the two sides were sampled at different rates; "
		              "add --of sample-time or --normalize");
	cli_check_memory(cli, explain_change(&profile, &base, plan->normalizes, &explanation));
	doc_number(root, REPORT_KEY, REPORT_SCHEMA);

	json_t *figures = doc_object(root, "explain");
	explanation_describe(&explanation, &profile, figures);
	if (cli->format == REPORT_JSON)
		saved_write(root, output_stream(output));
	else
		explanation_print(figures, &plan->options, output_stream(output));
	output_close(output);
	json_decref(root);
	free(explanation.causes.items);
	profile_free(&profile);
	profile_free(&base);
}
