#include "interposer/checks/values.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* NaN fails both comparisons. */
static bool is_finite(double number) {
    return number >= -DBL_MAX && number <= DBL_MAX;
}

static double half_to_double(uint16_t bits) {
    int exponent = bits >> 10 & 31;
    double fraction = bits & 1023;
    double size = exponent == 31 ? (double)INFINITY
                  : exponent     ? (1024 + fraction) * (double)(1 << exponent) * 0x1p-25
                                 : fraction * 0x1p-24;
    return bits >> 15 ? -size : size;
}

static inline double number_at(const unsigned char *at, enum shape_precision precision) {
    double wide = 0;
    float narrow = 0;
    uint16_t half = 0;
    if (precision == PRECISION_FP64) {
        memcpy(&wide, at, sizeof wide);
        return wide;
    }
    if (precision == PRECISION_FP32) {
        memcpy(&narrow, at, sizeof narrow);
        return (double)narrow;
    }
    memcpy(&half, at, sizeof half);
    if (precision == PRECISION_FP16)
        return half_to_double(half);
    memcpy(&narrow, &(uint32_t){(uint32_t)half << 16}, sizeof narrow);
    return (double)narrow;
}

static uint64_t row_length(const struct footprint *footprint) {
    return footprint->counts[FOOTPRINT_AXES - 1];
}

static uint64_t rows_in_a_transform(const struct footprint *footprint) {
    return footprint->counts[1] * footprint->counts[2];
}

static const unsigned char *row_at(const struct values *values, uint64_t row) {
    return values->bytes +
           footprint_offset(&values->footprint, row * row_length(&values->footprint));
}

uint64_t values_count_not_finite(const struct values *values, uint64_t *all) {
    const struct footprint *footprint = &values->footprint;
    uint64_t part_bytes = precision_bytes(values->precision);
    uint64_t rows = footprint->counts[0] * rows_in_a_transform(footprint);
    uint64_t count = 0;
    for (uint64_t row = 0; row < rows; row++) {
        const unsigned char *at = row_at(values, row);
        for (uint64_t i = 0; i < row_length(footprint); i++)
            for (uint64_t part = 0; part < footprint->element_bytes; part += part_bytes)
                count += (uint64_t)!is_finite(number_at(
                    at + i * footprint->steps[FOOTPRINT_AXES - 1] + part, values->precision));
    }
    *all = rows * row_length(footprint) * (footprint->element_bytes / part_bytes);
    return count;
}

/* It is inlined for each precision, so that the loop has no choice to make. */
static inline struct squares squares_of(const unsigned char *numbers, size_t bytes,
                                        enum shape_precision precision, size_t part_bytes) {
    struct squares sums = {0};
    for (size_t at = 0; at + 2 * part_bytes <= bytes; at += 2 * part_bytes) {
        double real = number_at(numbers + at, precision);
        double imaginary = number_at(numbers + at + part_bytes, precision);
        sums.real += real * real;
        sums.imaginary += imaginary * imaginary;
    }
    return sums;
}

void values_add_squares(struct squares *sums, const unsigned char *numbers, size_t bytes,
                        enum shape_precision precision) {
    struct squares more =
        precision == PRECISION_FP64   ? squares_of(numbers, bytes, PRECISION_FP64, sizeof(double))
        : precision == PRECISION_FP32 ? squares_of(numbers, bytes, PRECISION_FP32, sizeof(float))
                                      : squares_of(numbers, bytes, precision, sizeof(uint16_t));
    sums->real += more.real;
    sums->imaginary += more.imaginary;
}

struct pair {
    double real;
    double imaginary;
};

static struct pair pair_at(const struct values *values, const unsigned char *row, uint64_t column) {
    const unsigned char *at = row + column * values->footprint.steps[FOOTPRINT_AXES - 1];
    return (struct pair){number_at(at, values->precision),
                         number_at(at + values->footprint.element_bytes / 2, values->precision)};
}

static double squared(double real, double imaginary) {
    return real * real + imaginary * imaginary;
}

struct energy {
    double whole;
    double broken;
};

/* Only the first column, and for an even length the last, hold both an element and its mirror. */
static struct energy energy_of(const struct values *values, uint64_t transform, uint64_t length) {
    const struct footprint *footprint = &values->footprint;
    uint64_t planes = footprint->counts[1];
    uint64_t rows = footprint->counts[2];
    double whole = 0;
    double broken = 0;
    for (uint64_t index = 0; index < planes * rows; index++) {
        uint64_t mirror = (planes - index / rows) % planes * rows + (rows - index % rows) % rows;
        const unsigned char *row = row_at(values, transform * planes * rows + index);
        const unsigned char *mirror_row = row_at(values, transform * planes * rows + mirror);
        for (uint64_t column = 0; column < row_length(footprint); column++) {
            struct pair value = pair_at(values, row, column);
            whole += squared(value.real, value.imaginary);
            if (column && 2 * column != length)
                continue;
            struct pair other = pair_at(values, mirror_row, column);
            broken += squared(value.real - other.real, value.imaginary + other.imaginary) / 4;
        }
    }
    return (struct energy){whole, broken};
}

double values_asymmetric_energy(const struct values *values, uint64_t length) {
    struct energy most = {0};
    for (uint64_t transform = 0; transform < values->footprint.counts[0]; transform++) {
        struct energy energy = energy_of(values, transform, length);
        most.whole = energy.whole > most.whole ? energy.whole : most.whole;
        most.broken = energy.broken > most.broken ? energy.broken : most.broken;
    }
    return most.whole > 0 && is_finite(most.whole) ? most.broken / most.whole : 0;
}
