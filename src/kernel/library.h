// The C and Fortran library functions that device code may call. They are compiled for the host,
// whose calling convention the user's code has, and retargeted along with it.
#ifndef ACCORD_KERNEL_LIBRARY_H
#define ACCORD_KERNEL_LIBRARY_H

#include "abi/abi.h"
#include "primitives.h"

#include <sys/param.h>

// Defines what device code calls in place of `name`.
#define PROVIDE(result, name, ...)                                                                 \
  result device_##name(__VA_ARGS__) __asm__("device." #name);                                      \
  result device_##name(__VA_ARGS__)

typedef struct Message {
  size_t length;
  char text[400];
} Message;

void accord_append(Message *message, const char *text, size_t most);
void accord_append_number(Message *message, int64_t number);
// Stops the program with an error at a line of the source.
_Noreturn void accord_refuse(const char *file, int line, const char *reason);
// Stops the program if the heap is spent. Gives null for no bytes.
void *accord_allocate_private(size_t bytes, const char *where);
float accord_add_tiny_float(float *total, float addend);

#endif
