// IEEE 754 arithmetic on reals of 128 bits, in software. The compiler makes the calls.
#ifndef ACCORD_ABI_QUAD_H
#define ACCORD_ABI_QUAD_H

#include <stdint.h>

// The bits of a real or an integer, low word first.
typedef uint64_t Quad __attribute__((vector_size(16)));

// These are also the bits of LLVM's predicates.
enum { QUAD_EQUAL = 1, QUAD_GREATER = 2, QUAD_LESS = 4, QUAD_UNORDERED = 8 };

Quad accord_quad_add(Quad first, Quad second);
Quad accord_quad_multiply(Quad first, Quad second);
Quad accord_quad_divide(Quad dividend, Quad divisor);
Quad accord_quad_root(Quad square);
Quad accord_quad_power(Quad base, int64_t exponent);
uint32_t accord_quad_compare(Quad first, Quad second);
Quad accord_quad_from_real(Quad bits, int32_t fraction_bits, int32_t exponent_bits);
Quad accord_quad_to_real(Quad bits, int32_t fraction_bits, int32_t exponent_bits);
Quad accord_quad_from_integer(Quad bits, int32_t is_signed);
// What is out of range becomes the nearest integer of that width, and NaN becomes 0.
Quad accord_quad_to_integer(Quad bits, int32_t is_signed, int32_t width);

#endif
