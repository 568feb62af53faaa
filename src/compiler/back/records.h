// Builds the records of abi/kernel.h and abi/image.h, and holds each to its layout there.
#ifndef ACCORD_BACK_RECORDS_H
#define ACCORD_BACK_RECORDS_H

#include "back/entry.h"

// What the runtime must know of a kernel, beyond its entry point.
typedef struct KernelFacts {
  unsigned flags;       // ACCORD_KERNEL_*
  int64_t shared_bytes; // that sim must give each gang
  KernelPath *paths;    // list
  Value gpu_sites;      // or null
} KernelFacts;

typedef struct ModuleFacts {
  unsigned flags; // ACCORD_MODULE_*
  Value *images;  // list
  Value table;    // or null
  Value *globals; // list of AccordGlobal
} ModuleFacts;

typedef struct PtxFacts {
  const char *text, *table_symbol;
  AccordStackNeeds stack;
  EntryPoint *entries; // list
  Value machine_code;  // the address of its list, or null
  uint64_t identity;
} PtxFacts;

typedef struct InlinedFacts {
  Value ptx;                  // the address of its record
  const uint64_t *identities; // list
  unsigned spared_flags, added_flags;
} InlinedFacts;

typedef struct AccessFacts {
  Value file; // a string
  unsigned line, alignment;
  bool is_write, is_atomic, is_global;
} AccessFacts;

Value record_image(AccordTarget target, AccordFormat format, Value data);
// Gives its address.
Value record_ptx(PtxFacts facts);
// Gives its address.
Value record_inlined(InlinedFacts facts);
Value record_machine_code(Value elf, unsigned capability);
// The address of the rows with one of zeroes after them, or a null pointer if there are none.
// Spoils: the list.
Value record_ended_list(const char *name, Value *rows);
// Gives its address.
Value record_access(AccessFacts facts);
// Sets the entry point's record.
// Needs: all of its images.
void record_kernel(EntryPoint *entry, Value module_record, KernelFacts facts);
// Adds to the flags that the runtime sees. Any module may be current.
// Needs: a record, unless the flag is ACCORD_KERNEL_STACK, which inlined code states itself.
void record_add_kernel_flags(const EntryPoint *entry, unsigned flags);
Value record_module(ModuleFacts facts);

#endif
