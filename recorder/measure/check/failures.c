#include "recorder/measure/check/parts.h"

#include "recorder/state/allocations.h"

/* NULL if it is the plan's, or if that is not known. */
static const char *context_of(const struct call *call) {
    const struct plan *plan = call->plan;
    if (!plan || !plan->context || plan->spans_devices || call->end.context == plan->context)
        return NULL;
    return !call->end.context                 ? "none"
           : call->end.device == plan->device ? "other"
                                              : "other device";
}

/* Loading a module needs memory too, and cuFFT calls its failure an internal error. */
void failures_note_inner_call(struct facts *facts, const struct call *call) {
    enum { CUDA_OUT_OF_MEMORY = 2 };
    if (call->status == CUDA_OUT_OF_MEMORY)
        facts->refusal = CUDA_OUT_OF_MEMORY;
    if (call->role == ROLE_ALLOC && !call_succeeded(call))
        facts->refused_bytes = most(0, (int64_t)call->end.bytes);
}

void failures_add(struct checker *checker, const struct call *call, const struct facts *facts) {
    struct recording *recording = checker->process->recording;
    if (!call->kind_id || !recording_has_room_for_kinds(recording) ||
        map_find(&checker->failed_kinds, &call->kind_id, sizeof call->kind_id))
        return;
    map_add(&checker->failed_kinds, &call->kind_id, sizeof call->kind_id, checker);
    struct failure_row *row = STORE_NEW(recording->store, failure);
    row->event_kind_id = call->kind_id;
    row->plan_stack_id = call->plan ? call->plan->stack_id : 0;
    row->context = context_of(call);
    row->driver_status = facts->refusal ? facts->refusal : (int32_t)call->end.hash;
    row->asked_bytes = facts->refused_bytes;
    row->free_bytes = most(0, (int64_t)call->end.bytes);
    row->program_bytes = allocations_device_bytes(checker->state->allocations);
    store_release(row);
    recording->has_new_mistake = true;
}
