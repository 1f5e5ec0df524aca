/* What the tools know about .NET's class library: its files, and the methods that only do chores.
 */
#ifndef RUNTIME_CLASS_LIBRARY_H
#define RUNTIME_CLASS_LIBRARY_H

#include <stdbool.h>

/* Whether the assembly at this path is a part of the class library, or installed beside it. */
bool class_library_has_file(const char *path);

/* Whether a method or class is in a namespace of the class library. */
bool class_library_has_name(const char *name);

/* Whether the method only runs or resumes tasks, awaiters and work items for other code. */
bool class_library_is_plumbing(const char *method);

/* Whether the method only throws on behalf of its caller. */
bool class_library_is_throw_helper(const char *method);

#endif
