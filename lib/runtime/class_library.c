/* Recognizes the class library's files and methods by their names. */
#include "runtime/class_library.h"

#include <fnmatch.h>

#include "base/path.h"
#include "runtime/method_name.h"

/* Each list of globs ends with NULL. */
static bool matches_any(const char *text, const char *const *globs)
{
	while (*globs && fnmatch(*globs, text, FNM_NOESCAPE) != 0)
		globs++;
	return *globs;
}

/* Engines and phones bring their own copy of the class library, in folders of any name. */
bool class_library_has_file(const char *path)
{
	static const char *const folders[] = {"*[/\\]lib[/\\]mono[/\\]*.dll", "/usr/lib/cli/*.dll",
	                                      NULL};
	static const char *const files[] = {"mscorlib*",  "netstandard.dll",      "System.*",
	                                    "Mono.*.dll", "Microsoft.CSharp.dll", "I18N*.dll",
	                                    NULL};

	return matches_any(path, folders) || matches_any(path_file_name(path), files);
}

/* Mono writes the built-in types as keywords, such as "string". */
bool class_library_has_name(const char *name)
{
	static const char *const spaces[] = {"System.*", "Microsoft.Win32.*", "Mono.*",
	                                     "Interop[/:]*", NULL};
	static const char *const keywords[] = {
		"object", "string", "bool", "char",  "sbyte",  "byte",   "int16",  "uint16",
		"int",    "uint",   "long", "ulong", "single", "double", "intptr", "uintptr"};
	const char *klass = method_split(name).space;

	for (size_t i = 0; i < COUNT_OF(keywords); i++)
		if (strcspn(klass, ":[") == strlen(keywords[i]) &&
		    strncmp(klass, keywords[i], strlen(keywords[i])) == 0)
			return true;
	return matches_any(klass, spaces);
}

/* Methods that a program calls itself, such as Task.Wait and Task.Delay, are not plumbing. */
bool class_library_is_plumbing(const char *method)
{
	static const char *const in_compiler_services[] = {
		"Async*MethodBuilder*:*", "AsyncMethodBuilderCore*:*", "*Awaiter*:*", NULL};
	static const char *const in_threading[] = {"ExecutionContext*:*",
	                                           "ThreadHelper:ThreadStart*",
	                                           "ThreadPoolWorkQueue*:*",
	                                           "_ThreadPoolWaitCallback:*",
	                                           "QueueUserWorkItemCallback*:*",
	                                           "Timer/Scheduler:TimerCB *",
	                                           NULL};
	static const char *const in_tasks[] = {"*Continuation*:*",
	                                       "*Promise*:*",
	                                       "ThreadPoolTaskScheduler*:*",
	                                       "TaskScheduler:Try*",
	                                       "TaskFactory*:FromAsyncCoreLogic*",
	                                       "TaskFactory*/<*:*",
	                                       "Task*:*Execut*",
	                                       "Task*:InnerInvoke*",
	                                       "Task*:Finish*",
	                                       "Task*:*Continuation*",
	                                       "Task*:TrySet*",
	                                       "Task*:ScheduleAndStart *",
	                                       "Task/<*:*",
	                                       NULL};
	static const struct {
		const char *space, *const *globs;
	} spaces[] = {{"System.Runtime.CompilerServices.", in_compiler_services},
	              {"System.Threading.Tasks.", in_tasks},
	              {"System.Threading.", in_threading}};

	for (size_t i = 0; i < COUNT_OF(spaces); i++)
		if (strncmp(method, spaces[i].space, strlen(spaces[i].space)) == 0)
			return matches_any(method + strlen(spaces[i].space), spaces[i].globs);
	return false;
}

/* An awaiter throws again what the task has thrown. */
bool class_library_is_throw_helper(const char *method)
{
	static const char *const helpers[] = {"*ThrowHelper:*", "*:Throw*", "System.IO.__Error:*",
	                                      "System.Runtime.CompilerServices.*Awaiter*:*", NULL};

	return class_library_has_name(method) && matches_any(method, helpers);
}
