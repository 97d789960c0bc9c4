#include "cuda/shape.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* The numbers are cufftType's and cudaDataType's. */
static const struct {
    const char *name;
    const char *type_names[TRANSFORM_COUNT];
    int cufft_types[TRANSFORM_COUNT];
    int real_type;
    int complex_type;
} precisions[PRECISION_COUNT] = {
    {"FP16", {"C2C-FP16", "R2C-FP16", "C2R-FP16"}, {0}, 2, 6},
    {"BF16", {"C2C-BF16", "R2C-BF16", "C2R-BF16"}, {0}, 14, 15},
    {"FP32", {"C2C", "R2C", "C2R"}, {0x29, 0x2a, 0x2c}, 0, 4},
    {"FP64", {"Z2Z", "D2Z", "Z2D"}, {0x69, 0x6a, 0x6c}, 1, 5},
};

static bool asks_for(const struct shape_request *request, int precision, int transform) {
    if (!request->data_types)
        return request->cufft_type &&
               request->cufft_type == precisions[precision].cufft_types[transform];
    int real = precisions[precision].real_type;
    int paired = precisions[precision].complex_type;
    return request->data_types[0] == (transform == TRANSFORM_R2C ? real : paired) &&
           request->data_types[1] == (transform == TRANSFORM_C2R ? real : paired);
}

static bool read_type(const struct shape_request *request, struct shape *shape) {
    for (shape->precision = 0; shape->precision < PRECISION_COUNT; shape->precision++)
        for (shape->transform = 0; shape->transform < TRANSFORM_COUNT; shape->transform++)
            if (asks_for(request, shape->precision, shape->transform))
                return true;
    return false;
}

int64_t shape_request_integer(const struct shape_request *request, const void *array,
                              uint32_t index) {
    return request->integer_bytes == sizeof(int) ? ((const int *)array)[index]
                                                 : ((const long long *)array)[index];
}

/* Reads one side's layout, and says whether it is the packed one. The outermost embedding never
 * matters, nor the distance of a single transform. */
static bool read_layout(const struct shape_request *request, const struct shape *shape, bool input,
                        struct shape_layout *layout) {
    const void *embed = input ? request->in_embed : request->out_embed;
    layout->stride = input ? request->in_stride : request->out_stride;
    if (shape->batch != 1)
        layout->distance = input ? request->in_distance : request->out_distance;
    bool halved = shape->transform == (input ? TRANSFORM_C2R : TRANSFORM_R2C);
    bool packed = layout->stride == 1;
    uint64_t elements = 1;
    for (uint32_t axis = 0; axis < shape->rank; axis++) {
        int64_t size = shape->sizes[axis];
        if (halved && axis == shape->rank - 1)
            size = size / 2 + 1;
        if (axis > 0) {
            layout->embed[axis] = shape_request_integer(request, embed, axis);
            packed &= layout->embed[axis] == size;
        }
        elements *= (uint64_t)size;
    }
    return packed && (shape->batch == 1 || (uint64_t)layout->distance == elements);
}

bool shape_from_request(const struct shape_request *request, struct shape *shape) {
    *shape = (struct shape){.rank = (uint32_t)request->rank, .batch = request->batch};
    if (!request->sizes || !read_type(request, shape) || !shape_is_valid(shape))
        return false;
    for (uint32_t axis = 0; axis < shape->rank; axis++)
        shape->sizes[axis] = shape_request_integer(request, request->sizes, axis);
    if (request->in_embed && request->out_embed) {
        bool in_packed = read_layout(request, shape, true, &shape->in);
        bool out_packed = read_layout(request, shape, false, &shape->out);
        if (in_packed && out_packed)
            shape->in = shape->out = (struct shape_layout){0};
    }
    return true;
}

bool shape_is_valid(const struct shape *shape) {
    return shape->rank >= 1 && shape->rank <= SHAPE_MAX_RANK &&
           shape->transform < TRANSFORM_COUNT && shape->precision < PRECISION_COUNT;
}

const char *shape_type_name(const struct shape *shape) {
    return precisions[shape->precision].type_names[shape->transform];
}

const char *shape_transform_name(const struct shape *shape) {
    return precisions[PRECISION_FP32].type_names[shape->transform];
}

const char *shape_precision_name(const struct shape *shape) {
    return precisions[shape->precision].name;
}

bool shape_read_type(const char *text, struct shape *shape) {
    for (shape->precision = 0; shape->precision < PRECISION_COUNT; shape->precision++)
        for (shape->transform = 0; shape->transform < TRANSFORM_COUNT; shape->transform++) {
            char spelt_out[16];
            snprintf(spelt_out, sizeof spelt_out, "%s-%s", shape_transform_name(shape),
                     shape_precision_name(shape));
            if (strcasecmp(text, shape_type_name(shape)) == 0 || strcasecmp(text, spelt_out) == 0)
                return true;
        }
    return false;
}

int shape_data_type(const struct shape *shape, bool real) {
    return real ? precisions[shape->precision].real_type
                : precisions[shape->precision].complex_type;
}

static void append(char text[SHAPE_TEXT_BYTES], const char *words, int64_t number) {
    size_t used = strlen(text);
    snprintf(text + used, SHAPE_TEXT_BYTES - used, "%s%" PRId64, words, number);
}

static void append_side(char text[SHAPE_TEXT_BYTES], const char *words, const struct shape *shape,
                        const struct shape_layout *layout) {
    for (uint32_t axis = 0; axis < shape->rank; axis++)
        append(text, axis ? "x" : words, axis ? layout->embed[axis] : shape->sizes[0]);
    append(text, " stride ", layout->stride);
    if (shape->batch != 1)
        append(text, " dist ", layout->distance);
}

static void append_layout(char text[SHAPE_TEXT_BYTES], const char *words,
                          const struct shape *shape) {
    static const struct shape_layout packed;
    if (memcmp(&shape->in, &packed, sizeof packed) != 0 ||
        memcmp(&shape->out, &packed, sizeof packed) != 0) {
        append_side(text, words, shape, &shape->in);
        append_side(text, ", out ", shape, &shape->out);
    }
}

void shape_layout_text(const struct shape *shape, char text[SHAPE_TEXT_BYTES]) {
    text[0] = '\0';
    append_layout(text, "in ", shape);
}

void shape_label(const struct shape *shape, char text[SHAPE_TEXT_BYTES]) {
    snprintf(text, SHAPE_TEXT_BYTES, "%s", shape_type_name(shape));
    for (uint32_t axis = 0; axis < shape->rank; axis++)
        append(text, axis ? "x" : " ", shape->sizes[axis]);
    append(text, ", batch ", shape->batch);
    append_layout(text, ", in ", shape);
}
