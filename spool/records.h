/* The records that leave a traced process. Both ends come from one build, so the layout is free to
 * change with SPOOL_VERSION. Each record is a multiple of 8 bytes; text follows its struct and ends
 * in NUL. Times are readings of clock_now_ns(), and 0 in records that only describe later ones. */
#pragma once

#include "cuda/driver.h"
#include "cuda/shape.h"
#include "platform/thread.h"

#include <stdint.h>

enum record_type {
    /* In a thread's ring. */
    RECORD_THREAD = 1,
    RECORD_SETTING,
    RECORD_GPU_SOURCE,
    RECORD_DEVICE_WANTED,
    RECORD_DEVICE,
    RECORD_LIBRARY,
    RECORD_STACK,
    RECORD_SHAPE,
    RECORD_BEGIN,
    RECORD_END,
    RECORD_PHASE_BEGIN,
    RECORD_PHASE_END,
    RECORD_CAPTURED,
    RECORD_FACT,
    RECORD_OPERATION,
    RECORD_EARLIER_PLAN,
    RECORD_NODES,
    /* In either kind of ring. */
    RECORD_SPAN,
    /* In the GPU ring, which is in no order of time. */
    RECORD_KERNEL_NAME,
    RECORD_LAUNCH,
    RECORD_WORK,
    RECORD_DELIVERED,
    RECORD_TYPE_COUNT,
};

enum { RECORD_MAX_BYTES = 8192 };

struct record {
    uint16_t type;
    uint16_t bytes;
    uint32_t value; /* each type says what it is */
    int64_t time_ns;
};

#define RECORD(kind, variable, small, time)                                                        \
    ((struct record){RECORD_##kind, sizeof(variable), (uint32_t)(small), (time)})

/* The ring has a new owner; value is its tid. */
struct thread_record {
    struct record record;
    char name[THREAD_NAME_BYTES];
};

/* RECORD_SETTING is a struct record and then a key and its value; record.value counts their bytes.
 * The keys are those of the `setting` table, and these, which describe the process. */
#define SETTING_ARGUMENTS "arguments" /* each ended by NUL */
#define SETTING_NAME "name"
#define SETTING_PARENT "parent"
#define SETTING_RANK "rank"
#define SETTING_GPU_NOTE "gpu_note"
#define SETTING_JIT_RECORDS "jit_records"
#define SETTING_SANITIZE "sanitize"
#define SETTING_PYTHON_BLOCK "python_block"
#define SETTING_EARLIER_CALLS "earlier_calls" /* before the window: "driver", "plans", "unseen" */

/* RECORD_GPU_SOURCE is a bare struct record, whose value says where GPU times come from. */
enum gpu_source {
    GPU_SOURCE_NONE,
    GPU_SOURCE_CUPTI,
    GPU_SOURCE_CUPTI_SAMPLES,
    GPU_SOURCE_EVENTS, /* which are samples too */
    GPU_SOURCE_HANDED_OVER,
    GPU_SOURCE_COUNT,
};

/* The process is about to make a context on this device. */
struct device_wanted_record {
    struct record record;
    uint8_t uuid[16];
};

/* value is its ordinal. */
struct device_record {
    struct record record;
    struct device_facts device;
};

/* A program or library that this thread's stacks run through. Its path follows. */
struct library_record {
    struct record record;
    uint64_t bias;
    uint64_t start;
    uint64_t end;
};

/* A thread keeps its recent stacks in numbered slots; value is the slot that this one goes in. The
 * return addresses follow, and then for each Python frame its line, file and function as text. */
struct stack_record {
    struct record record;
    uint32_t native_frames;
    uint32_t python_frames;
    int64_t walk_ns; /* how long it took to read, unless a span says so */
};

enum { STACK_SLOTS = 1024, STACK_SLOT_ONCE = STACK_SLOTS, STACK_SLOT_NONE };

/* A node of PyTorch's autograd graph. Threads count from 1, and 0 stands for no node. */
struct autograd_node {
    uint64_t thread;
    uint64_t number;
};

/* The nodes of the next call, if that has has_nodes. */
struct nodes_record {
    struct record record;
    struct autograd_node made;    /* the thread's latest, if this is its first execution since */
    struct autograd_node running; /* in the backward pass */
};

/* What the next call asks to have planned, or asks the size of. value is 1 for a real transform
 * that is given embeds. */
struct shape_record {
    struct record record;
    struct shape shape;
};

#define STREAM_UNKNOWN UINT64_MAX

/* The next call is on a handle that was made before the window opened; value is its plan. */
struct earlier_plan_record {
    struct record record;
    struct shape shape; /* of rank 0 if it is not known */
    uint64_t stream;
    uint64_t work_area;
    uint64_t work_bytes;
    uint64_t context;
    int16_t device;
    uint8_t is_planned;
    uint8_t has_embeds;
    uint8_t hides_buffers;
    uint8_t spans_devices;
    uint16_t caller_allocates;
};

enum handle_state { HANDLE_NONE, HANDLE_UNKNOWN, HANDLE_UNPLANNED, HANDLE_LIVE, HANDLE_DESTROYED };

/* A call has begun; value is its enum api. It is written first, so that it tells of a call that
 * never returns. A driver call may begin and end inside a cuFFT call.
 *
 *   role                 plan                  first                  second
 *   exec                 the plan              input                  output
 *   setting              the plan              the value set
 *   unload, free         -                     module, address
 *   map                  -                     address                bytes
 *   sync                 launches in frame     stream or event        the frame's start, or 0
 *   callback             processor time, us    -                      stream
 *   event, order         -                     event                  stream                  */
struct begin_record {
    struct record record;
    uint32_t plan; /* counted from 1 in each process */
    uint16_t stack_slot;
    int8_t direction;
    uint8_t handle_state : 3;
    uint8_t follows_exec : 1; /* the thread has launched nothing else since its last execution */
    uint8_t may_wait : 1;     /* it has launched something since it last waited for the GPU */
    uint8_t has_nodes : 1;    /* a nodes_record was written for it */
    uint8_t unused : 2;       /* so that the byte is written without being read */
    uint64_t first;
    uint64_t second;
};

/* The innermost call has returned; value is its status. Most are a bare struct record. After a
 * failed cuFFT call, STACK_SLOT_ONCE holds its whole stack, `bytes` is the device's free memory,
 * and `hash` is the status with which the driver refused to tell that. */
struct end_record {
    struct record record;
    uint64_t object;  /* the module or address made; for a plan, its instance of libcufft */
    uint64_t bytes;   /* of the image, allocation or work area */
    uint64_t hash;    /* of the image */
    uint64_t context; /* unique in the process; 0 if none is current */
    int64_t device;   /* -1 if no context is current */
};

/* One of the program's NVTX ranges has begun; value is its slot. The first slots are its thread's,
 * for pushed ranges. The rest are the process's, for started ones, which may end in any ring. Only
 * the used part of the name is written. RECORD_PHASE_END is a bare struct record. */
enum { PHASE_THREAD_SLOTS = 32, PHASE_PROCESS_SLOTS = 64, PHASE_NAME_BYTES = 96 };

struct phase_record {
    struct record record;
    char name[PHASE_NAME_BYTES];
};

#define PHASE_OTHERS "(other phases)"

/* The open cuFFT call has launched work that a graph has captured. The members are as in struct
 * work_record. */
struct captured_record {
    struct record record;
    uint64_t name_hash;
    uint64_t size;
};

/* What only the process itself can tell of the call or the operation that ends next. */
enum fact {
    FACT_POINTERS,        /* what its first and its second pointer are, as enum pointer_kind */
    FACT_STALE_HANDLE,    /* the plan that had the handle, or 0; and whether another has it now */
    FACT_INPUT_DESTROYED, /* the plan that overwrote what it reads */
    FACT_NOT_HERMITIAN,   /* the billionths of the input's energy that break the symmetry */
    FACT_OVERFLOW,        /* how many output values are not finite, and of how many */
    FACT_DATA_READ,
    FACT_INPUT_SURVEYED, /* the hash of the whole input, and whether it is complex data but real */
    FACT_OUTPUT_REAL,
    FACT_COUNT,
};

enum pointer_kind { POINTER_UNASKED, POINTER_CUDA, POINTER_REACHABLE_HOST, POINTER_HOST };

/* value is its enum fact. */
struct fact_record {
    struct record record;
    uint64_t first;
    uint64_t second;
};

/* Under `sanitize`, what the program's own driver calls do to buffers and to the order of work. */
enum operation {
    OPERATION_KERNEL, /* or other work whose buffers are not known */
    OPERATION_COPY,   /* or a memset, which reads nothing */
    OPERATION_RECORD_EVENT,
    OPERATION_AWAIT_EVENT,
    OPERATION_SYNC_STREAM,
    OPERATION_SYNC_EVENT,
    OPERATION_BARRIER, /* it waits for all work, or may order work in ways that are not followed */
    OPERATION_CREATE_STREAM,
    OPERATION_DESTROY_STREAM,
    OPERATION_BEGIN_CAPTURE,
    OPERATION_END_CAPTURE,
    OPERATION_INSTANTIATE, /* `object` now runs the graph `graph` */
    OPERATION_DESTROY_GRAPH,
    OPERATION_LAUNCH_GRAPH,
    OPERATION_COUNT,
};

/* Streams are their handles, and NULL has been turned into one of these. */
enum { STREAM_LEGACY = 1, STREAM_PER_THREAD = 2 };

/* value is its enum api. */
struct operation_record {
    struct record record;
    uint16_t operation;
    uint16_t stack_slot;
    uint16_t blocks; /* a copy: it has ended on return. A stream: it waits for the legacy one */
    uint16_t is_external; /* an event in a capture, which the graph records or awaits as it runs */
    uint64_t stream;
    uint64_t object; /* an event, a graph or a graph's executable */
    uint64_t graph;
    struct copy_side {
        uint64_t start; /* 0 if there is none */
        uint64_t pitch;
    } to, from;
    uint64_t row_bytes;
    uint64_t rows;
};

/* value is its enum api. */
struct span_record {
    struct record record;
    int64_t end_ns;
    uint64_t tid; /* 0 if it is not known */
};

/* The name follows. */
struct kernel_name_record {
    struct record record;
    uint64_t hash;
};

/* A call that put work on the GPU; value is its thread's tid. */
struct launch_record {
    struct record record;
    int64_t end_ns;
    uint32_t correlation;
    uint32_t window; /* of tracing; work of an earlier one may have gone unseen */
};

/* In place of a window: the work is fftscope's own, and is left out of the trace. */
#define LAUNCHED_BY_CHECKS UINT32_MAX

enum work_type {
    WORK_KERNEL,
    WORK_MEMSET,
    WORK_HOST_TO_DEVICE,
    WORK_DEVICE_TO_HOST,
    WORK_DEVICE_TO_DEVICE,
    WORK_HOST_TO_HOST,
    WORK_PEER_TO_PEER,
    WORK_TYPE_COUNT,
};

/* Work that ran on the GPU; value is its launch's correlation id. */
struct work_record {
    struct record record;
    int64_t end_ns;
    uint64_t size; /* bytes, or a kernel's threads */
    uint64_t name_hash;
    uint32_t stream;
    uint16_t device;
    uint8_t type;
    uint8_t pageable : 1;
    uint8_t in_graph : 1;
};

/* RECORD_DELIVERED is a bare struct record: all work launched before its time has been written. */
enum { DELIVERED_SO_FAR, DELIVERED_FOR_GOOD };

/* The one thing that leaves by another way: under Nsight Systems, NVTX marks of this name carry the
 * time since the spool was made. */
#define NVTX_DOMAIN "fftscope"
#define NVTX_CLOCK_MARK "fftscope clock"

/* How fftscope becomes a program's NVTX tool. With no folder the name finds the preloaded library,
 * and nothing in a process that has shed the preload. */
#define NVTX_TOOL_VARIABLE "NVTX_INJECTION64_PATH"
#define NVTX_TOOL_NAME NATIVE_LIBRARY_NAME
