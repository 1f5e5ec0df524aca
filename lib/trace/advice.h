/* Advice and warnings that several tools print in the same words. */
#ifndef TRACE_ADVICE_H
#define TRACE_ADVICE_H

/* The commands that record each kind of event. */
#define TO_RECORD_SAMPLES "mlpd-record --cpu, or mono --profile=log:sample"
#define TO_RECORD_CALLS "mlpd-record --calls, or mono --profile=log:calls"
#define TO_RECORD_ALLOCS "mlpd-record --alloc, or mono --profile=log:alloc"
#define TO_RECORD_THROWS "mlpd-record, or mono --profile=log:exception"
#define TO_RECORD_LOCKS "mlpd-record, or mono --profile=log:monitor"
#define TO_RECORD_NATIVE "mlpd-record --native"
#define TO_RECORD_WAITS "mlpd-record --cpu --wall"
#define TO_RECORD_SPANS "Mlpd.Span in the program (see mlpd-span(3)), or mlpd-record --calls=METHOD"
#define TO_RECORD_SNAPSHOTS "mlpd-record --heapshot, or mono --profile=log:heapshot"

#define NO_LINES_NOTE \
	"the trace has no source lines; record with mlpd-record --lines, and keep the .mdb or " \
	".pdb file beside each assembly"

#define MIXED_THREADS_NOTE \
	"the calls have no thread, as from Mono 4.6: stacks are sound only while one thread runs"

#endif
