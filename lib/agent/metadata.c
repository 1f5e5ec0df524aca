/* Mono's callbacks for loads, unloads and names. */
#include "agent/metadata.h"

#include <mono/metadata/appdomain.h>
#include <mono/metadata/assembly.h>
#include <stdlib.h>

#include "agent/thread.h"
#include "sampler/sampler.h"

/* Asking for a class's name crashes Mono during start-up, so early classes are named later. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static VEC(MonoClass *) early_classes;
static _Atomic bool can_name;

static uint64_t domain_id(MonoDomain *domain)
{
	return domain ? (uint64_t)mono_domain_get_id(domain) : 0;
}

static void put_class(MonoClass *klass)
{
	char *name = mono_type_get_name(mono_class_get_type(klass));

	thread_put_name(&(struct mlpd_event){
		.kind = MLPD_CLASS_LOAD,
		.klass = {(uintptr_t)klass, (uintptr_t)mono_class_get_image(klass), name}});
	mono_free(name);
}

static bool defer_if_early(MonoClass *klass)
{
	pthread_mutex_lock(&lock);

	bool early = !can_name;
	if (early && !vec_push(&early_classes, klass))
		agent.ring->dropped++;
	pthread_mutex_unlock(&lock);
	return early;
}

static void on_class_loaded(PROFILER, MonoClass *klass)
{
	if (can_name || !defer_if_early(klass))
		put_class(klass);
}

void metadata_start(void)
{
	pthread_mutex_lock(&lock);
	can_name = true;
	pthread_mutex_unlock(&lock);
	vec_each(klass, &early_classes)
		put_class(*klass);
	free(early_classes.items);
}

static void on_vtable_loaded(PROFILER, MonoVTable *vtable)
{
	thread_put_name(&(struct mlpd_event){.kind = MLPD_VTABLE_LOAD,
	                                     .vtable = {(uintptr_t)vtable,
	                                                domain_id(mono_vtable_domain(vtable)),
	                                                (uintptr_t)mono_vtable_class(vtable)}});
}

/*
 * Image unloads are not recorded: mprof-report misparses them, and the assembly's unload carries
 * the same information.
 */
static void on_image_loaded(PROFILER, MonoImage *image)
{
	thread_put_name(
		&(struct mlpd_event){.kind = MLPD_IMAGE_LOAD,
	                             .image = {(uintptr_t)image, mono_image_get_filename(image),
	                                       mono_image_get_guid(image)}});
}

static void put_assembly(enum mlpd_kind kind, MonoAssembly *assembly)
{
	char *name = mono_stringify_assembly_name(mono_assembly_get_name(assembly));

	thread_put_name(&(struct mlpd_event){
		.kind = kind,
		.assembly = {(uintptr_t)assembly, (uintptr_t)mono_assembly_get_image(assembly),
	                     name}});
	mono_free(name);
}

static void on_assembly_loaded(PROFILER, MonoAssembly *assembly)
{
	put_assembly(MLPD_ASSEMBLY_LOAD, assembly);
}

static void on_assembly_unloading(PROFILER, MonoAssembly *assembly)
{
	put_assembly(MLPD_ASSEMBLY_UNLOAD, assembly);
}

static void on_domain_loaded(PROFILER, MonoDomain *domain)
{
	thread_put_name(
		&(struct mlpd_event){.kind = MLPD_DOMAIN_LOAD, .domain.id = domain_id(domain)});
}

static void on_domain_unloading(PROFILER, MonoDomain *domain)
{
	thread_put_name(
		&(struct mlpd_event){.kind = MLPD_DOMAIN_UNLOAD, .domain.id = domain_id(domain)});
}

static void on_domain_name(PROFILER, MonoDomain *domain, const char *name)
{
	thread_put_name(&(struct mlpd_event){.kind = MLPD_DOMAIN_NAME,
	                                     .domain = {domain_id(domain), name}});
}

static void put_context(enum mlpd_kind kind, MonoAppContext *context)
{
	thread_put_name(
		&(struct mlpd_event){.kind = kind,
	                             .context = {(uint64_t)mono_context_get_id(context),
	                                         (uint64_t)mono_context_get_domain_id(context)}});
}

static void on_context_loaded(PROFILER, MonoAppContext *context)
{
	put_context(MLPD_CONTEXT_LOAD, context);
}

static void on_context_unloaded(PROFILER, MonoAppContext *context)
{
	put_context(MLPD_CONTEXT_UNLOAD, context);
}

/* A thread's start and end go into its event stream, not with names, as they bound its stack. */
static void on_thread_started(PROFILER, uintptr_t id)
{
	struct agent_thread *thread = thread_self();

	if (!thread)
		return;
	thread_put(thread, &(struct mlpd_event){.kind = MLPD_THREAD_START, .thread = id});
	sampler_thread_started();
}

static void on_thread_exited(PROFILER, uintptr_t id)
{
	struct agent_thread *thread = thread_self();

	if (!thread)
		return;
	if (id == thread->events.thread)
		sampler_thread_ending();
	thread_records(thread);
	thread_put(thread, &(struct mlpd_event){.kind = MLPD_THREAD_END, .thread = id});
	if (id == thread->events.thread)
		thread->depth = 0;
}

static void on_thread_name(PROFILER, uintptr_t id, const char *name)
{
	if (id)
		thread_put_name(&(struct mlpd_event){
			.kind = MLPD_THREAD_NAME, .thread = id, .thread_name = {name}});
}

void metadata_install(void)
{
	MonoProfilerHandle handle = agent.handle;

	mono_profiler_set_class_loaded_callback(handle, on_class_loaded);
	mono_profiler_set_vtable_loaded_callback(handle, on_vtable_loaded);
	mono_profiler_set_image_loaded_callback(handle, on_image_loaded);
	mono_profiler_set_assembly_loaded_callback(handle, on_assembly_loaded);
	mono_profiler_set_assembly_unloading_callback(handle, on_assembly_unloading);
	mono_profiler_set_domain_loaded_callback(handle, on_domain_loaded);
	mono_profiler_set_domain_unloading_callback(handle, on_domain_unloading);
	mono_profiler_set_domain_name_callback(handle, on_domain_name);
	mono_profiler_set_context_loaded_callback(handle, on_context_loaded);
	mono_profiler_set_context_unloaded_callback(handle, on_context_unloaded);
	mono_profiler_set_thread_started_callback(handle, on_thread_started);
	mono_profiler_set_thread_exited_callback(handle, on_thread_exited);
	mono_profiler_set_thread_name_callback(handle, on_thread_name);
}
