/* Standard output or the file of -o, which is replaced only once the result is whole. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "cli/cli.h"
#include "stream/sink.h"

/* A program has only one output. A failure in any call below ends the program. */
struct output {
	struct cli *cli;
	const char *name; /* for messages */
	int fd;
	bool is_terminal;
	char *target; /* the path that the temporary file will replace, or NULL */
	struct sink sink;
	bool has_sink;
	struct mlpd_writer *writer;
};

/* With `direct`, the file is emptied at once and written in place, so others can watch it grow. */
void output_open(struct output *output, struct cli *cli, bool direct);

/* The two ways to write: bytes or events. Both buffer and compress, and output_close ends them. */
struct out *output_stream(struct output *output);
struct mlpd_writer *output_writer(struct output *output, bool jsonl);

/* Ends the program if `result` is negative, or if a write to the stream has failed. */
void output_check(struct output *output, int result, const struct mlpd_error *error);

void output_close(struct output *output);

/* Ends the program with "NAME: WHAT: " and the text of errno. */
noreturn void output_fail(struct cli *cli, const char *name, const char *what);

/* Resolves links, so that replacing the file keeps them. It need not exist. Free the result. */
char *output_follow_links(const char *path);

#endif
