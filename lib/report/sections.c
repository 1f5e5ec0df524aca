/* The list of sections, and the helpers that they share. */
#include "report/section.h"

#include "base/units.h"

const struct section *const sections[] = {
	&section_header,   &section_jit,       &section_gc,
	&section_sample,   &section_alloc,     &section_call,
	&section_metadata, &section_exception, &section_monitor,
	&section_thread,   &section_domain,    &section_context,
	&section_heapshot, &section_counters,  &section_coverage,
	&section_native,   &section_latency,   &section_stats,
	&section_slowest,  &section_summary,   NULL,
};

void section_format_lack(const struct section *section, struct out *out)
{
	out_format(out, "no %s; record with %s", section->events, section->recording);
}

void section_print_lack(const struct section *section, const json_t *figures, struct out *out)
{
	if (!flag_at(figures, "recorded"))
		out_format(out, "\t(not recorded; use %s)\n", section->recording);
}

bool report_selects(struct report *report, const struct mlpd_event *event)
{
	return filter_state_in_window(&report->selected, event->time_ns) &&
	       filter_state_keeps_thread(&report->selected, event->thread, event->time_ns);
}

uint32_t report_label(struct report *report, uint32_t label)
{
	return report_check(report, label != NO_LABEL) ? label : 0;
}

struct sample report_sample(struct report *report, const struct mlpd_event *event)
{
	struct sample sample = sample_read(report->process, event);

	if (!event->sample.count && !code_map_innermost(&sample.event.sample.stack))
		sample.location = (struct code_location){LOCATION_NATIVE, 0, NULL};
	return sample;
}

uint32_t report_payer(struct report *report, const struct mlpd_event *sample, uint32_t hit)
{
	uint32_t label = hit, innermost = 0;

	for (size_t i = sample->sample.stack.depth;;) {
		const struct frame *frame = labels_frame(&report->labels, label);

		if (frame->is_own)
			return label;
		if (!innermost && frame->kind == FRAME_METHOD && !frame_is_unseen(frame))
			innermost = label;
		if (!i)
			return innermost;
		label = report_method(report, sample->sample.stack.methods[--i], sample->time_ns);
	}
}

void print_time_option(struct out *out, const char *option, int64_t ns)
{
	uint64_t length = ns < 0 ? -(uint64_t)ns : (uint64_t)ns;

	out_format(out, " %s %s%" PRIu64 ".%09" PRIu64, option, ns < 0 ? "-" : "",
	           length / NS_PER_SECOND, length % NS_PER_SECOND);
}

uint32_t report_location(struct report *report, const struct code_location *location)
{
	struct labels *labels = &report->labels;

	return report_label(report, location->kind == LOCATION_NATIVE && !location->name
	                                    ? labels_add(labels, FRAME_REMARK, UNRESOLVED_LABEL)
	                                    : labels_location(labels, report->process, location));
}

uint32_t report_look_up(struct report *report, uint64_t method, uint64_t time_ns,
                        struct method_label *recent)
{
	const char *name = process_name(report->process, ROLE_METHOD, method, time_ns);
	uint32_t label =
		report_label(report, labels_method(&report->labels, report->process, name, method));

	if (!report->process->methods.varies)
		*recent = (struct method_label){method, label};
	return label;
}

uint32_t report_class(struct report *report, struct class_id klass, uint64_t time_ns)
{
	const char *name = process_name(report->process, klass.role, klass.id, time_ns);

	/* labels_method caches its labels, and formats a class name the same way. */
	return report_label(report, name ? labels_method(&report->labels, report->process, name, 0)
	                                 : labels_class(&report->labels, report->process,
	                                                klass.role, klass.id, time_ns));
}

uint32_t report_site(struct report *report, const struct mlpd_event *event)
{
	struct stack_view view = site_stack(report->method_times.stack, event);
	struct call_frame site;

	if (site_find(report->process, &view,
	              site_rule_of(report->process, &report->labels.options, event), &site))
		return report_method(report, site.method, site.time_ns);
	return report_label(report, labels_add(&report->labels, FRAME_REMARK,
	                                       view.depth ? RUNTIME_LABEL : NO_STACK_LABEL));
}

uint32_t report_thread(struct report *report, uint64_t id, uint64_t time_ns)
{
	struct thread thread = threads_at(&report->process->threads, id, time_ns);
	struct out text = {0};

	thread_format(&thread, &text);

	uint32_t label = labels_add(&report->labels, FRAME_REMARK, out_string(&text));
	label = report_label(report, text.errnum ? NO_LABEL : label);
	out_free(&text);
	return label;
}
