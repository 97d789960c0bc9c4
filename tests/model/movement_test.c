/* Kernels' names, in the forms that the frameworks give them. PyTorch's are cut short. */
#include "recorder/state/movement.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TORCH "void at::native::"
#define VECTORIZED TORCH "vectorized_elementwise_kernel<4, at::native::"
#define DIRECT_COPY "at::native::direct_copy_kernel_cuda(at::TensorIteratorBase&)::{lambda()#3}"
#define MULTIPLIES "<float, float, float, at::native::binary_internal::MulFunctor<float> >"

static void work_that_moves_data_is_known(void **state) {
    (void)state;
    static const struct {
        const char *name;
        enum movement movement;
    } kernels[] = {
        {"cupy_copy__complex64_complex64", MOVEMENT_COPY},
        {"cupy_copy__float32_float64", MOVEMENT_CAST},
        {"cupy_copy__float64_complex128", MOVEMENT_CAST},
        {"cupy_copy__float_float32", MOVEMENT_FILL},
        {"cupy_true_divide__float32_float_float32", MOVEMENT_SCALE},
        {"cupy_true_divide__complex64_complex_complex64", MOVEMENT_SCALE},
        {"cupy_multiply__float_float32_float32", MOVEMENT_SCALE},
        {TORCH "elementwise_kernel<128, 2, at::native::gpu_kernel_impl_nocast<" DIRECT_COPY,
         MOVEMENT_COPY},
        {TORCH "unrolled_elementwise_kernel<" DIRECT_COPY ", at::native::memory::LoadWithCast<1>",
         MOVEMENT_CAST},
        {TORCH "roll_cuda_kernel<float>(float const*, float*, long)", MOVEMENT_SHIFT},
        {TORCH "(anonymous namespace)::reflection_pad1d_out_kernel<float>", MOVEMENT_PAD},
        {TORCH "_fft_conjugate_copy_kernel<c10::complex<float>", MOVEMENT_MIRROR},
        {VECTORIZED "AUnaryFunctor" MULTIPLIES, MOVEMENT_SCALE},
        {VECTORIZED "BinaryFunctor" MULTIPLIES, MOVEMENT_PRODUCT},
        {VECTORIZED "FillFunctor<float>", MOVEMENT_FILL},
        {"wrapped_transpose", MOVEMENT_TRANSPOSE},
        {"input_transpose_fusion_102", MOVEMENT_TRANSPOSE},
        {"wrapped_convert_1", MOVEMENT_CAST},
        {"void scal_kernel_val<float, float>(cublasScalParamsVal<float, float>)", MOVEMENT_SCALE},
        {"fftShiftKernel(float2*, int)", MOVEMENT_SHIFT},
        {"void transpose_kernel<32>(float2*)", MOVEMENT_TRANSPOSE},
    };
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++)
        if (movement_of_kernel(kernels[i].name) != kernels[i].movement)
            fail_msg("%s", kernels[i].name);
}

static void work_that_computes_is_not(void **state) {
    (void)state;
    static const char *const names[] = {
        "cupy_true_divide__complex64_float32_complex64",
        "cupy_true_divide__float_float32_float32",
        "cupy_copy_where__float32_bool_float32",
        "cupy_multiply__complex128",
        "cupy_copy__",
        "cupy_take",
        (VECTORIZED "AUnaryFunctor<long, long, bool, at::native::CompareEqFunctor<long> >"),
        "loop_multiply_fusion",
        "transpose_and_multiply(float2*)",
        "transposed",
        "void transposeWithStrides_kernel<float>",
        "",
    };
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (movement_of_kernel(names[i]) != MOVEMENT_NONE)
            fail_msg("%s", names[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(work_that_moves_data_is_known),
        cmocka_unit_test(work_that_computes_is_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
