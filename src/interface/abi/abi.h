// The interface between compiled programs and the runtime. Objects store these structures and call
// these functions, so a change that an old object would notice needs a new ACCORD_ABI_VERSION.
//
// A directive runs as: open, any number of set and add calls, enter, for a compute construct
// translate and launch calls, and close. A standalone directive acts at enter and is then closed.
#ifndef ACCORD_ABI_ABI_H
#define ACCORD_ABI_ABI_H

#include "abi/kernel.h"

#include <stdint.h>

enum { ACCORD_ABI_VERSION = 4, ACCORD_TEMPORARY_ALIGNMENT = 256 };

enum {
  ACCORD_ON_NVIDIA = 1,
  ACCORD_ON_MULTICORE = 2,
  ACCORD_ON_HOST = 4,
  ACCORD_ON_SIM = 8,
  ACCORD_ON_GPU = ACCORD_ON_NVIDIA | ACCORD_ON_SIM, // what device_type(nvidia) selects
  ACCORD_ON_ALL = 15,
};

// ---- What an object stores ----

typedef enum AccordSiteKind {
  ACCORD_SITE_PARALLEL,
  ACCORD_SITE_SERIAL,
  ACCORD_SITE_KERNELS,
  ACCORD_SITE_DATA,
  ACCORD_SITE_ENTER_DATA,
  ACCORD_SITE_EXIT_DATA,
  ACCORD_SITE_HOST_DATA,
  ACCORD_SITE_UPDATE,
  ACCORD_SITE_WAIT,
  ACCORD_SITE_DECLARE, // in a function: a data construct
  // Runs from a constructor and must not start a device. Its operands are mapped on each device
  // when that is first used. A descriptor's data follows its allocation: the runtime compares the
  // host's descriptor with what it mapped whenever a directive or routine uses the device.
  ACCORD_SITE_DECLARE_GLOBAL,
  ACCORD_SITE_INIT,
  ACCORD_SITE_SHUTDOWN,
  ACCORD_SITE_SET,
} AccordSiteKind;

typedef struct AccordSite {
  const char *file;   // as the user named it
  const char *folder; // where the compiler ran
  const char *function;
  const char *text; // the directive, without its sentinel
  uint32_t line, end_line;
  uint32_t kind; // AccordSiteKind
  uint32_t is_fortran;
} AccordSite;

typedef enum AccordAction {
  ACCORD_COPY,
  ACCORD_COPYIN,
  ACCORD_COPYOUT,
  ACCORD_CREATE, // also device_resident
  ACCORD_NO_CREATE,
  ACCORD_PRESENT,
  ACCORD_DEVICEPTR,
  ACCORD_ATTACH,
  ACCORD_DETACH,
  ACCORD_DELETE,
  ACCORD_LINK,
  ACCORD_USE_DEVICE,
  ACCORD_UPDATE_HOST,
  ACCORD_UPDATE_DEVICE,
  ACCORD_FIRSTPRIVATE, // a copy of the host's value outside the present table, until close
} AccordAction;

enum {
  ACCORD_OPERAND_ZERO = 1,
  // A variable that a compute construct uses. It yields to the clauses: it is translated like the
  // operand of this or an enclosing construct that has the same origin, else through any mapping
  // that overlaps it or has the same origin, else left alone if it is a device address. Only
  // otherwise is its action taken.
  ACCORD_OPERAND_IMPLICIT = 2,
  // A pointer, or an array of unknown size, with no section: `origin` is its value and `holder` its
  // address. Implicit: with nothing to translate it and no inferred extent, it stays a host
  // address. present is met by the pointer or its target; deviceptr, use_device, attach, detach and
  // delete mean the target; any other clause means the pointer itself.
  ACCORD_OPERAND_POINTER = 4,
  // A small implicit operand that one lane updates once. If absent, it may be staged in memory that
  // both sides can reach, and so spare the allocation and both transfers.
  ACCORD_OPERAND_RESULT = 8,
  ACCORD_OPERAND_READONLY = 16,
  ACCORD_OPERAND_REDUCED = 32, // an implicit pointer whose extent a reduction clause gives
  // Its type is constant, but it may have mutable members. It is not copied back to read-only
  // memory.
  ACCORD_OPERAND_CONSTANT = 64,
  // Its section is all that a C parameter is declared with, and the caller's array may be smaller.
  // If it is present, it means no more than what is.
  ACCORD_OPERAND_DECLARED_SIZE = 128,
};

typedef struct AccordOperand {
  const char *text; // as written: `mesh.u[0:n]`
  const char *name; // without the section: `mesh.u`
  uint32_t action;  // AccordAction
  uint32_t flags;
} AccordOperand;

// One subscript of a C section, outermost first.
typedef struct AccordDimension {
  int64_t lower, count;
  int64_t stride;   // bytes from one element to the next
  int64_t indirect; // each element is a pointer, which the next subscript applies to
} AccordDimension;

// Bytes of an object, from its start.
typedef struct AccordRange {
  int64_t first, end;
} AccordRange;

// ---- What host code calls ----

typedef struct AccordConstruct AccordConstruct;

typedef enum AccordSetting {
  ACCORD_SET_IF,
  ACCORD_SET_SELF,
  ACCORD_SET_ASYNC, // -1, acc_async_noval, for a bare clause
  ACCORD_SET_WAIT,  // may repeat
  ACCORD_SET_WAIT_ALL,
  ACCORD_SET_WAIT_DEVNUM,
  ACCORD_SET_FINALIZE,
  ACCORD_SET_IF_PRESENT,
  ACCORD_SET_DEVICE_TYPE, // ACCORD_ON_* bits; 0 for the default
  ACCORD_SET_DEVICE_NUM,
  ACCORD_SET_DEFAULT_ASYNC,
  ACCORD_SET_NUM_WORKERS,
  ACCORD_SET_VECTOR_LENGTH,
  ACCORD_SET_NUM_GANGS, // and the next two, by dimension. Exact in parallel, a hint in kernels.
  ACCORD_SET_NUM_GANGS_2,
  ACCORD_SET_NUM_GANGS_3,
} AccordSetting;

#pragma GCC visibility push(default)

void accord_register_module(AccordModule *module);
void accord_unregister_module(AccordModule *module);

AccordConstruct *accord_open(const AccordSite *site);
// Has an effect only if the current device is among `devices`.
void accord_set(AccordConstruct *construct, uint32_t devices, uint32_t setting, int64_t value);
// The add calls copy what they are given and return the operand's number. `holder` is the pointer
// or descriptor to attach, or null. `origin` is the address that subscript 0 has; `bytes` is the
// size of the whole object there, or -1 if unknown. With rank 0 the whole object is meant.
int32_t accord_add_section(AccordConstruct *construct, const AccordOperand *operand, void *holder,
                           void *origin, int64_t bytes, int32_t rank,
                           const AccordDimension *dimensions);
// Takes flang's descriptors. `part` is null for all of `whole`, whose base address is the origin.
// Nothing is done for a null `whole` or base address. An assumed-size `whole` alone is like a
// pointer.
int32_t accord_add_descriptor(AccordConstruct *construct, const AccordOperand *operand,
                              void *holder, const void *whole, const void *part);
// Gives an implicit pointer the bytes from its origin that the construct may touch, and within them
// those that it is sure to.
void accord_infer_extent(AccordConstruct *construct, int32_t operand, int64_t first, int64_t end,
                         int64_t sure_first, int64_t sure_end);
// Tells which members of an implicit object the construct uses, in order. The table must last.
void accord_add_members(AccordConstruct *construct, int32_t operand, const AccordRange *members,
                        int32_t count);
// Whether some of these bytes are present, and no one mapping holds them all.
int32_t accord_is_scattered(AccordConstruct *construct, void *host, int64_t bytes);
// Before enter: whether an implicit operand may lead to a scalar; for -1, whether any pointer in
// device memory may. A scalar that `is_named` is no part of a larger object.
int32_t accord_is_reached(AccordConstruct *construct, int32_t operand, const void *address,
                          int64_t bytes, int32_t is_named);
// Before enter: forgets the implicit operands.
void accord_drop_implicit(AccordConstruct *construct);
// Waits, maps the explicit operands and then the implicit ones, and then attaches.
void accord_enter(AccordConstruct *construct);
// What device code uses for the operand's origin. The origin itself where the construct runs on the
// host, and null for an operand of -1, which stands for an absent argument.
void *accord_translate(AccordConstruct *construct, int32_t operand);
// The device copy of a global that an inlined routine uses. An error if there is none.
void *accord_translate_global(AccordConstruct *construct, const AccordGlobal *global);
void accord_launch(AccordConstruct *construct, AccordKernel *kernel, void *parameters,
                   const AccordWork *work);
// Detaches and unmaps, waits unless the construct is asynchronous, and frees the construct.
void accord_close(AccordConstruct *construct);
// From the first call to the second, this thread does nothing that could tell whether a kernel has
// ended, so synchronous constructs need not wait for theirs. The second does the waiting.
void accord_defer_waits(void);
void accord_resume_waits(void);

// The host runs the code between the loops of a kernels construct, with the help of the rest. All
// are ordered with the construct's launches; those that read wait for them.

// Reads and writes a scalar with an implicit copy: the device's if it is present, else the host's.
// These two may also be called before enter.
void accord_fetch_scalar(AccordConstruct *construct, const void *host, void *value, int64_t bytes);
void accord_store_scalar(AccordConstruct *construct, void *host, const void *value, int64_t bytes);
// Whether the host should reallocate a string, which may be absent, to give it so many bytes. It is
// called before enter.
int32_t accord_needs_new_length(AccordConstruct *construct, const void *descriptor, int64_t bytes);
// Gives a pointer variable or a descriptor the value that device code has left in it, with a device
// address translated back. With `if_present`, only a variable that has a device copy changes.
void accord_store_pointer(AccordConstruct *construct, void *host, const void *value, int64_t bytes,
                          int32_t if_present);
void accord_read_device(AccordConstruct *construct, const void *device, void *value, int64_t bytes);
void accord_write_device(AccordConstruct *construct, void *device, const void *value,
                         int64_t bytes);
// The same for an operand that is a result, and that no kernel of the construct touches.
void accord_write_result(AccordConstruct *construct, void *device, const void *value,
                         int64_t bytes);
// Device memory that lasts until it is dropped or the construct is closed.
void *accord_temporary(AccordConstruct *construct, int64_t bytes);
void accord_drop_temporary(AccordConstruct *construct, void *device);
// A temporary that both sides can reach at one address.
void *accord_results(AccordConstruct *construct, int64_t bytes);
// Where the device memory behind a translated pointer starts, or ends. If that is not known, the
// least or the greatest number.
int64_t accord_data_edge(const AccordConstruct *construct, int64_t pointer, int32_t is_end);
// What a kernel is likely to read at a device address, going by the host's copy of the construct's
// operands; 0 if it lies in none. It waits for nothing. There are at most 8 bytes. A variable that
// the construct names is sure to be there on the host, and is read faster.
int64_t accord_guess_device(const AccordConstruct *construct, void *device, int64_t bytes,
                            int32_t is_variable);
// Waits for what the construct has launched.
void accord_finish(AccordConstruct *construct);

#pragma GCC visibility pop

#endif
