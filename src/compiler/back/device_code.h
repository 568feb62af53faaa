// The unit's device code as a module of its own, and what sim and nvidia make of it.
#ifndef ACCORD_BACK_DEVICE_CODE_H
#define ACCORD_BACK_DEVICE_CODE_H

#include "abi/kernel.h"
#include "back/launch.h"

// The table of addresses in device code; see AccordModule.
#define TABLE_SYMBOL "accord_table"

typedef struct DeviceCode {
  LLVMModuleRef module;
  EntryPoint *entries;
  const char **exports, **imports; // lists of routines, by their host symbols
  const char *unfit_for_nvidia;    // why there can be no PTX, or null
} DeviceCode;

// Copies the kernels and all they call out of the current module. Reports calls that cannot be
// made.
DeviceCode device_code_gather(EntryPoint *entries);
// Makes a copy of the device code the current module. Routines that other files share get the
// suffix.
void device_code_open(const DeviceCode *code, const char *suffix);
// Whether a function of that module is a routine of another file.
bool device_code_is_import(Value function);
// What the user calls a function of that module, and its file and line.
const char *device_code_name(Value function);
const char *device_code_place(Value function);
// Replaces acc_on_device by a test against these acc_device_t values, one bit each.
void device_code_answer_queries(unsigned types);

// Links sim's version into the current module, whose table it uses.
void sim_generate(const DeviceCode *code, Value table);

typedef struct Ptx {
  const char *text, *why_not; // one of them is null
  AccordStackNeeds stack;
} Ptx;

Ptx ptx_generate(const DeviceCode *code, const char *table_symbol);

#endif
