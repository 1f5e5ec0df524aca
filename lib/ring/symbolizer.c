#include "ring/symbolizer.h"

#include "runtime/method_name.h"

static void name(struct function_namer *namer, const struct ring *ring,
                 const struct ring_function *function, namer_put *put, void *context)
{
	struct mlpd_event event = {.time_ns = function->time_ns, .thread = function->thread};
	struct out text = {0};

	out_text(&text, METHOD_NATIVE_TAG);
	symbols_name(&namer->symbols, ring->paths + function->path % RING_PATH_BYTES,
	             function->start - function->bias, &text);
	if (text.length > NAMER_MAX_NAME)
		text.length = NAMER_MAX_NAME;
	if (*out_string(&text)) {
		event.kind = MLPD_JIT;
		event.jit = (struct mlpd_jit){.method = function->id, .name = text.data};
		put(&event, context);
		event.kind = MLPD_SYMBOL;
		event.symbol = (struct mlpd_symbol){function->start, function->size,
		                                    text.data + strlen(METHOD_NATIVE_TAG)};
		if (function->size)
			put(&event, context);
	}
	out_free(&text);
}

void namer_run(struct function_namer *namer, const struct ring *ring, bool last, namer_put *put,
               void *context)
{
	for (; namer->done < ring->function_count && namer->done < RING_FUNCTIONS; namer->done++) {
		const struct ring_function *function = &ring->functions[namer->done];
		uint32_t writer = function->writer;

		if (!writer && !last)
			break;
		if (writer == ring->header.writer)
			name(namer, ring, function, put, context);
	}
}

void namer_free(struct function_namer *namer)
{
	symbols_free(&namer->symbols);
}
