/* What fftscope asks the driver itself: the current context and device, and what that device is.
 * It never initialises the driver, makes a context, or waits for the GPU. */
#pragma once

#include "interposer/calls/traced_thread.h"

/* The program's own call of `driver_function` has succeeded, so the driver is initialised. */
void device_note_driver(const void *driver_function);

bool device_has_driver(void);

/* Starts GPU tracing, if the driver is initialised, no graph is being captured, and this recording
 * has not done so yet. The thread has a ring. It keeps errno. */
void device_start_tracing(struct traced_thread *thread);

/* Tells the recorder that a context is about to be made on the device. It keeps errno. */
void device_announce(const struct traced_thread *thread, int ordinal);

/* Fills in the context and device, and describes a device the first time it is seen. */
void device_current(const struct traced_thread *thread, struct end_record *end);

void device_context_ended(void);
void device_start_afresh(void);
void device_after_fork(void);

/* Planning copies a pointer into each module on the default stream, and returns before the copy has
 * landed. A first execution on a non-blocking stream races with it. Alone it nearly always loses,
 * but tracing slows the copy: the kernel then reads a null pointer. So the copy is waited for. */
void device_await_default_stream(void);
