/* The functions of the libcupti in use, which is loaded at run time. */
#pragma once

#include "platform/libraries.h"

#include <cupti.h>

#define CUPTI_FUNCTIONS(FUNCTION)                                                                  \
    FUNCTION(cuptiGetVersion)                                                                      \
    FUNCTION(cuptiGetResultString)                                                                 \
    FUNCTION(cuptiGetTimestamp)                                                                    \
    FUNCTION(cuptiGetCallbackName)                                                                 \
    FUNCTION(cuptiSubscribe)                                                                       \
    FUNCTION(cuptiUnsubscribe)                                                                     \
    FUNCTION(cuptiEnableCallback)                                                                  \
    FUNCTION(cuptiSetThreadIdType)                                                                 \
    FUNCTION(cuptiFinalize)                                                                        \
    FUNCTION(cuptiActivityEnable)                                                                  \
    FUNCTION(cuptiActivityDisable)                                                                 \
    FUNCTION(cuptiActivitySetAttribute)                                                            \
    FUNCTION(cuptiActivityRegisterCallbacks)                                                       \
    FUNCTION(cuptiActivityFlushAll)                                                                \
    FUNCTION(cuptiActivityGetNextRecord)                                                           \
    FUNCTION(cuptiActivityGetNumDroppedRecords)

typedef CUptiResult cupti_api_switch(CUpti_CallbackId id, uint8_t enable);

struct cupti {
#define FUNCTION(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
    CUPTI_FUNCTIONS(FUNCTION)
    /* These may be NULL. */
    FUNCTION(cuptiActivityConfigureUnifiedMemoryCounter)
#undef FUNCTION
    cupti_api_switch *cuptiActivityEnableDriverApi;
    cupti_api_switch *cuptiActivityEnableRuntimeApi;
    bool is_shared; /* with another subscriber: see sharing.h */
    uint32_t version;
    struct library library;
};

extern struct cupti cupti;

/* False if the library lacks a function that is needed. */
bool cupti_bind(const struct library *library);

/* Whether a driver or runtime function puts work on the GPU. Its name says, in every version. */
bool cupti_is_launch(CUpti_CallbackDomain domain, CUpti_CallbackId id);

/* No domain has ids this high. */
enum { CUPTI_CALLBACK_IDS = 1536 };
