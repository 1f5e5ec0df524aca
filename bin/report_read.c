/* Reads the traces and the base of mlpd-report into report documents. */
#include "bin/report_read.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/input.h"
#include "cli/warn.h"
#include "report/metrics.h"
#include "report/saved.h"

static void add_trace(struct cli *cli, struct report *report, const char *path, const char *name)
{
	struct mlpd_error error;
	struct input input;

	cli->accepts_steps = true;
	input_open(&input, cli, path, INPUT_REWINDABLE);
	if (name)
		input.name = name;

	const struct filter *filter = input.selects ? &input.filter : NULL;
	input_check(&input, report_add(report, input.source, filter, &error), &error);
	input_close(&input);
}

static json_t *describe(struct cli *cli, struct report *report)
{
	warn_of_missing_data(cli, &report->missing);
	return report_describe(report);
}

json_t *report_read(struct cli *cli, const struct report_plan *plan, struct report *report)
{
	cli_check_memory(cli, report_init(report, &plan->options));
	vec_each(path, &cli->files)
		add_trace(cli, report, *path, NULL);
	if (report->complaint.length)
		cli_fail(cli, "%s", out_string(&report->complaint));
	return describe(cli, report);
}

/*
 * Returns the saved report, or adds the trace to `report` and returns NULL. Only the contents show
 * which of the two a file is, so a pipe is copied first.
 */
static json_t *add_base(struct cli *cli, struct report *report, const char *path)
{
	bool standard = strcmp(path, "-") == 0;
	const char *name = standard ? "standard input" : path;
	int fd = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	char copy_path[sizeof("/dev/fd/2147483647")];
	struct mlpd_error error;
	struct stat status;
	json_t *saved = NULL;

	if (fd < 0 || fstat(fd, &status) < 0)
		cli_fail(cli, "%s: cannot open: %s", name, strerror(errno));
	if (!S_ISDIR(status.st_mode) && (standard || !S_ISREG(status.st_mode))) {
		int copy = input_copy_to_scratch(cli, fd, name);

		close(fd);
		fd = copy;
		snprintf(copy_path, sizeof(copy_path), "/dev/fd/%d", fd);
		path = copy_path;
	}
	if (!S_ISDIR(status.st_mode) && saved_read(fd, &saved, &error) < 0)
		cli_fail(cli, "%s: %s", name, error.message);
	if (!saved)
		add_trace(cli, report, path, name);
	close(fd);
	return saved;
}

json_t *report_read_base(struct cli *cli, const struct report_plan *plan)
{
	struct report_options options = plan->options;
	const struct tool *tool = cli->tool;
	struct tool base_tool = *tool;
	struct selection all_methods = {0};
	struct report report;
	json_t *root = NULL;

	options.sections = (__typeof__(options.sections)){0};
	options.traces = options.verbose = options.list_classes = false;
	options.methods = &all_methods;
	vec_each(section, &plan->options.sections)
		if (metrics_use(*section))
			cli_check_memory(cli, vec_push(&options.sections, *section));
	base_tool.name = "mlpd-report: --diff";
	cli->tool = &base_tool;
	cli_check_memory(cli, report_init(&report, &options));
	vec_each(path, &plan->bases)
		if ((root = add_base(cli, &report, *path)) && plan->bases.count > 1)
			cli_fail(cli, "%s: a saved report must be the only base", *path);
	if (root && !selection_is_everything(&cli->selection))
		cli_note(cli, "a saved report is taken as it is, whatever is selected now");
	if (!root)
		root = describe(cli, &report);
	cli->tool = tool;
	report_free(&report);
	free(options.sections.items);
	return root;
}
