/* Shares out what each scenario gains among the stacks and shapes whose time it removes, in the
 * `saving` table. Gains are settled every few milliseconds, among those who lost time meanwhile, so
 * that a part of the run that the GPU bounds is told from one that the host does. */
#pragma once

#include "recorder/measure/model/scenarios.h"
#include "recorder/store/process.h"

enum piece {
    PIECE_PLANNING,
    PIECE_FIRST_PLAN,
    PIECE_SIZE_QUERY,
    PIECE_RELOAD,
    PIECE_ALLOCATION,
    PIECE_LOOP,
    PIECE_FFT,
    PIECE_GLUE,
    PIECE_TRANSFER,
    PIECE_GPU_WORK,
    PIECE_COUNT
};

/* Time that the scenarios of a piece remove. The members are those of the table. */
struct claim {
    enum piece piece;
    int64_t stack_id;
    int64_t shape_id;
    int64_t time_ns;
    int64_t wait_ns;
    int64_t certain_ns;
};

struct savings {
    struct map shares;
    struct {
        struct share *first; /* those who have claimed since, or else before, the last settling */
        bool is_settled;
        struct share *latest;
    } pieces[PIECE_COUNT];
    struct clocks settled; /* how much of each scenario's gain has been shared out */
};

void savings_claim(struct savings *savings, struct process *process, struct claim claim);

/* `end` is when all that has happened so far would be over. */
void savings_settle(struct savings *savings, const struct clocks *end);

void savings_clear(struct savings *savings);
