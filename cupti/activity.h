/* Which records CUPTI makes. The callers take turns. */
#pragma once

#include "cupti/functions.h"

/* Call it before the buffer callbacks are registered. */
void activity_choose_buffers(void);

/* Call it before activity_start, unless the program is sure to have no context yet. */
void activity_note_earlier_contexts(void);

/* Records of JIT add about 0.25 ms to each load from the driver's cache, and go on doing so once
 * switched off. So they are chosen here, for good. */
CUptiResult activity_start(bool with_jit);

/* No more records are made, until activity_switch_work turns those on again. */
void activity_pause(void);

/* Leaves CUPTI as it was found. */
void activity_stop(void);

/* Kernels, copies and memsets, their launches, and lazy loads: all that costs a launch time. */
CUptiResult activity_switch_work(bool on);

void activity_watch_page_faults(void);
