// The C and C++ library in device code, apart from most of maths.
#include "library.h"

#include <stdlib.h>

int printf(const char *format, ...);

void accord_append(Message *message, const char *text, size_t most) {
  for (size_t i = 0; i < most && text[i] && message->length + 1 < sizeof message->text; i++)
    message->text[message->length++] = text[i];
  message->text[message->length] = '\0';
}

void accord_append_number(Message *message, int64_t number) {
  char digits[24] = {0}, *next = digits + sizeof digits - 1;
  for (int64_t rest = number; rest || !*next; rest /= 10)
    *--next = (char)('0' + (rest < 0 ? -(rest % 10) : rest % 10));
  if (number < 0)
    *--next = '-';
  accord_append(message, next, SIZE_MAX);
}

static void append_place(Message *message, const char *file, int64_t line) {
  accord_append(message, file, SIZE_MAX);
  accord_append(message, ":", 1);
  accord_append_number(message, line);
}

__attribute__((noinline, cold)) void accord_refuse(const char *file, int line, const char *reason) {
  Message message = {0};
  append_place(&message, file, line);
  accord_append(&message, ": error: ", SIZE_MAX);
  accord_append(&message, reason, SIZE_MAX);
  accord_stop(ACCORD_STOP_STATEMENT, 1, message.text);
}

// The compiler's passes know the calls that take and free memory by their tags, so those must stay.
#define KEEPS_CALLS __attribute__((noinline))

KEEPS_CALLS void *accord_allocate_private(size_t bytes, const char *where) {
  void *memory = bytes ? accord_allocate(bytes) : NULL;
  if (bytes && !memory)
    accord_stop(ACCORD_STOP_HEAP, (int32_t)((bytes + 1023) / 1024), where);
  return memory;
}

// The atomic sum, for an addend with which a GPU's own instruction could lose a denormal.
float accord_add_tiny_float(float *total, float addend) {
  float old, sum;
  __atomic_load(total, &old, __ATOMIC_RELAXED);
  do
    sum = old + addend;
  while (__builtin_bit_cast(uint32_t, sum) != __builtin_bit_cast(uint32_t, old) &&
         !__atomic_compare_exchange(total, &old, &sum, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
  return old;
}

KEEPS_CALLS PROVIDE(void *, malloc, size_t bytes) {
  return accord_allocate_private(bytes, "an allocation in device code");
}

PROVIDE(void *, calloc, size_t count, size_t bytes) {
  size_t total;
  if (__builtin_mul_overflow(count, bytes, &total))
    return NULL;
  return __builtin_memset(device_malloc(total), 0, total);
}

KEEPS_CALLS PROVIDE(void, free, void *memory) {
  if (memory)
    accord_free(memory);
}

// operator new, new[], delete and delete[], the last two also with a size.
PROVIDE(void *, _Znwm, size_t bytes) {
  return device_malloc(MAX(bytes, 1));
}

PROVIDE(void *, _Znam, size_t bytes) {
  return device__Znwm(bytes);
}

PROVIDE(void, _ZdlPv, void *memory) {
  device_free(memory);
}

PROVIDE(void, _ZdaPv, void *memory) {
  device_free(memory);
}

PROVIDE(void, _ZdlPvm, void *memory, size_t bytes) {
  (void)bytes;
  device_free(memory);
}

PROVIDE(void, _ZdaPvm, void *memory, size_t bytes) {
  (void)bytes;
  device_free(memory);
}

PROVIDE(int, puts, const char *text) {
  return printf("%s\n", text);
}

PROVIDE(int, putchar, int character) {
  printf("%c", character);
  return character;
}

PROVIDE(size_t, strlen, const char *text) {
  size_t length = 0;
  while (text[length])
    length++;
  return length;
}

PROVIDE(int, memcmp, const unsigned char *first, const unsigned char *second, size_t bytes) {
  for (size_t i = 0; i < bytes; i++)
    if (first[i] != second[i])
      return first[i] - second[i];
  return 0;
}

PROVIDE(int, strncmp, const unsigned char *first, const unsigned char *second, size_t most) {
  for (size_t i = 0; i < most; i++)
    if (first[i] != second[i] || !first[i])
      return first[i] - second[i];
  return 0;
}

PROVIDE(int, strcmp, const unsigned char *first, const unsigned char *second) {
  return device_strncmp(first, second, SIZE_MAX);
}

PROVIDE(div_t, div, int dividend, int divisor) {
  return (div_t){dividend / divisor, dividend % divisor};
}

PROVIDE(ldiv_t, ldiv, long dividend, long divisor) {
  return (ldiv_t){dividend / divisor, dividend % divisor};
}

PROVIDE(long, labs, long value) {
  return value < 0 ? -value : value;
}

// The maths functions that give a second result through a pointer.
#define TWO_RESULTS(Real, suffix)                                                                  \
  PROVIDE(Real, frexp##suffix, Real value, int *power) {                                           \
    *power = value != 0 && __builtin_isfinite(value) ? __builtin_ilogb##suffix(value) + 1 : 0;     \
    return __builtin_ldexp##suffix(value, -*power);                                                \
  }                                                                                                \
  PROVIDE(Real, modf##suffix, Real value, __typeof__(Real) *whole) {                               \
    *whole = __builtin_trunc##suffix(value);                                                       \
    return __builtin_copysign##suffix(__builtin_isinf(value) ? 0 : value - *whole, value);         \
  }                                                                                                \
  PROVIDE(void, sincos##suffix, Real angle, __typeof__(Real) *sine, __typeof__(Real) *cosine) {    \
    *sine = __builtin_sin##suffix(angle);                                                          \
    *cosine = __builtin_cos##suffix(angle);                                                        \
  }
TWO_RESULTS(float, f)
TWO_RESULTS(double, )

PROVIDE(void, exit, int status) {
  accord_stop(ACCORD_STOP_STATEMENT, status, "");
}

PROVIDE(void, abort, void) {
  accord_stop(ACCORD_STOP_ASSERTION, 0, "device code called abort");
}

PROVIDE(void, _FortranAAbort, void) {
  device_abort();
}

__attribute__((noinline, cold)) PROVIDE(void, __assert_fail, const char *condition,
                                        const char *file, unsigned line, const char *function) {
  Message message = {0};
  append_place(&message, file, line);
  const char *parts[] = {": ", function, ": Assertion `", condition, "' failed on the device."};
  for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
    accord_append(&message, parts[i], SIZE_MAX);
  accord_stop(ACCORD_STOP_ASSERTION, 0, message.text);
}
