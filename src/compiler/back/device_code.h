// The unit's device code as a module of its own, from which each target takes a copy.
#ifndef ACCORD_BACK_DEVICE_CODE_H
#define ACCORD_BACK_DEVICE_CODE_H

#include "back/entry.h"

// The table of addresses in device code; see AccordModule.
#define TABLE_SYMBOL "accord_table"

// Under a bind clause, device code calls one function where the source names another.
typedef struct Binding {
  const char *named, *called;
} Binding;

// Functions go by their symbols in the host's module, which hold in every copy of it.
typedef struct DeviceCode {
  LLVMModuleRef module; // null if there are no functions
  EntryPoint *entries;
  const char **functions, **exports, **imports; // lists
  Binding *bindings;
  const char *unfit_for_nvidia; // why there can be no PTX, or null
} DeviceCode;

// The type of that table.
// Needs: all uses of globals found.
Type device_code_table_type(void);
// Whether a function that has no body gets one from the device library or from the target.
bool device_code_is_provided(LLVMModuleRef library, Value function);
// Takes out all that is the host's, and makes globals reached through the table.
// Needs: the code's module current, as a fresh copy of the host's; no errors in gathering.
// Spoils: every other function's body, and every variable that is not constant.
void device_code_trim(const DeviceCode *code);
// Gives routines that other files share the suffix.
// Needs: a fresh copy of the code's module current.
// Spoils: the symbols in `exports` and `imports`.
void device_code_open(const DeviceCode *code, const char *suffix);
// Whether a function of that module is a routine of another file.
bool device_code_is_import(Value function);
// Whether it is a routine that other files can call.
bool device_code_is_export(Value function);
// What the user calls a function of that module, and its file and line.
const char *device_code_name(Value function);
const char *device_code_place(Value function);

// The values of acc_device_t that device code can be on, as in openacc.h, one bit each.
enum { ACC_DEVICE_NOT_HOST = 1 << 3, ACC_DEVICE_NVIDIA = 1 << 4, ACC_DEVICE_SIM = 1 << 6 };
// Replaces acc_on_device by a test against a set of those.
// Spoils: the calls.
void device_code_answer_queries(unsigned types);

#endif
