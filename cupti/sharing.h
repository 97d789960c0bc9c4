/* CUPTI as one of several subscribers, which takes the _v2 form of each function.
 *
 * CUPTI refuses to mix the two forms, and the first subscriber decides for all. So fftscope never
 * asks for this itself: it joins a profiler that has subscribed and allows others. */
#pragma once

#include "cupti/functions.h"

/* The first CUPTI in which a subscriber can allow others. */
enum { SEVERAL_SUBSCRIBERS_FROM_VERSION = 130200 };

/* `parameters` is the last argument of cuptiSubscribe_v2. */
bool sharing_is_allowed_by(const void *parameters);

/* Whether CUPTI lets the attribute be set only while no subscriber has any activity enabled. */
bool sharing_hinders_attribute(uint32_t attribute);

/* Binds `cupti` to the library that holds `their_function`, with functions that act for our own
 * subscription alone. False if that library or the driver cannot serve several subscribers. */
bool sharing_bind(const void *their_function, int driver_version);
