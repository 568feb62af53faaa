// All that the runtime knows of the processor. A port writes these anew; see also abi/machine.h.
#ifndef ACCORD_RUNTIME_DEVICES_X86_64_H
#define ACCORD_RUNTIME_DEVICES_X86_64_H

#include <stdbool.h>

// How C++ spells va_list in a symbol.
#define ACCORD_MANGLED_VA_LIST "A1_13__va_list_tag"

// Whether this machine can run the code for ACCORD_WIDE_PROCESSOR.
bool accord_processor_is_wide(void);

// Saves the registers that a call preserves, leaves the stack pointer in *from, and resumes `to`.
// Needs: a `to` that this function or the next has given, and that has not been resumed since.
void accord_processor_switch_stacks(void **from, void *to);
// A stack that is resumed by entering `start`, which must not return.
void *accord_processor_new_stack(char *top, void (*start)(void));

// Takes the context that a handler of SIGSEGV is given.
bool accord_processor_fault_was_write(const void *context);

#endif
