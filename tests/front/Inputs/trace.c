// Markers that print their arguments, so that a lowered program runs without the middle.
#include <stdarg.h>
#include <stdio.h>

// The start of a Fortran descriptor.
typedef struct Descriptor {
  char *base;
  size_t element_bytes;
  int version;
  unsigned char rank, rest[3];
  struct {
    long lower, extent, stride;
  } dimensions[];
} Descriptor;

__attribute__((constructor)) static void keep_order(void) {
  setvbuf(stdout, NULL, _IONBF, 0);
}

#define BOTH(name, parameters, ...)                                                                \
  void __accord_##name parameters {                                                                \
    printf(#name __VA_ARGS__);                                                                     \
  }                                                                                                \
  void accord_marker_##name##_ parameters {                                                        \
    printf(#name __VA_ARGS__);                                                                     \
  }

BOTH(open, (int id), " %d\n", id)
BOTH(value, (int id, int k, long value), " %d.%d = %ld\n", id, k, value)
BOTH(begin, (int id), " %d\n", id)
BOTH(body, (int id), " %d\n", id)
BOTH(end, (int id), " %d\n", id)
BOTH(atomic, (int id, int *x), " %d on %d\n", id, *x)

void __accord_leave(int *id) {
  printf("leave %d\n", *id);
}

void __accord_operand(int id, int k, void *address, void *probe, void *origin, long bytes, int rank,
                      ...) {
  printf("operand %d.%d %s bytes=%ld", id, k,
         !address            ? "value"
         : !origin           ? "whole"
         : origin == address ? "array"
                             : "pointer",
         bytes);
  va_list subscripts;
  va_start(subscripts, rank);
  for (int i = 0; i < rank; i++) {
    long lower = va_arg(subscripts, long), length = va_arg(subscripts, long);
    printf(" [%ld:%ld]*%ld", lower, length, va_arg(subscripts, long));
  }
  va_end(subscripts);
  puts(probe ? "" : " without a probe");
}

static void print_shape(const Descriptor *variable) {
  printf(!variable || !variable->base ? " none" : variable->rank ? " " : " scalar");
  for (int i = 0; variable && variable->base && i < variable->rank; i++)
    printf("(%ld)", variable->dimensions[i].extent);
}

void accord_marker_operand_(int id, int k, const Descriptor *whole, const Descriptor *part) {
  printf("operand %d.%d", id, k);
  print_shape(whole);
  print_shape(part);
  puts("");
}
