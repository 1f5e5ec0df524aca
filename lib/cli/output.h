/* Standard output or the file of -o, which is replaced only once the result is whole. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "cli/cli.h"
#include "stream/sink.h"

/* A program has one. A failure in any of these calls ends it. */
struct output {
	struct cli *cli;
	const char *name; /* for messages */
	int fd;
	bool is_terminal;
	char *target; /* what the temporary file will replace; NULL if there is none */
	struct sink sink;
	bool has_sink;
	struct mlpd_writer *writer;
};

/* With `direct`, a file is emptied now and grows where others can see it. */
void output_open(struct output *output, struct cli *cli, bool direct);

/* The two ways to write: bytes or events. Both buffer and compress, and output_close ends them. */
struct out *output_stream(struct output *output);
struct mlpd_writer *output_writer(struct output *output, bool jsonl);

/* Ends the program if `result` is negative, or if a write to the stream has failed. */
void output_check(struct output *output, int result, const struct mlpd_error *error);

void output_close(struct output *output);

/* Ends the program with "NAME: WHAT: " and what errno says of that output. */
noreturn void output_fail(struct cli *cli, const char *name, const char *what);

/* The file that a path stands for, so that a link stays one. It need not exist yet. Free it. */
char *output_follow_links(const char *path);

#endif
