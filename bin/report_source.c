/* mlpd-report --source METHOD. */
#include <errno.h>
#include <sys/stat.h>

#include "bin/report_stacks.h"
#include "cli/load_profile.h"
#include "cli/source_file.h"
#include "formats/listing.h"
#include "report/saved.h"
#include "report/section.h"

#define USUAL_METHODS 10

static const char *const state_names[] = {[SOURCE_MISSING] = "missing",
                                          [SOURCE_DIFFERENT] = "different",
                                          [SOURCE_UNCHECKED] = "unchecked",
                                          [SOURCE_SAME] = "same"};

static void check_folder(struct cli *cli, const char *folder)
{
	struct stat status;

	if (stat(folder, &status) < 0)
		cli_fail(cli, "--source-dir %s: %s", folder, strerror(errno));
	if (!S_ISDIR(status.st_mode))
		cli_fail(cli, "--source-dir %s: not a folder", folder);
}

static void warn_of_file(struct cli *cli, const struct report_plan *plan,
                         const struct listing *listing, struct source_file *file)
{
	if (file->state == SOURCE_MISSING)
		cli_error(cli, "cannot find %s under %s; name its folder with --source-dir",
		          listing->path,
		          plan->source_dir ? plan->source_dir : "the current folder");
	else if (file->state == SOURCE_DIFFERENT)
		cli_error(cli, "%s is not the file that was compiled, so its lines may have moved",
		          out_string(&file->path));
	else if (file->state == SOURCE_UNCHECKED)
		cli_note(cli, "cannot tell whether %s is the file that was compiled: %s",
		         out_string(&file->path),
		         *listing->checksum ? "its checksum could not be computed"
		                            : "the symbols have no checksum");
}

static const char *line_of(const void *file, uint64_t number)
{
	return source_file_line(file, number);
}

/* Methods of one file mostly come together, so the latest file stays open. */
static void describe_methods(struct cli *cli, const struct report_plan *plan,
                             const struct listings *listings, json_t *list)
{
	size_t most = report_top(&plan->options, USUAL_METHODS), left_out = 0;
	struct source_file file = {0};
	const char *path = NULL;

	vec_each(listing, &listings->all) {
		if (!listing->path || !listing->all.total)
			continue;
		if (json_array_size(list) == most) {
			left_out++;
			continue;
		}
		if (listing->path != path) {
			path = listing->path;
			source_file_free(&file);
			cli_check_memory(cli,
			                 source_file_find(&file,
			                                  plan->source_dir ? plan->source_dir : "",
			                                  path, listing->checksum));
			warn_of_file(cli, plan, listing, &file);
		}

		json_t *method = doc_object(list, NULL);
		cli_check_memory(cli, listing_describe(listing, line_of, &file, method));
		doc_text(method, "file_state", state_names[file.state]);
	}
	if (left_out)
		cli_note(cli, "%zu more methods match; -n 0 shows them all", left_out);
	source_file_free(&file);
}

void report_source(struct cli *cli, const struct report_plan *plan, struct output *output)
{
	struct profile_options options = plan->stacks;
	struct listings listings = {0};
	struct out complaint = {0};
	struct profile profile;
	json_t *root = json_object();

	if (plan->source_dir)
		check_folder(cli, plan->source_dir);
	options.frames.lines = true;
	options.frames.csharp = options.frames.short_names = false;
	load_profile(cli, &cli->files, &options, &profile);
	if (!profile.remarks.has_lines)
		cli_fail(cli, NO_LINES_NOTE);
	cli_check_memory(cli, line_weights_find(&profile, plan->source, &listings, &complaint));
	if (!listings.all.count)
		cli_fail(cli, "among the stacks of the %s, %s",
		         measures[profile.weight->measure].events, out_string(&complaint));
	doc_number(root, REPORT_KEY, REPORT_SCHEMA);

	json_t *figures = doc_object(root, "source");
	doc_text(figures, "weight", profile.weight->name);
	doc_text(figures, "unit", profile.weight->unit);
	doc_number(figures, "total", profile_total(&profile));
	describe_methods(cli, plan, &listings, doc_list(figures, "methods"));
	if (!length_at(figures, "methods") && listings.all.items[0].path)
		cli_fail(cli, "%s has no %s", plan->source,
		         measures[profile.weight->measure].events);
	if (!length_at(figures, "methods"))
		cli_fail(
			cli,
			"%s has no source lines: it is precompiled, or its assembly has no .mdb or "
			".pdb file",
			listings.all.items[0].method);
	if (cli->format == REPORT_JSON)
		saved_write(root, output_stream(output));
	else
		listing_print(figures, output_stream(output));
	output_close(output);
	json_decref(root);
	listings_free(&listings);
	profile_free(&profile);
}
