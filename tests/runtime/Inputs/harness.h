// Shorthand for what the compiler emits, so that the runtime can be tested without it.
#ifndef ACCORD_TESTS_HARNESS_H
#define ACCORD_TESTS_HARNESS_H

#include "abi/abi.h"
#include "runtime/include/openacc.h"

#include <stdbool.h>
#include <stdint.h>

#define LASTING(Type, ...)                                                                         \
  ({                                                                                               \
    static Type lasting = __VA_ARGS__;                                                             \
    &lasting;                                                                                      \
  })

#define OPEN(kind)                                                                                 \
  accord_open(LASTING(const AccordSite,                                                            \
                      {__FILE__, "", __func__, #kind, __LINE__, __LINE__, ACCORD_SITE_##kind, 0}))
#define SET(construct, setting, value)                                                             \
  accord_set(construct, ACCORD_ON_ALL, ACCORD_SET_##setting, value)
#define OPERAND(text, name, action, flags)                                                         \
  LASTING(const AccordOperand, {text, name, ACCORD_##action, flags})

// `action(pointer[lower:count])`
#define SECTION(construct, action, pointer, lower, count)                                          \
  accord_add_section(construct, OPERAND(#pointer "[" #lower ":" #count "]", #pointer, action, 0),  \
                     &(pointer), pointer, -1, 1,                                                   \
                     &(AccordDimension){lower, count, sizeof *(pointer), 0})
// `action(object)`
#define FLAGGED(construct, action, object, flags)                                                  \
  accord_add_section(construct, OPERAND(#object, #object, action, flags), NULL, &(object),         \
                     sizeof(object), 0, NULL)
#define WHOLE(construct, action, object) FLAGGED(construct, action, object, 0)
#define IMPLICIT(construct, object) FLAGGED(construct, COPY, object, ACCORD_OPERAND_IMPLICIT)
#define POINTER(construct, action, pointer, flags)                                                 \
  accord_add_section(construct,                                                                    \
                     OPERAND(#pointer, #pointer, action, ACCORD_OPERAND_POINTER | (flags)),        \
                     &(pointer), pointer, -1, 0, NULL)
#define IMPLICIT_POINTER(construct, pointer)                                                       \
  POINTER(construct, COPY, pointer, ACCORD_OPERAND_IMPLICIT)

// A directive with no body. Its clauses call the construct `c`.
#define DIRECTIVE(kind, ...)                                                                       \
  do {                                                                                             \
    AccordConstruct *c = OPEN(kind);                                                               \
    __VA_ARGS__;                                                                                   \
    accord_enter(c);                                                                               \
    accord_close(c);                                                                               \
  } while (0)

typedef struct Parameters {
  AccordHeader header;
  int *data;
  int64_t count;
} Parameters;

// These last as long as the block that they stand in.
#define ONE_IMAGE(target, format, data) {&(AccordImage){target, format, data}, 1}
#define PTX(...) ONE_IMAGE(ACCORD_TARGET_NVIDIA, ACCORD_FORMAT_PTX, (&(AccordPtx){__VA_ARGS__}))

__attribute__((unused)) static AccordModule module = {.version = ACCORD_ABI_VERSION,
                                                      .devices = ACCORD_ON_ALL,
                                                      .file = "harness",
                                                      .images = PTX(.text = "harness")};

#define KERNEL(function, kernel_flags, ...)                                                        \
  ({                                                                                               \
    static const AccordImage image = {ACCORD_TARGET_CPU | ACCORD_TARGET_SIM,                       \
                                      ACCORD_FORMAT_FUNCTION, (function)};                         \
    LASTING(AccordKernel, {.module = &module,                                                      \
                           .name = #function,                                                      \
                           .images = {&image, 1},                                                  \
                           .flags = (kernel_flags),                                                \
                           .parameter_bytes = sizeof(Parameters),                                  \
                           __VA_ARGS__});                                                          \
  })

enum { FLAT = ACCORD_KERNEL_GANGS | ACCORD_KERNEL_LANES | ACCORD_KERNEL_GANG_LOOP_SPANS_LANES };

static inline void launch(AccordConstruct *construct, AccordKernel *kernel, void *data,
                          int64_t count) {
  accord_launch(construct, kernel, &(Parameters){.data = data, .count = count},
                &(AccordWork){.iterations = count});
}

static inline void increment(const void *block) {
  const Parameters *parameters = block;
  int64_t lanes = (int64_t)accord_lane.workers * accord_lane.lanes;
  int64_t i =
      accord_lane.gang[0] * lanes + accord_lane.worker * accord_lane.lanes + accord_lane.lane;
  for (; i < parameters->count; i += accord_lane.gangs[0] * lanes)
    parameters->data[i]++;
}

// `parallel loop copy(data[0:count]) async(queue)`, adding one to each element.
static inline void add_one(int *data, int64_t count, int queue) {
  AccordConstruct *construct = OPEN(PARALLEL);
  SET(construct, ASYNC, queue);
  int32_t operand = SECTION(construct, COPY, data, 0, count);
  accord_enter(construct);
  launch(construct, KERNEL(increment, FLAT), accord_translate(construct, operand), count);
  accord_close(construct);
}

#endif
