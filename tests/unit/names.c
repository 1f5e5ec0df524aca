/* Prints folded stacks of one kind of event through the mlpd_trace calls: names.c KIND [TRACE]. */
#include "mlpd.h"
#include <stdio.h>
#include <string.h>

static const char *or_unnamed(const char *name)
{
	return name ? name : "unnamed";
}

static void print_event(struct mlpd_trace *trace, const struct mlpd_event *e)
{
	const struct mlpd_stack *stack = mlpd_trace_stack(trace);

	printf("%s;%s", or_unnamed(mlpd_trace_thread_name(trace, e->thread, e->time_ns)),
	       mlpd_trace_is_native(trace) ? "native"
	       : mlpd_trace_is_idle(trace) ? "idle"
	                                   : "managed");
	for (size_t i = 0; stack && i < stack->depth; i++)
		printf(";%s",
		       or_unnamed(mlpd_trace_method_name(trace, stack->methods[i], e->time_ns)));
	if (e->kind == MLPD_ALLOC)
		printf(";%s", or_unnamed(mlpd_trace_class_name(trace, e->alloc.klass,
		                                               e->alloc.vtable, e->time_ns)));
	if (e->kind == MLPD_SAMPLE && e->sample.count)
		printf(";%s",
		       or_unnamed(mlpd_trace_address_name(trace, e->sample.ips[0], e->time_ns)));
	printf(" 1\n");
}

int main(int argc, char **argv)
{
	struct mlpd_error error;
	struct mlpd_trace *trace =
		argc > 2 ? mlpd_trace_open(argv[2], &error) : mlpd_trace_open_fd(0, &error);
	const struct mlpd_event *event;
	int status = 0;

	if (!trace) {
		puts(error.message);
		return 1;
	}
	for (int result; (result = mlpd_trace_next(trace, &event, NULL));) {
		if (result < 0)
			status = 3;
		else if (strcmp(mlpd_kind_name(event->kind), argv[1]) == 0)
			print_event(trace, event);
	}
	mlpd_trace_close(trace);
	return status;
}
