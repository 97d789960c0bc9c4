/* What the files of the checker share. */
#pragma once

#include "cuda/footprint.h"
#include "recorder/measure/check/checker.h"
#include "recorder/state/plans.h"

/* What the process has told of a thread's call or operation. */
struct facts {
    unsigned told; /* a bit for each enum fact */
    struct {
        uint64_t first;
        uint64_t second;
    } of[FACT_COUNT];
    int refusal;           /* the CUresult of a call inside it that lacked memory, or 0 */
    int64_t refused_bytes; /* if that was an allocation */
};

static inline bool facts_tell(const struct facts *facts, enum fact fact) {
    return facts->told >> fact & 1;
}

enum unchecked {
    UNCHECKED_BUFFERS,
    UNCHECKED_BOUNDS,
    UNCHECKED_DATA,
    UNCHECKED_LOST,
    UNCHECKED_COUNT
};

/* Where a plan's data lies from its pointers, which is dear to work out at every execution. */
struct known_layout {
    struct shape shape;
    bool is_padded;
    struct footprint sides[SIDE_WORK_AREA];
};

enum { KNOWN_LAYOUTS = 16 };

struct checker {
    struct process *process;
    const struct state *state;
    struct facts *facts[SPOOL_RINGS];
    struct known_layout layouts[KNOWN_LAYOUTS]; /* each at a place that its shape decides */
    struct map mistakes;
    struct map failed_kinds;
    struct map surveys;
    struct races *races;
    struct contents *contents;
    int64_t executions;
    int64_t unchecked[UNCHECKED_COUNT];
};

/* A call that is made a part of a finding. */
struct culprit {
    enum api api;
    int64_t time_ns;
    int64_t stack_id;
    int64_t shape_id;
    int64_t plan_stack_id;
};

/* An execution whose plan says what it touches. */
struct execution {
    struct culprit culprit;
    const struct call *call;
    const struct plan *plan;
    const struct facts *facts;
    bool is_in_place;
    struct footprint sides[SIDE_COUNT]; /* a work area that cuFFT holds has made-up addresses */
};

/* The columns of the table that say what is wrong. */
struct mistake {
    const char *cause;
    const char *detail;
    const char *buffer;
    const char *other;
    int64_t other_stack_id;
    uint64_t amount;
    uint64_t other_amount;
};

extern const char *const side_names[SIDE_COUNT];

/* mistakes.c */
void mistakes_add(struct checker *checker, const struct culprit *culprit, struct mistake mistake);

/* bounds.c: what the arguments and the allocations show. The first says whether the memory of
 * the data was known. The second is for cufftSetWorkArea. */
bool bounds_check(struct checker *checker, const struct execution *execution);
void bounds_check_work_area(struct checker *checker, const struct culprit *culprit,
                            const struct facts *facts);

/* races.c */
struct races *races_create(void);
void races_free(struct races *races);
void races_note_barrier(struct races *races);
void races_forget(struct races *races, const struct footprint *allocated);
void races_check(struct checker *checker, const struct execution *execution);
void races_take_operation(struct checker *checker, const struct operation_record *operation,
                          const struct culprit *culprit, uint32_t ring);

/* contents.c: what copies and the data show of what a buffer holds. */
struct contents *contents_create(void);
void contents_forget(struct contents *contents, const struct footprint *written);
void contents_check(struct checker *checker, const struct execution *execution);
void contents_take_operation(struct checker *checker, const struct operation_record *operation,
                             const struct culprit *culprit, const struct facts *facts);

/* surveys.c */
void surveys_add(struct checker *checker, const struct execution *execution);

/* failures.c */
void failures_note_inner_call(struct facts *facts, const struct call *call);
void failures_add(struct checker *checker, const struct call *call, const struct facts *facts);

static inline struct footprint footprint_of_copy(const struct operation_record *copy,
                                                 struct copy_side side) {
    return side.start ? footprint_of_rows(side.start, copy->row_bytes, copy->rows, side.pitch)
                      : (struct footprint){0};
}

/* The real side of an R2C or a C2R. */
static inline enum side real_side_of(const struct shape *shape) {
    return shape->transform == TRANSFORM_R2C ? SIDE_INPUT : SIDE_OUTPUT;
}
