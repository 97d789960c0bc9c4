#include "interposer/calls/shortcut.h"

#include "interposer/checks/checks.h"
#include "interposer/stacks/autograd.h"

void shortcut_learn(const struct cufft_call *cufft, const void *depth) {
    struct traced_thread *thread = cufft->call.thread;
    struct known_site site;
    if (!thread || !thread->ring || sanitize_is_on || !call_site_last_known(&thread->sites, &site))
        return;
    const int *handle = cufft->arguments->handle;
    if (handle && cufft->handle_state != HANDLE_LIVE)
        return;
    const struct entry *entry = cufft->call.entry;
    if (autograd_is_caller(entry->caller)) /* each of its calls may belong to another node */
        return;
    if (plans_outlast_recordings && api_entries[entry->api].role == ROLE_SETTING)
        return;
    *shortcut_slot(thread, entry->caller, handle ? *handle : 0) =
        (struct repeat){.caller = entry->caller,
                        .depth = depth,
                        .route_key = route_key(entry->api, entry->route),
                        .handle = handle ? *handle : 0,
                        .unloads = thread->sites.unloads,
                        .plan = cufft->plan,
                        .entry = cufft->entry,
                        .function = cufft->call.target.function,
                        .site = site};
}

COLD void shortcut_leave_slowly(struct traced_thread *thread, enum api api, const void *caller,
                                int status) {
    const struct entry entry = {.api = api, .caller = caller};
    struct cufft_call cufft = {
        .call = {.thread = thread, .entry = &entry, .is_cufft = true, .announced = true}};
    cufft_leave(&cufft, status);
}
