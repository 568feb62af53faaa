// What the fuzzers hold the front to, beyond not crashing.
#ifndef ACCORD_FUZZ_CHECK_H
#define ACCORD_FUZZ_CHECK_H

#include "front/lower.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Each checks only if no error was reported, as the driver goes on only then.
void check_directive(const Directive *directive);
void check_lowered(Lowered lowered);
// Forgets the memory and the messages of one run of the front.
void finish_run(void);

#endif
