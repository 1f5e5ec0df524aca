/* Macros that glibc has and musl lacks. */
#ifndef BASE_LIBC_H
#define BASE_LIBC_H

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#ifndef ACCESSPERMS
#define ACCESSPERMS 0777
#endif

#ifndef DEFFILEMODE
#define DEFFILEMODE 0666
#endif

#ifndef TEMP_FAILURE_RETRY
#define TEMP_FAILURE_RETRY(call) \
	({ \
		__typeof__(call) result_; \
		while ((result_ = (call)) < 0 && errno == EINTR) \
			continue; \
		result_; \
	})
#endif

#endif
