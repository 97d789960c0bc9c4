/* No framework documents its kernels' names. One that is not listed here is taken to compute, so a
 * renaming hides some glue, but never blames other work. */
#include "recorder/state/movement.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

/* What follows `start` in `text`, or NULL if it does not begin so. */
static const char *after(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0 ? text + strlen(start) : NULL;
}

/* CuPy appends the types of the inputs and then of the output. An array's type ends in its bits, as
 * in cupy_multiply__complex64_float_complex64, and a single number's does not. */
static bool has_number_at(const char *types) {
    return after(types, "float_") || after(types, "complex_") || after(types, "int_");
}

static enum movement movement_in_cupy(const char *name) {
    const char *types = strstr(name, "__");
    const char *second = types ? strchr(types + 2, '_') : NULL;
    if (!second)
        return MOVEMENT_NONE;
    types += 2;
    second++;
    if (after(name, "copy__") && has_number_at(types))
        return MOVEMENT_FILL;
    size_t length = strlen(second);
    if (after(name, "copy__"))
        return types + length + 1 == second && strncmp(types, second, length) == 0 ? MOVEMENT_COPY
                                                                                   : MOVEMENT_CAST;
    bool multiplies = after(name, "multiply__") != NULL;
    return (multiplies && has_number_at(types)) ||
                   ((multiplies || after(name, "true_divide__")) && has_number_at(second))
               ? MOVEMENT_SCALE
               : MOVEMENT_NONE;
}

/* Most of PyTorch's kernels are templates, whose arguments say what they do. */
static enum movement movement_in_pytorch(const char *name) {
    static const struct {
        const char *parts[2];
        enum movement movement;
    } known[] = {
        {{"direct_copy_kernel_cuda", "LoadWithCast"}, MOVEMENT_CAST},
        {{"direct_copy_kernel_cuda", ""}, MOVEMENT_COPY},
        {{"roll_cuda_kernel", ""}, MOVEMENT_SHIFT},
        {{"reflection_pad", "_out_kernel"}, MOVEMENT_PAD},
        {{"AUnaryFunctor<", "MulFunctor<"}, MOVEMENT_SCALE},
        {{"BUnaryFunctor<", "MulFunctor<"}, MOVEMENT_SCALE},
        {{"BinaryFunctor<", "MulFunctor<"}, MOVEMENT_PRODUCT},
        {{"_fft_conjugate_copy_kernel", ""}, MOVEMENT_MIRROR},
        {{"FillFunctor<", ""}, MOVEMENT_FILL},
    };
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (strstr(name, known[i].parts[0]) && strstr(name, known[i].parts[1]))
            return known[i].movement;
    return MOVEMENT_NONE;
}

/* The whole name of a function, but for a number or the word "kernel" at its end. */
static bool is_called(const char *name, const char *wanted) {
    for (; *wanted; name++, wanted++)
        if (tolower((unsigned char)*name) != *wanted)
            return false;
    name += strspn(name, "_.0123456789");
    if (after(name, "kernel") || after(name, "Kernel"))
        name += strlen("kernel");
    return !*name || *name == '<' || *name == '(';
}

enum movement movement_of_kernel(const char *name) {
    static const struct {
        const char *name;
        enum movement movement;
    } known[] = {
        /* XLA wraps an operation that it has fused with no other. Of its fusions, only those that
         * are built round a transposition do little else. */
        {"wrapped_transpose", MOVEMENT_TRANSPOSE},
        {"input_transpose_fusion", MOVEMENT_TRANSPOSE},
        {"wrapped_convert", MOVEMENT_CAST},
        {"wrapped_pad", MOVEMENT_PAD},
        {"wrapped_copy", MOVEMENT_COPY},
        /* cuBLAS, with which XLA scales an inverse transform. */
        {"scal_kernel_val", MOVEMENT_SCALE},
        {"transpose_readwrite_alignment", MOVEMENT_TRANSPOSE},
        /* A program's own. */
        {"transpose", MOVEMENT_TRANSPOSE},
        {"fftshift", MOVEMENT_SHIFT},
        {"ifftshift", MOVEMENT_SHIFT},
    };
    if (after(name, "void "))
        name += strlen("void ");
    if (after(name, "cupy_"))
        return movement_in_cupy(name + strlen("cupy_"));
    if (after(name, "at::native::"))
        return movement_in_pytorch(name);
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (is_called(name, known[i].name))
            return known[i].movement;
    return MOVEMENT_NONE;
}
