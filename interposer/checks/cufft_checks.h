/* What is gathered around the program's cuFFT calls. */
#pragma once

#include "interposer/checks/checks.h"

struct cufft_call;

/* Under `sanitize`, before anything else looks at the call's handle: gives it its real value. */
void cufft_checks_resolve_handle(struct cufft_call *cufft, const struct entry *entry);

/* For a recorded call, before it begins. */
void cufft_checks_begin(struct cufft_call *cufft, uint16_t stack_slot, bool is_first_run);

/* Under `sanitize`, in place of call_leave for a call that has succeeded and is no planning. */
void cufft_checks_leave(struct cufft_call *cufft);

/* Under `sanitize`, last of all for a call that has made a handle. */
void cufft_checks_issue_handle(struct cufft_call *cufft);
