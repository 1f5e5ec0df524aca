/* Inspects the executable of a program that embeds Mono, to find why the agent did not load. */
#ifndef RECORD_HOST_H
#define RECORD_HOST_H

#define RECORD_HOST_ADVICE \
	"this line before mono_jit_init: " \
	"{ char *o = getenv(\"MONO_ENV_OPTIONS\"); " \
	"if (o && !strncmp(o, \"--profile=\", 10)) mono_profiler_load(o + 10); }"

/* The cause and its remedy, worded to follow the command's name; NULL if no cause is found. */
const char *record_host_obstacle(const char *command);

#endif
