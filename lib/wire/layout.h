/*
 * Describes the fields of every event in every version, in the order in which MLPD stores them.
 * The decoder, the encoder, the sizer, the JSON printer and parser and the text printer all include
 * this file; see codec_ops.h. The tag, the time and the buffer's thread are left to the codec.
 *
 * These fast paths repeat parts of the layout on purpose, and must change with it:
 *   decode_simd.c, decode_avx*.c        calls, and the frames of backtraces
 *   decode_allocs.c, backtrace_cache.c  allocations and their backtraces
 *   count_steps in encoded_size.c       calls
 *   decode_objects in decode.c          heap objects
 *   encode_fast.h                       calls, allocations, finalized objects, heap objects
 *   print_calls in json/print.c         calls as JSON Lines
 *   put_calls in formats/event_text.c   calls as text
 */
#ifndef WIRE_LAYOUT_H
#define WIRE_LAYOUT_H

#include "wire/codec_ops.h"

#if BINARY
#include "wire/binary.h"
#else
#define length(w, count, units) ((void)0)
#define zero_flags(w) ((void)0)
#endif

#define has(feature) dialect_has(&w->dialect, feature)

#define each(item, key, items, count, coding) \
	for (struct list list = {key, &(items), &(count), sizeof(*(item)), coding, 0}; \
	     ((item) = list_next(w, &list)); list.index++)

/* A uint32 field: an enum with no name table. */
CODEC_OP void number32(struct wire *w, const char *key, uint32_t *value, unsigned coding)
{
	enum_field(w, key, value, coding, NULL);
}

CODEC_OP void name(struct wire *w, const char **value)
{
	string(w, "name", value, TERMINATED);
}

/* A string that only some events have. */
CODEC_OP void string_if(struct wire *w, bool stored, const char *key, const char **value,
                        unsigned coding)
{
	if (stored)
		string(w, key, value, coding | OPTIONAL);
	else if (READING)
		*value = "";
}

CODEC_OP void object(struct wire *w, uint64_t *value, unsigned optional)
{
	address(w, "object", value, OBJECT | optional, ROLE_NONE);
}

CODEC_OP void class_or_vtable(struct wire *w, uint64_t *klass, uint64_t *vtable)
{
	if (has(HAS_VTABLES))
		address(w, "vtable", vtable, POINTER, ROLE_VTABLE);
	else
		address(w, "class", klass, POINTER, ROLE_CLASS);
}

/* Whether the event has an optional part. In MLPD, the event's tag has set the flag already. */
CODEC_OP bool flagged(struct wire *w, const char *key, struct mlpd_event *e, uint32_t flag)
{
	bool set = present(w, key, e->flags & flag);

	if (READING && set)
		e->flags |= flag;
	return set;
}

CODEC_BULKY void backtrace(struct wire *w, struct mlpd_event *e, struct mlpd_stack *stack)
{
	if (flagged(w, "frames", e, MLPD_HAS_STACK))
		frames(w, stack, false);
}

/* A thread id stored in the event. The text formats have the thread at the start of each line. */
CODEC_OP void stored_thread(struct wire *w, struct mlpd_event *e)
{
	if (BINARY)
		address(w, "thread", &e->thread, POINTER, ROLE_THREAD);
}

/* Up to version 12, samples and counter values have a stamp for a time. See legacy_time.h. */
CODEC_OP void stamp(struct wire *w, struct mlpd_event *e, uint64_t *value)
{
	if (!has(HAS_ALL_TIMES) && (BINARY || flagged(w, "stamp", e, MLPD_HAS_STAMP)))
		number(w, "stamp", value, ULEB);
}

/* ---- Headers ---- */

static NOINLINE __attribute__((unused)) void header_fields(struct wire *w, struct mlpd_header *h)
{
	number32(w, "major", &h->major, BYTE | OPTIONAL);
	number32(w, "minor", &h->minor, BYTE | OPTIONAL);
	number32(w, "data_version", &h->data_version, BYTE);
	if (!BINARY && present(w, "variant", h->variant))
		enum_field(w, "variant", &h->variant, BYTE, variant_names);
	number32(w, "pointer_size", &h->pointer_size, BYTE | OPTIONAL);
	number(w, "start_ms", &h->start_ms, FIXED64 | OPTIONAL);
	if (dialect_header_has_start_ns(h))
		number(w, "start_ns", &h->start_ns, FIXED64 | OPTIONAL);
	if (!BINARY)
		number(w, "time_zero", &h->zero_ns, FIXED64 | OPTIONAL);
	number32(w, "timer_overhead", &h->timer_overhead_ns, FIXED32 | OPTIONAL);
	number32(w, "flags", &h->flags, FIXED32 | OPTIONAL);
	number32(w, "pid", &h->pid, FIXED32 | OPTIONAL);
	number32(w, "port", &h->port, FIXED16 | OPTIONAL);

	bool strings = dialect_header_has_strings(h);
	if (!strings)
		number32(w, "sysid", &h->sysid, FIXED16 | OPTIONAL);
	string_if(w, strings, "args", &h->args, COUNTED);
	string_if(w, strings, "arch", &h->arch, COUNTED);
	string_if(w, strings, "os", &h->os, COUNTED);
}

/* In MLPD these fields follow the magic and the length. */
CODEC_OP void buffer_fields(struct wire *w, struct mlpd_event *e, struct mlpd_buffer *b)
{
	if (BINARY)
		number(w, "time", &e->time_ns, FIXED64);
	address(w, "pointer_base", &b->pointer_base, FIXED64 | OPTIONAL, ROLE_NONE);
	address(w, "object_base", &b->object_base, FIXED64 | OPTIONAL, ROLE_NONE);
	if (BINARY)
		number(w, "thread", &e->thread, FIXED64);
	address(w, "method_base", &b->method_base, FIXED64 | OPTIONAL, ROLE_NONE);
	if (!BINARY && present(w, "variant", b->variant))
		enum_field(w, "variant", &b->variant, BYTE, variant_names);
}

/* ---- What the program does ---- */

CODEC_OP void alloc_fields(struct wire *w, struct mlpd_event *e, struct mlpd_alloc *a)
{
	class_or_vtable(w, &a->klass, &a->vtable);
	object(w, &a->object, OPTIONAL);
	number(w, "size", &a->size, INT);
	backtrace(w, e, &a->stack);
}

CODEC_OP void jit_fields(struct wire *w, struct mlpd_jit *j)
{
	address(w, "method", &j->method, METHOD, ROLE_NONE);
	address(w, "address", &j->address, POINTER | OPTIONAL, ROLE_NONE);
	number(w, "size", &j->size, INT | OPTIONAL);
	name(w, &j->name);
}

CODEC_OP void throw_fields(struct wire *w, struct mlpd_event *e, struct mlpd_throw *t)
{
	object(w, &t->object, OPTIONAL);
	backtrace(w, e, &t->stack);
}

CODEC_OP void clause_fields(struct wire *w, struct mlpd_clause *c)
{
	enum_field(w, "kind", &c->kind, TINY, clause_names);
	number(w, "index", &c->index, ULEB | OPTIONAL);
	address(w, "method", &c->method, METHOD, ROLE_METHOD);
	if (has(HAS_CLAUSE_OBJECT))
		object(w, &c->object, OPTIONAL);
}

CODEC_OP void monitor_fields(struct wire *w, struct mlpd_event *e, struct mlpd_monitor *m)
{
	enum_field(w, "phase", &m->phase, has(HAS_MONITOR_BYTE) ? BYTE : IN_TAG, monitor_names);
	object(w, &m->object, OPTIONAL);
	backtrace(w, e, &m->stack);
}

CODEC_OP void handle_fields(struct wire *w, struct mlpd_event *e, struct mlpd_handle *h)
{
	enum_field(w, "kind", &h->kind, ULEB, handle_names);
	number(w, "handle", &h->handle, INT);
	if (e->kind == MLPD_HANDLE_CREATE)
		object(w, &h->object, OPTIONAL);
	if (has(HAS_HANDLE_STACKS))
		backtrace(w, e, &h->stack);
}

/* ---- Metadata ---- */

CODEC_OP void class_fields(struct wire *w, struct mlpd_class *c)
{
	address(w, "class", &c->id, POINTER, ROLE_NONE);
	address(w, "image", &c->image, POINTER | OPTIONAL, ROLE_IMAGE);
	zero_flags(w);
	name(w, &c->name);
}

CODEC_OP void image_fields(struct wire *w, struct mlpd_event *e, struct mlpd_image *i)
{
	address(w, "image", &i->id, POINTER, ROLE_NONE);
	zero_flags(w);
	name(w, &i->name);
	string_if(w, has(HAS_MVID) && e->kind == MLPD_IMAGE_LOAD, "mvid", &i->mvid, TERMINATED);
}

CODEC_OP void assembly_fields(struct wire *w, struct mlpd_assembly *a)
{
	address(w, "assembly", &a->id, POINTER, ROLE_NONE);
	if (has(HAS_ASSEMBLY_IMAGE))
		address(w, "image", &a->image, POINTER | OPTIONAL, ROLE_IMAGE);
	zero_flags(w);
	name(w, &a->name);
}

CODEC_OP void domain_fields(struct wire *w, struct mlpd_event *e, struct mlpd_domain *d)
{
	bool named = e->kind == MLPD_DOMAIN_NAME;

	address(w, "domain", &d->id, POINTER, named ? ROLE_NONE : ROLE_DOMAIN);
	zero_flags(w);
	string_if(w, named, "name", &d->name, TERMINATED);
}

CODEC_OP void thread_fields(struct wire *w, struct mlpd_event *e)
{
	stored_thread(w, e);
	zero_flags(w);
	if (e->kind == MLPD_THREAD_NAME)
		name(w, &e->thread_name.name);
}

CODEC_OP void context_fields(struct wire *w, struct mlpd_context *c)
{
	address(w, "context", &c->id, POINTER, ROLE_NONE);
	zero_flags(w);
	address(w, "domain", &c->domain, POINTER | OPTIONAL, ROLE_DOMAIN);
}

CODEC_OP void vtable_fields(struct wire *w, struct mlpd_vtable *v)
{
	address(w, "vtable", &v->id, POINTER, ROLE_NONE);
	address(w, "domain", &v->domain, POINTER | OPTIONAL, ROLE_DOMAIN);
	address(w, "class", &v->klass, POINTER, ROLE_CLASS);
}

/* ---- The collector and the heap ---- */

CODEC_OP void gc_fields(struct wire *w, struct mlpd_gc *g)
{
	enum_field(w, "phase", &g->phase, TINY, gc_phase_names);
	number32(w, "generation", &g->generation, TINY);
}

CODEC_OP void moves_fields(struct wire *w, struct mlpd_moves *m)
{
	struct mlpd_move *move;

	length(w, &m->count, 2);
	each(move, "moves", m->items, m->count, COUNTED)
	{
		address(w, "from", &move->from, OBJECT, ROLE_NONE);
		address(w, "to", &move->to, OBJECT, ROLE_NONE);
	}
}

CODEC_OP void heap_object_fields(struct wire *w, struct mlpd_heap_object *o)
{
	struct mlpd_reference *reference;
	uint64_t base = 0;

	object(w, &o->object, 0);
	class_or_vtable(w, &o->klass, &o->vtable);
	number(w, "size", &o->size, INT);
	if (has(HAS_GENERATION))
		number32(w, "generation", &o->generation, BYTE | OPTIONAL);
	length(w, &o->count, 1);
	each(reference, "references", o->references, o->count, COUNTED)
	{
		uint64_t offset = reference->offset - base;

		number(w, "offset", &offset, ULEB | OPTIONAL);
		if (READING)
			reference->offset = base + offset;
		if (BINARY)
			base += offset;
		object(w, &reference->object, 0);
	}
}

/* MLPD has the kind in the low byte of the flags, as a number or as a single bit. */
CODEC_OP void root_type(struct wire *w, struct mlpd_root *root)
{
	if (!BINARY) {
		enum_field(w, "kind", &root->kind, ULEB, root_names);
		if (has(HAS_ROOT_FLAGS))
			number32(w, "flags", &root->flags, ULEB | OPTIONAL);
	}

	bool known = root->kind <= MLPD_ROOT_MISC;
	if ((!known && root->kind >> 8 != MLPD_ROOT_UNKNOWN >> 8) || root->flags & 0xff)
		fail(w, "kind", "and flags are not those of a root");
	if (!BINARY)
		return;

	uint32_t type = known && has(HAS_ROOT_BITS) ? 1U << root->kind : root->kind & 0xff;
	if (has(HAS_ROOT_FLAGS))
		type |= root->flags;
	number32(w, "kind", &type, has(HAS_ROOT_FLAGS) ? ULEB : TINY);
	if (!READING)
		return;
	root->flags = type & ~0xffU;
	root->kind = MLPD_ROOT_UNKNOWN + (type & 0xff);
	for (uint32_t kind = 0; kind <= MLPD_ROOT_MISC; kind++)
		if ((type & 0xff) == (has(HAS_ROOT_BITS) ? 1U << kind : kind))
			root->kind = kind;
}

CODEC_OP void roots_fields(struct wire *w, struct mlpd_roots *r)
{
	struct mlpd_root *root;

	length(w, &r->count, 1);
	if (!has(HAS_ROOT_RANGES))
		number(w, "collections", &r->collections, ULEB | OPTIONAL);
	each(root, "roots", r->items, r->count, COUNTED)
	{
		if (has(HAS_ROOT_RANGES))
			address(w, "address", &root->address, POINTER | OPTIONAL, ROLE_NONE);
		object(w, &root->object, 0);
		if (has(HAS_ROOT_RANGES))
			continue;
		root_type(w, root);
		if (BINARY || present(w, "extra", root->extra))
			number(w, "extra", &root->extra, ULEB);
	}
}

CODEC_OP void root_range_fields(struct wire *w, struct mlpd_event *e, struct mlpd_root_range *r)
{
	bool added = e->kind == MLPD_ROOT_RANGE_ADD;

	address(w, "address", &r->address, POINTER, ROLE_NONE);
	if (added) {
		number(w, "size", &r->size, ULEB);
		enum_field(w, "source", &r->source, BYTE, root_source_names);
		address(w, "key", &r->key, POINTER | OPTIONAL, ROLE_NONE);
	}
	string_if(w, added, "name", &r->name, TERMINATED);
}

/* ---- Samples and code ---- */

CODEC_OP void sample_fields(struct wire *w, struct mlpd_event *e, struct mlpd_sample *s)
{
	if (has(HAS_SAMPLE_KIND))
		enum_field(w, "kind", &s->kind, TINY | OPTIONAL, sample_names);
	stamp(w, e, &s->stamp);
	if (has(HAS_SAMPLE_THREAD))
		stored_thread(w, e);
	else if (READING)
		e->thread = 0;
	ips(w, s);
	if (has(HAS_SAMPLE_FRAMES))
		frames(w, &s->stack, true);
}

CODEC_OP void symbol_fields(struct wire *w, struct mlpd_symbol *s)
{
	address(w, "address", &s->address, POINTER, ROLE_NONE);
	number(w, "size", &s->size, INT | OPTIONAL);
	name(w, &s->name);
}

CODEC_OP void binary_fields(struct wire *w, struct mlpd_binary *b)
{
	address(w, "address", &b->address, has(HAS_BINARY_BASE) ? POINTER : ABSOLUTE, ROLE_NONE);
	number(w, "offset", &b->offset, ULEB | OPTIONAL);
	number(w, "size", &b->size, ULEB);
	name(w, &b->name);
}

CODEC_OP void helper_fields(struct wire *w, struct mlpd_helper *h)
{
	enum_field(w, "kind", &h->kind, has(HAS_SHIFTED_HELPERS) ? SHIFTED : TINY, helper_names);
	address(w, "address", &h->address, POINTER, ROLE_NONE);
	number(w, "size", &h->size, INT);
	string_if(w, h->kind == MLPD_HELPER_SPECIFIC_TRAMPOLINE, "name", &h->name, TERMINATED);
}

/* ---- Counters ---- */

CODEC_OP void counter_info_fields(struct wire *w, struct mlpd_counter_info *info)
{
	unsigned coding = has(HAS_COUNTER_UNITS) ? ULEB : TINY;
	struct mlpd_counter *c;

	length(w, &info->count, 1);
	each(c, "counters", info->items, info->count, COUNTED)
	{
		enum_field(w, "section", &c->section, ULEB, section_names);
		string_if(w, c->section == MLPD_SECTION_PERFORMANCE, "category", &c->category,
		          TERMINATED);
		name(w, &c->name);
		enum_field(w, "kind", &c->kind, coding, counter_names);
		enum_field(w, "unit", &c->unit, coding | OPTIONAL, unit_names);
		enum_field(w, "variance", &c->variance, coding | OPTIONAL, variance_names);
		number(w, "index", &c->index, ULEB);
	}
}

CODEC_OP void counter_value(struct wire *w, const char *key, struct mlpd_counter_value *v)
{
	uint32_t has_text;

	switch (v->kind) {
	case MLPD_COUNTER_INT:
	case MLPD_COUNTER_WORD:
	case MLPD_COUNTER_LONG:
	case MLPD_COUNTER_INTERVAL:
		integer(w, key, &v->integer, SLEB);
		break;
	case MLPD_COUNTER_UINT:
	case MLPD_COUNTER_ULONG:
		number(w, key, &v->natural, ULEB);
		break;
	case MLPD_COUNTER_DOUBLE:
		real(w, key, &v->real);
		break;
	case MLPD_COUNTER_STRING:
		has_text = present(w, key, v->text);
		if (BINARY)
			number32(w, key, &has_text, BYTE);
		if (has_text > 1)
			fail(w, key, "is neither null nor a string");
		else if (has_text)
			string(w, key, &v->text, TERMINATED);
		break;
	default:
		fail(w, "kind", "is no kind of counter");
	}
}

CODEC_OP void counter_values_fields(struct wire *w, struct mlpd_event *e,
                                    struct mlpd_counter_values *c)
{
	struct mlpd_counter_value *v;

	stamp(w, e, &c->stamp);
	each(v, "values", c->items, c->count, TERMINATED)
	{
		number(w, "index", &v->index, ULEB);
		if (!v->index)
			fail(w, "index", "is 0, but counters are numbered from 1");
		enum_field(w, "kind", &v->kind, TINY, counter_names);
		counter_value(w, "raw", v);
#if !BINARY && !READING
		if (w->lookup) {
			struct mlpd_counter_value running = *v;
			const char *counter = w->lookup->counter(w->lookup, e, &running);

			if (counter)
				name(w, &counter);
			counter_value(w, "value", &running);
		}
#endif
	}
}

/* ---- Coverage ---- */

CODEC_OP void coverage_counts(struct wire *w, struct mlpd_coverage_counts *c)
{
	number(w, "methods", &c->methods, ULEB);
	number(w, "covered", &c->covered, ULEB);
	number(w, "partly_covered", &c->partly_covered, ULEB | OPTIONAL);
}

CODEC_OP void coverage_assembly_fields(struct wire *w, struct mlpd_coverage_assembly *a)
{
	name(w, &a->name);
	string(w, "guid", &a->guid, TERMINATED | OPTIONAL);
	string(w, "file", &a->file, TERMINATED | OPTIONAL);
	coverage_counts(w, &a->counts);
}

CODEC_OP void coverage_class_fields(struct wire *w, struct mlpd_coverage_class *c)
{
	string(w, "assembly_name", &c->assembly, TERMINATED);
	name(w, &c->name);
	coverage_counts(w, &c->counts);
}

CODEC_OP void coverage_method_fields(struct wire *w, struct mlpd_coverage_method *m)
{
	string(w, "assembly_name", &m->assembly, TERMINATED);
	string(w, "class_name", &m->klass, TERMINATED);
	name(w, &m->name);
	string(w, "signature", &m->signature, TERMINATED | OPTIONAL);
	string(w, "file", &m->file, TERMINATED | OPTIONAL);
	number(w, "token", &m->token, ULEB | OPTIONAL);
	number(w, "serial", &m->serial, ULEB);
	number(w, "statements", &m->statements, ULEB);
}

CODEC_OP void coverage_statement_fields(struct wire *w, struct mlpd_coverage_statement *s)
{
	number(w, "serial", &s->serial, ULEB);
	integer(w, "offset_delta", &s->offset_delta, ULEB);
	integer(w, "hits", &s->hits, ULEB);
	integer(w, "line", &s->line, ULEB);
	integer(w, "column", &s->column, ULEB | OPTIONAL);
}

/* ---- Any event but a header ---- */

/* Readers clear just the member in use: clearing whole events would double the cost of a call. */
#define cleared(member) \
	(READING ? (__typeof__(&e->member))memset(&e->member, 0, sizeof(e->member)) : &e->member)

static NOINLINE void rare_event_fields(struct wire *w, struct mlpd_event *e)
{
	switch ((enum mlpd_kind)e->kind) {
	case MLPD_BUFFER:
		buffer_fields(w, e, cleared(buffer));
		break;
	case MLPD_JIT:
		jit_fields(w, cleared(jit));
		break;
	case MLPD_THROW:
		throw_fields(w, e, cleared(thrown));
		break;
	case MLPD_CLAUSE:
		clause_fields(w, cleared(clause));
		break;
	case MLPD_MONITOR:
		monitor_fields(w, e, cleared(monitor));
		break;
	case MLPD_HANDLE_CREATE:
	case MLPD_HANDLE_DESTROY:
		handle_fields(w, e, cleared(handle));
		break;
	case MLPD_CLASS_LOAD:
	case MLPD_CLASS_UNLOAD:
		class_fields(w, cleared(klass));
		break;
	case MLPD_IMAGE_LOAD:
	case MLPD_IMAGE_UNLOAD:
		image_fields(w, e, cleared(image));
		break;
	case MLPD_ASSEMBLY_LOAD:
	case MLPD_ASSEMBLY_UNLOAD:
		assembly_fields(w, cleared(assembly));
		break;
	case MLPD_DOMAIN_LOAD:
	case MLPD_DOMAIN_UNLOAD:
	case MLPD_DOMAIN_NAME:
		domain_fields(w, e, cleared(domain));
		break;
	case MLPD_THREAD_START:
	case MLPD_THREAD_END:
	case MLPD_THREAD_NAME:
		thread_fields(w, e);
		break;
	case MLPD_CONTEXT_LOAD:
	case MLPD_CONTEXT_UNLOAD:
		context_fields(w, cleared(context));
		break;
	case MLPD_VTABLE_LOAD:
		vtable_fields(w, cleared(vtable));
		break;
	case MLPD_GC_PHASE:
		gc_fields(w, cleared(gc));
		break;
	case MLPD_GC_RESIZE:
		number(w, "size", &cleared(resize)->size, has(HAS_WIDE_RESIZE) ? ULEB : INT);
		break;
	case MLPD_ROOTS:
		roots_fields(w, cleared(roots));
		break;
	case MLPD_ROOT_RANGE_ADD:
	case MLPD_ROOT_RANGE_REMOVE:
		root_range_fields(w, e, cleared(root_range));
		break;
	case MLPD_SYMBOL:
		symbol_fields(w, cleared(symbol));
		break;
	case MLPD_BINARY:
		binary_fields(w, cleared(binary));
		break;
	case MLPD_HELPER:
		helper_fields(w, cleared(helper));
		break;
	case MLPD_COUNTER_INFO:
		counter_info_fields(w, cleared(counter_info));
		break;
	case MLPD_COUNTER_VALUES:
		counter_values_fields(w, e, cleared(counter_values));
		break;
	case MLPD_COVERAGE_ASSEMBLY:
		coverage_assembly_fields(w, cleared(coverage_assembly));
		break;
	case MLPD_COVERAGE_CLASS:
		coverage_class_fields(w, cleared(coverage_class));
		break;
	case MLPD_COVERAGE_METHOD:
		coverage_method_fields(w, cleared(coverage_method));
		break;
	case MLPD_COVERAGE_STATEMENT:
		coverage_statement_fields(w, cleared(coverage_statement));
		break;
	case MLPD_SYNC:
		enum_field(w, "kind", &cleared(sync)->kind, BYTE, sync_names);
		break;
	case MLPD_AOT_ID:
		name(w, &cleared(aot_id)->name);
		break;
	case MLPD_HEADER:
	case MLPD_FINALIZERS_START:
	case MLPD_FINALIZERS_END:
	case MLPD_HEAP_START:
	case MLPD_HEAP_END:
	/* event_fields has the rest, listed here so that the compiler reports a missing kind. */
	case MLPD_ENTER ... MLPD_UNWIND:
	case MLPD_ALLOC:
	case MLPD_FINALIZE_START ... MLPD_FINALIZE_END:
	case MLPD_GC_MOVES:
	case MLPD_HEAP_OBJECT:
	case MLPD_SAMPLE:
		break;
	}
}

/* Only the kinds that large traces are made of are inlined. A native free is a FINALIZE_END. */
CODEC_OP void event_fields(struct wire *w, struct mlpd_event *e)
{
	if (kind_is_call(e->kind)) {
		address(w, "method", &cleared(call)->method, METHOD, ROLE_METHOD);
	} else if (e->kind == MLPD_ALLOC) {
		alloc_fields(w, e, cleared(alloc));
	} else if (e->kind == MLPD_FINALIZE_START || e->kind == MLPD_FINALIZE_END) {
		object(w, &cleared(finalize)->object, 0);
	} else if (e->kind == MLPD_GC_MOVES) {
		moves_fields(w, cleared(moves));
	} else if (e->kind == MLPD_HEAP_OBJECT) {
		heap_object_fields(w, cleared(heap_object));
	} else if (e->kind == MLPD_SAMPLE) {
		sample_fields(w, e, cleared(sample));
	} else if (!BINARY) {
		rare_event_fields(w, e);
	} else {
		/* If the address of the caller's struct escaped, it could not stay in registers. */
		struct wire copy = *w;

		rare_event_fields(&copy, e);
		*w = copy;
	}
}

#endif
