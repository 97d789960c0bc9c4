#include "recorder/measure/glue.h"

#include "recorder/measure/gpu_work.h"

/* A shift of three axes takes CuPy eight copies, and two such shifts may meet. */
enum { MOST_LANES = 32, MOST_WAITING = 32, MOST_ROWS = 1 << 14 };

struct transform {
    int64_t stack_id;
    int64_t shape_id;
};

struct piece {
    int64_t work_kind_id;
    int64_t time_ns;
    enum movement movement;
};

/* The work of one thread on one stream. Its latest pieces wait to see whether a transform follows.
 */
struct lane {
    uint32_t tid;
    uint32_t stream;
    uint16_t device;
    bool follows_transform; /* with nothing but glue since */
    struct transform transform;
    int64_t last_ns;
    size_t waiting_count;
    struct piece waiting[MOST_WAITING];
};

struct glue {
    struct process *process;
    struct map rows;
    struct lane lanes[MOST_LANES];
    size_t lane_count;
};

static void add_piece(struct glue *glue, const struct piece *piece, struct transform transform,
                      bool is_before) {
    static const char *const names[MOVEMENT_COUNT] = {[MOVEMENT_COPY] = "copy",
                                                      [MOVEMENT_CAST] = "cast",
                                                      [MOVEMENT_TRANSPOSE] = "transpose",
                                                      [MOVEMENT_SHIFT] = "shift",
                                                      [MOVEMENT_PAD] = "pad",
                                                      [MOVEMENT_SCALE] = "scale",
                                                      [MOVEMENT_MIRROR] = "mirror",
                                                      [MOVEMENT_PRODUCT] = "window"};
    struct recording *recording = glue->process->recording;
    const int64_t key[] = {piece->work_kind_id, transform.stack_id, transform.shape_id,
                           2 * (int64_t)piece->movement + is_before};
    struct glue_row *row = map_find(&glue->rows, key, sizeof key);
    if (!row && (!recording_has_room_for_kinds(recording) || map_count(&glue->rows) == MOST_ROWS)) {
        process_count_loss(glue->process, LOSS_NO_ROOM);
        return;
    }
    if (!row) {
        row = STORE_NEW(recording->store, glue);
        map_add(&glue->rows, key, sizeof key, row);
        row->work_kind_id = piece->work_kind_id;
        row->stack_id = transform.stack_id;
        row->shape_id = transform.shape_id;
        row->kind = names[piece->movement];
        row->is_before = is_before;
    }
    row->count++;
    add_to(&row->total_ns, piece->time_ns);
    store_changed(&row->entity);
}

/* What waits has prepared no transform, so it goes to the one before it, if any. */
static void give_to_earlier(struct glue *glue, struct lane *lane) {
    for (size_t i = 0; lane->follows_transform && i < lane->waiting_count; i++) {
        enum movement movement = lane->waiting[i].movement;
        /* These begin a new array, which is no result of that transform. */
        lane->follows_transform = movement != MOVEMENT_FILL && movement != MOVEMENT_PAD;
        if (lane->follows_transform)
            add_piece(glue, &lane->waiting[i], lane->transform, false);
    }
    lane->waiting_count = 0;
}

static void end_chain(struct glue *glue, struct lane *lane) {
    give_to_earlier(glue, lane);
    lane->follows_transform = false;
}

/* A fill and then a copy pad an array. Any other fill may be of anything, and is left out. */
static void take_transform(struct glue *glue, struct lane *lane, const struct cufft_call *call) {
    lane->transform = (struct transform){call->stack_id, call->shape_id};
    lane->follows_transform = true;
    for (size_t i = 0; i < lane->waiting_count; i++) {
        struct piece *piece = &lane->waiting[i];
        if (piece->movement == MOVEMENT_FILL && i + 1 < lane->waiting_count &&
            piece[1].movement == MOVEMENT_COPY)
            piece[0].movement = piece[1].movement = MOVEMENT_PAD;
        if (piece->movement != MOVEMENT_FILL)
            add_piece(glue, piece, lane->transform, true);
    }
    lane->waiting_count = 0;
}

/* The lane that has been still for longest makes way for a new one. */
static struct lane *lane_of(struct glue *glue, const struct work *work) {
    struct lane *stalest = glue->lanes;
    for (struct lane *lane = glue->lanes; lane < glue->lanes + glue->lane_count; lane++) {
        if (lane->tid == work->launch.tid && lane->stream == work->stream &&
            lane->device == work->device)
            return lane;
        stalest = lane->last_ns < stalest->last_ns ? lane : stalest;
    }
    struct lane *lane = glue->lane_count < MOST_LANES ? &glue->lanes[glue->lane_count++] : stalest;
    end_chain(glue, lane);
    lane->tid = work->launch.tid;
    lane->stream = work->stream;
    lane->device = work->device;
    return lane;
}

void glue_take_work(struct measures *measures, const struct event *event) {
    struct glue *glue = measures->glue;
    const struct work *work = event->work.work;
    const struct cufft_call *call = event->work.within;
    /* A sample does not show what ran next to what. A framework plans after it has prepared the
     * input, so what planning launches parts nothing. */
    if (glue->process->row->sampled || !work->launch.correlation ||
        (call && call->role != ROLE_EXEC))
        return;
    struct lane *lane = lane_of(glue, work);
    lane->last_ns = work->time.start_ns;
    if (call) {
        take_transform(glue, lane, call);
        return;
    }
    enum movement movement = event->work.movement;
    struct piece last =
        lane->waiting_count ? lane->waiting[lane->waiting_count - 1] : (struct piece){0};
    if (!only_moves_data(movement) || last.movement == MOVEMENT_PRODUCT ||
        lane->waiting_count == MOST_WAITING)
        end_chain(glue, lane);
    /* An stft pads its signal, and multiplies the frames by its window. */
    if (movement == MOVEMENT_PRODUCT && last.movement == MOVEMENT_PAD)
        lane->waiting[lane->waiting_count++] =
            (struct piece){last.work_kind_id, last.time_ns, MOVEMENT_PRODUCT};
    if (movement != MOVEMENT_NONE)
        lane->waiting[lane->waiting_count++] = (struct piece){
            gpu_work_last_kind_id(measures->gpu_work), length_ns(work->time), movement};
    /* These finish a transform, and prepare none. */
    if (movement == MOVEMENT_SCALE || movement == MOVEMENT_MIRROR)
        give_to_earlier(glue, lane);
}

void glue_create(struct measures *measures, const struct event *event) {
    (void)event;
    measures->glue = memory_allocate(sizeof *measures->glue);
    measures->glue->process = measures->process;
}

void glue_close(struct measures *measures, const struct event *event) {
    (void)event;
    struct glue *glue = measures->glue;
    for (size_t i = 0; i < glue->lane_count; i++)
        end_chain(glue, &glue->lanes[i]);
    map_clear(&glue->rows, store_release);
    free(glue);
}
