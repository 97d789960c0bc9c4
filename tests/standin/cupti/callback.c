/* The one subscriber. It can be called on entry to and exit from every driver function, with no
 * functionParams; callbacks of the other domains can be enabled and never come. */
#include "tests/standin/cupti/parts.h"

#include <stdatomic.h>

/* The build makes these from NVIDIA's lists of ids. */
static const char *const driver_names[CUPTI_DRIVER_TRACE_CBID_SIZE] = {
#include "driver_names.inc"
};
static const char *const runtime_names[CUPTI_RUNTIME_TRACE_CBID_SIZE] = {
#include "runtime_names.inc"
};

static struct CUpti_Subscriber_st {
    _Atomic CUpti_CallbackFunc callback;
    void *_Atomic argument;
    atomic_bool wants[CUPTI_DRIVER_TRACE_CBID_SIZE];
} subscriber;
atomic_bool callback_was_used;

void callback_fire(struct driver_call *call, CUpti_ApiCallbackSite site) {
    CUpti_CallbackFunc callback = subscriber.callback;
    if (!callback || !subscriber.wants[call->id])
        return;
    CUpti_CallbackData data = {.callbackSite = site,
                               .functionName = driver_names[call->id],
                               .functionReturnValue = &call->status,
                               .context = call->context,
                               .correlationData = &call->correlation_data,
                               .correlationId = call->correlation_id};
    callback(subscriber.argument, CUPTI_CB_DOMAIN_DRIVER_API, call->id, &data);
}

static void want_all(bool wanted) {
    for (int id = 0; id < CUPTI_DRIVER_TRACE_CBID_SIZE; id++)
        subscriber.wants[id] = wanted;
}

void callback_reset(void) {
    want_all(false);
    subscriber.callback = NULL;
}

bool callback_has_subscriber(void) {
    return subscriber.callback != NULL;
}

static bool is_subscribed(CUpti_SubscriberHandle handle) {
    return handle == &subscriber && subscriber.callback;
}

static void ignore(void *argument, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                   const void *data) {
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *handle, CUpti_CallbackFunc callback,
                           void *argument) {
    if (!handle)
        return CUPTI_ERROR_INVALID_PARAMETER;
    CUptiResult status = session_start();
    if (status != CUPTI_SUCCESS)
        return status;
    CUpti_CallbackFunc none = NULL;
    if (shared_count() ||
        !atomic_compare_exchange_strong(&subscriber.callback, &none, callback ? callback : ignore))
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    subscriber.argument = argument;
    callback_was_used = true;
    *handle = &subscriber;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle handle) {
    if (shared_unsubscribe(handle))
        return CUPTI_SUCCESS;
    if (!is_subscribed(handle))
        return CUPTI_ERROR_INVALID_PARAMETER;
    callback_reset();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle handle,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id) {
    bool of_driver = domain == CUPTI_CB_DOMAIN_DRIVER_API;
    if (!is_subscribed(handle) || (of_driver && id >= CUPTI_DRIVER_TRACE_CBID_SIZE))
        return CUPTI_ERROR_INVALID_PARAMETER;
    if (of_driver)
        subscriber.wants[id] = enable;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(uint32_t enable, CUpti_SubscriberHandle handle,
                              CUpti_CallbackDomain domain) {
    if (!is_subscribed(handle))
        return CUPTI_ERROR_INVALID_PARAMETER;
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API)
        want_all(enable);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t id, const char **name) {
    if (!name)
        return CUPTI_ERROR_INVALID_PARAMETER;
    *name = NULL;
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API && id < CUPTI_DRIVER_TRACE_CBID_SIZE)
        *name = driver_names[id];
    if (domain == CUPTI_CB_DOMAIN_RUNTIME_API && id < CUPTI_RUNTIME_TRACE_CBID_SIZE)
        *name = runtime_names[id];
    return *name ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}
