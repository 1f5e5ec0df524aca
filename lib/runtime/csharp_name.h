/* Rewrites Mono's names of methods, classes and fields as a C# programmer has written them. */
#ifndef RUNTIME_CSHARP_NAME_H
#define RUNTIME_CSHARP_NAME_H

#include "base/map.h"
#include "base/out.h"

/* Roslyn's state machines that other names have shown to be iterators. All zero is empty. */
struct csharp_iterators {
	struct map by_hash;
};

/* Call with the name of each method. False when memory runs out. */
bool csharp_iterators_learn(struct csharp_iterators *iterators, const char *method);

enum csharp_form {
	CSHARP_FULL,  /* "System.Collections.Generic.List<T>.Add(T)", "Shop.Svc.Render (lambda)" */
	CSHARP_SHORT, /* "List<T>.Add", "Svc.Render (lambda)" */
	CSHARP_PATH,  /* "System.Collections.Generic.List.Add", "Shop.Svc.Render (lambda)" */
	CSHARP_OWNER  /* as CSHARP_PATH, but a lambda or local function has its method's path */
};

/*
 * Appends the name of a method or class to a buffer in memory. A name that is not C#, such as a
 * wrapper's, is appended as it is. In a path, an async method or iterator has its method's name.
 * `iterators` may be NULL.
 */
void csharp_name(const char *name, enum csharp_form form, const struct csharp_iterators *iterators,
                 struct out *out);

/* Appends the name of a field: that of the property or variable that the field holds, if any. */
void csharp_field(const char *text, size_t length, struct out *out);

#endif
