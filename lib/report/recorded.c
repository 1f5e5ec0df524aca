/* Works out from the profiler's options which kinds of event were being recorded. */
#include "report/recorded.h"

#include "runtime/settings.h"

#define STOCK_NAME "log"

/* Up to version 13 no option turns these kinds off. */
#define OLD_KINDS (KIND_BIT(MLPD_THROW) | KIND_BIT(MLPD_MONITOR) | KIND_BIT(MLPD_GC_PHASE))

static uint64_t kinds_of(uint32_t recorded)
{
	static const struct {
		enum recorded recorded;
		enum mlpd_kind kind;
	} pairs[] = {{RECORD_EXCEPTIONS, MLPD_THROW},
	             {RECORD_MONITORS, MLPD_MONITOR},
	             {RECORD_PHASES, MLPD_GC_PHASE},
	             {RECORD_ALLOCS, MLPD_ALLOC},
	             {RECORD_CALLS, MLPD_ENTER}};
	uint64_t kinds = 0;

	for (size_t i = 0; i < COUNT_OF(pairs); i++)
		if (recorded & pairs[i].recorded)
			kinds |= KIND_BIT(pairs[i].kind);
	return kinds;
}

/* Returns what follows "NAME:" in `args`, "" for the bare name, or NULL for another name. */
static const char *options_of(const char *args, const char *name)
{
	size_t length = strcspn(name, ":");

	if (strncmp(args, name, length) != 0 || (args[length] && args[length] != ':'))
		return NULL;
	return args + length + (args[length] == ':');
}

bool recorded_kinds(const struct process *process, uint64_t *kinds)
{
	const char *ours = options_of(process->header.args, SETTINGS_PREFIX);
	const char *stock = options_of(process->header.args, STOCK_NAME);
	struct settings settings;
	struct out options = {0};

	if (!ours && dialect_has(&process->dialect, HAS_CALLS_BY_DEFAULT)) {
		*kinds |= OLD_KINDS;
		return true;
	}
	if (!ours && !stock)
		return true;

	/* Our agent's parser reads Mono's options too; older Monos had no defaults. */
	if (!ours && !dialect_has(&process->dialect, HAS_NODEFAULTS))
		out_text(&options, "nodefaults,");
	out_text(&options, ours ? ours : stock);

	bool ok = settings_parse(&settings, out_string(&options), NULL) && !options.errnum;
	/* A recording that starts paused may never have been resumed. */
	if (!settings.paused)
		*kinds |= kinds_of(settings.recorded) |
		          (settings.sampler ? KIND_BIT(MLPD_SAMPLE) : 0);
	settings_free(&settings);
	out_free(&options);
	return ok;
}
