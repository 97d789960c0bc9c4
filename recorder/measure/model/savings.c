#include "recorder/measure/model/savings.h"

#include <math.h>
#include <stddef.h>

/* Past this, further shapes share one row with their stack. */
enum { MANY_SHARES = 1 << 14 };

struct share {
    struct saving_row row;
    struct share *next;
    bool is_listed;
    double time_ns; /* claimed lately */
    double wait_ns;
};

/* Which column each scenario's gain goes to, and by what it is shared out. */
static const struct {
    enum scenario scenario;
    enum piece piece;
    size_t column;
    bool by_time;
    bool by_wait;
    enum scenario baseline; /* from which the gain is counted */
} gains[] = {
#define COLUMN(name) offsetof(struct saving_row, name)
    {NO_PLANNING, PIECE_PLANNING, COLUMN(saved_ns), true, false, AS_IT_IS},
    {NO_PLANNING_WORK, PIECE_PLANNING, COLUMN(work_saved_ns), true, false, AS_IT_IS},
    {NO_PLANNING_WAIT, PIECE_PLANNING, COLUMN(wait_saved_ns), false, true, AS_IT_IS},
    {NO_FIRST_PLAN, PIECE_FIRST_PLAN, COLUMN(saved_ns), true, false, AS_IT_IS},
    {NO_SIZE_QUERIES, PIECE_SIZE_QUERY, COLUMN(saved_ns), true, true, AS_IT_IS},
    {NO_RELOADS, PIECE_RELOAD, COLUMN(saved_ns), true, true, AS_IT_IS},
    {NO_ALLOCATIONS, PIECE_ALLOCATION, COLUMN(saved_ns), true, true, AS_IT_IS},
    {NO_LOOPS, PIECE_LOOP, COLUMN(saved_ns), true, false, AS_IT_IS},
    {NO_FFT, PIECE_FFT, COLUMN(saved_ns), true, false, AS_IT_IS},
    {HALF_FFT, PIECE_FFT, COLUMN(half_saved_ns), true, false, AS_IT_IS},
    {NO_BLUESTEIN, PIECE_FFT, COLUMN(wait_saved_ns), false, true, NO_FFT},
    {NO_GLUE, PIECE_GLUE, COLUMN(saved_ns), true, false, AS_IT_IS},
    {HALF_GLUE, PIECE_GLUE, COLUMN(half_saved_ns), true, false, AS_IT_IS},
    {NO_TRANSFERS, PIECE_TRANSFER, COLUMN(saved_ns), true, false, AS_IT_IS},
    {NO_GPU_WORK, PIECE_GPU_WORK, COLUMN(saved_ns), true, false, AS_IT_IS},
    {HALF_GPU_WORK, PIECE_GPU_WORK, COLUMN(half_saved_ns), true, false, AS_IT_IS},
};

static struct share *share_of(struct savings *savings, struct process *process,
                              const struct claim *claim) {
    static const char *const names[PIECE_COUNT] = {
        "planning", "first plan", "size query", "reload",   "allocation",
        "loop",     "fft",        "glue",       "transfer", "GPU work"};
    int64_t key[] = {claim->piece, claim->stack_id, claim->shape_id};
    struct share *share = map_find(&savings->shares, key, sizeof key);
    bool has_room = recording_has_room_for_kinds(process->recording);
    if (!share && (!has_room || map_count(&savings->shares) >= MANY_SHARES)) {
        key[1] *= has_room;
        key[2] = 0;
        share = map_find(&savings->shares, key, sizeof key);
    }
    if (share)
        return share;
    share = store_new(process->recording->store, TABLE_saving, sizeof *share);
    share->row.process_id = process->row->id;
    share->row.piece = names[claim->piece];
    share->row.stack_id = key[1];
    share->row.shape_id = key[2];
    map_add(&savings->shares, key, sizeof key, share);
    return share;
}

void savings_claim(struct savings *savings, struct process *process, struct claim claim) {
    __typeof__(*savings->pieces) *piece = &savings->pieces[claim.piece];
    for (; piece->is_settled && piece->first; piece->first = piece->first->next)
        piece->first->is_listed = false;
    piece->is_settled = false;
    struct share *share = piece->latest;
    if (!share || share->row.stack_id != claim.stack_id || share->row.shape_id != claim.shape_id)
        share = piece->latest = share_of(savings, process, &claim);
    if (!share->is_listed) {
        share->next = piece->first;
        share->is_listed = true;
        share->time_ns = share->wait_ns = 0;
        piece->first = share;
    }
    share->time_ns += (double)claim.time_ns;
    share->wait_ns += (double)claim.wait_ns;
    add_to(&share->row.time_ns, claim.time_ns);
    add_to(&share->row.wait_ns, claim.wait_ns);
    add_to(&share->row.certain_ns, claim.certain_ns);
    store_changed(&share->row.entity);
}

static double weight_of(const struct share *share, size_t gain) {
    return 1 + gains[gain].by_time * share->time_ns + gains[gain].by_wait * share->wait_ns;
}

/* A gain can shrink again, when a wait takes back what the host had won. */
void savings_settle(struct savings *savings, const struct clocks *end) {
    for (size_t gain = 0; gain < sizeof gains / sizeof *gains; gain++) {
        enum scenario scenario = gains[gain].scenario;
        struct share *first = savings->pieces[gains[gain].piece].first;
        savings->pieces[gains[gain].piece].is_settled = true;
        double more_ns =
            end->ns[gains[gain].baseline] - end->ns[scenario] - savings->settled.ns[scenario];
        if (!first || fabs(more_ns) < 1)
            continue;
        savings->settled.ns[scenario] += more_ns;
        double weights = 0;
        for (const struct share *share = first; share; share = share->next)
            weights += weight_of(share, gain);
        for (struct share *share = first; share; share = share->next) {
            int64_t *saved_ns = (int64_t *)((char *)&share->row + gains[gain].column);
            double sum_ns = (double)*saved_ns + more_ns * weight_of(share, gain) / weights;
            *saved_ns = llround(fmax(-0x1p62, fmin(sum_ns, 0x1p62)));
            store_changed(&share->row.entity);
        }
    }
}

void savings_clear(struct savings *savings) {
    map_clear(&savings->shares, store_release);
}
