/* A plan's shape: what makes two plans on one device interchangeable. It is normalised, so that
 * cufftPlan2d and the equal cufftPlanMany give the same bytes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SHAPE_MAX_RANK = 3, SHAPE_TEXT_BYTES = 384 };

enum shape_transform { TRANSFORM_C2C, TRANSFORM_R2C, TRANSFORM_C2R, TRANSFORM_COUNT };
enum shape_precision {
    PRECISION_FP16,
    PRECISION_BF16,
    PRECISION_FP32,
    PRECISION_FP64,
    PRECISION_COUNT
};

/* All zero where the shape is packed. What cuFFT ignores is zero too. */
struct shape_layout {
    int64_t embed[SHAPE_MAX_RANK];
    int64_t stride;
    int64_t distance;
};

struct shape {
    uint32_t rank;
    uint16_t transform;
    uint16_t precision;
    int64_t sizes[SHAPE_MAX_RANK];
    int64_t batch;
    struct shape_layout in;
    struct shape_layout out;
};

/* A planning call's arguments, as given. The arrays hold `rank` integers of `integer_bytes`. */
struct shape_request {
    int rank;
    size_t integer_bytes;
    const void *sizes;
    const void *in_embed;
    const void *out_embed;
    int64_t in_stride;
    int64_t in_distance;
    int64_t out_stride;
    int64_t out_distance;
    int64_t batch;
    int cufft_type;
    const int *data_types; /* cudaDataType in, out and of execution; in place of cufft_type */
};

/* An element of one of its arrays. */
int64_t shape_request_integer(const struct shape_request *request, const void *array,
                              uint32_t index);

/* False for arguments that describe no transform. */
bool shape_from_request(const struct shape_request *request, struct shape *shape);

/* Whether the functions below can take it. */
bool shape_is_valid(const struct shape *shape);

const char *shape_type_name(const struct shape *shape);
const char *shape_transform_name(const struct shape *shape);
const char *shape_precision_name(const struct shape *shape);

/* Sets its transform and precision from "c2c", "D2Z" or "r2c-fp16", or returns false. */
bool shape_read_type(const char *text, struct shape *shape);

/* The cudaDataType of its real or its complex numbers. */
int shape_data_type(const struct shape *shape, bool real);

/* "" if it is packed. */
void shape_layout_text(const struct shape *shape, char text[SHAPE_TEXT_BYTES]);

/* "C2C 1024x1024, batch 1". Different shapes have different labels. */
void shape_label(const struct shape *shape, char text[SHAPE_TEXT_BYTES]);
