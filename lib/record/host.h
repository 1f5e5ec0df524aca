/* Why the agent could not get into a program that embeds Mono, as far as its file tells. */
#ifndef RECORD_HOST_H
#define RECORD_HOST_H

#define RECORD_HOST_ADVICE \
	"this line before mono_jit_init: " \
	"{ char *o = getenv(\"MONO_ENV_OPTIONS\"); " \
	"if (o && !strncmp(o, \"--profile=\", 10)) mono_profiler_load(o + 10); }"

/* The cause and the cure, to follow the command's name; NULL if the file shows none. */
const char *record_host_obstacle(const char *command);

#endif
