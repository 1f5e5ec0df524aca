/* Turns the ring's list of native functions into JIT and symbol events. */
#include "ring/symbolizer.h"

#include "runtime/method_name.h"

static void name_function(struct symbolizer *symbolizer, const struct ring *ring,
                          const struct ring_function *function, symbolizer_put *put, void *context)
{
	struct mlpd_event event = {.time_ns = function->time_ns, .thread = function->thread};
	struct out text = {0};

	out_text(&text, METHOD_NATIVE_TAG);
	symbol_table_lookup(&symbolizer->table, ring->paths + function->path % RING_PATH_BYTES,
	                    function->start - function->bias, &text);
	text.length = MIN(text.length, SYMBOLIZER_MAX_NAME);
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

void symbolizer_run(struct symbolizer *symbolizer, const struct ring *ring, bool last,
                    symbolizer_put *put, void *context)
{
	for (; symbolizer->done < ring->function_count && symbolizer->done < RING_FUNCTIONS;
	     symbolizer->done++) {
		const struct ring_function *function = &ring->functions[symbolizer->done];
		uint32_t writer = function->writer;

		if (!writer && !last)
			break;
		if (writer == ring->header.writer)
			name_function(symbolizer, ring, function, put, context);
	}
}
