/* glibc has closefrom only from 2.34 on. */
#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#ifndef SYS_close_range
#define SYS_close_range 436
#endif

enum { MOST_DESCRIPTORS = 1 << 16 };

/* It makes system calls and nothing else, so a child that shares the program's memory may call it.
 */
__attribute__((no_sanitize("address", "thread"))) static inline void close_from(int first) {
    if (syscall(SYS_close_range, first, ~0U, 0) != 0)
        for (int other = first; other < MOST_DESCRIPTORS; other++)
            syscall(SYS_close, other);
}
