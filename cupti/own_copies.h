/* The copies by which the checks read the program's data. CUPTI traces them like any other, but
 * they are no part of the program's work. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The calling thread is about to launch one. Give the result to own_copies_end. */
uint32_t own_copies_begin(void);
void own_copies_end(uint32_t ticket);

/* Whether that thread was launching one at that time. Any thread may call it. */
bool own_copies_include(uint32_t tid, int64_t time_ns);
