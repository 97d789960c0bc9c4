/* What the files that explain a failed call share. */
#pragma once

#include "analyzer/findings/rule.h"

/* Values of cufftResult. */
enum {
    INVALID_PLAN = 1,
    ALLOC_FAILED = 2,
    INVALID_VALUE = 4,
    INTERNAL_ERROR = 5,
    EXEC_FAILED = 6,
    SETUP_FAILED = 7,
    INVALID_SIZE = 8,
    INVALID_DEVICE = 11,
    NOT_IMPLEMENTED = 14,
    LICENSE_ERROR = 15,
    NOT_SUPPORTED = 16
};

/* Values of CUresult. */
enum { OUT_OF_MEMORY = 2, CONTEXT_IS_DESTROYED = 709 };

/* Such a status says nothing of the arguments. */
static inline bool is_vague(int status) {
    return status == ALLOC_FAILED || status == INTERNAL_ERROR || status == EXEC_FAILED ||
           status == SETUP_FAILED || status == INVALID_DEVICE;
}

/* Returns whether that was the cause, and then has given the evidence and the fix. */
bool explain_lack_of_memory(struct blame *blame, int status);
