// Stops a kernel on sim where a GPU would stop it.
#include "runtime/devices/sim.h"
#include "runtime/devices/x86_64.h"
#include "runtime/explanations/fail.h"
#include "runtime/explanations/fault.h"
#include "runtime/memory/heap.h"
#include "runtime/registry.h"

#include <link.h>
#include <signal.h>

enum { SIGNAL_STACK_BYTES = 1 << 20, KNOWN_SEGMENTS = 8 };

static struct sigaction outer_action;
// The read-only segments that kernels have lately used, as of a version of the registry.
static AccordExtent constants[KNOWN_SEGMENTS];
static unsigned constant_count;
static uint64_t constants_version;

// Turns an extent that starts at some address into that of the read-only segment which holds it.
static int find_constants(struct dl_phdr_info *object, size_t size, void *context) {
  (void)size;
  AccordExtent *wanted = context;
  for (int i = 0; i < object->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
    uintptr_t start = object->dlpi_addr + segment->p_vaddr;
    bool is_constant = segment->p_type == PT_GNU_RELRO ||
                       (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W));
    if (is_constant && wanted->start - start < segment->p_memsz) {
      *wanted = (AccordExtent){start, start + segment->p_memsz};
      return 1;
    }
  }
  return 0;
}

bool accord_sim_is_constant(const void *address) {
  if (constants_version != accord_registry_version()) {
    constants_version = accord_registry_version();
    constant_count = 0;
  }
  for (unsigned i = 0; i < constant_count && i < KNOWN_SEGMENTS; i++)
    if (accord_extent_holds(constants[i], address))
      return true;
  AccordExtent segment = {(uintptr_t)address, 0};
  if (!dl_iterate_phdr(find_constants, &segment))
    return false;
  constants[constant_count++ % KNOWN_SEGMENTS] = segment;
  return true;
}

static _Noreturn void stop(const void *address, const AccordAccess *access) {
  const AccordLaunch *launch = accord_sim_run.launch;
  AccordFault fault = {.device = accord_sim_run.device,
                       .kernel = launch->kernel,
                       .site = launch->site,
                       .parameters = launch->parameters,
                       .address = address,
                       .access = access};
  accord_sim_run = (AccordSimRun){0};
  accord_fault_explain(&fault);
}

static _Noreturn void refuse(const AccordAccess *access, const void *address, const char *fault) {
  const AccordSite *site = accord_sim_run.launch->site;
  accord_sim_run = (AccordSimRun){0};
  accord_fail(&(AccordCause){.site = site}, acc_error_execution,
              "a GPU would fault at the %s in %s:%u: the address %p %s",
              access->is_write ? "write" : "read", access->file, access->line, address, fault);
}

static void check_private(const void *address, const AccordAccess *access) {
  if (access->is_global)
    refuse(access, address, "is private, and was taken for global; this is a fault in Accord");
  if (accord_sim_is_shared(address))
    return;
  if (!accord_sim_is_in_stack(address))
    refuse(access, address, "is in the stack of another lane");
  if (access->is_atomic)
    refuse(access, address, "is in a stack, which has no atomics; this is a fault in Accord");
}

void accord_sim_check(const void *address, const AccordAccess *access) {
  if (!accord_sim_run.launch)
    return;
  bool is_lane = (uintptr_t)address - (uintptr_t)&accord_lane < sizeof accord_lane;
  if (accord_sim_is_private(address))
    check_private(address, access);
  else if (!accord_sim_holds(address) && !is_lane && !accord_heap_is_managed(address) &&
           (access->is_write || !accord_sim_is_constant(address)))
    stop(address, access);
  if (access->alignment && (uintptr_t)address & (access->alignment - 1))
    refuse(access, address, "is not aligned as its type requires");
}

static _Noreturn void stop_for_stack(void) {
  const AccordLaunch *launch = accord_sim_run.launch;
  bool has_fibers = (launch->kernel->flags & ACCORD_KERNEL_BARRIERS) && accord_lane.lanes > 1;
  accord_sim_run = (AccordSimRun){0};
  accord_fail(&(AccordCause){.site = launch->site}, acc_error_out_of_memory,
              "a lane of this %s construct has run off its stack of %s\n"
              "  the stack holds the lane's private arrays and the routines that it is in\n"
              "  help: look for endless recursion, or set ACCORD_CUDA_STACKSIZE to a larger size",
              accord_site_name(launch->site),
              accord_text_size(accord_sim_stack_bytes(has_fibers)).text);
}

static void pass_on(int number, siginfo_t *information, void *context) {
  if (outer_action.sa_flags & SA_SIGINFO) {
    outer_action.sa_sigaction(number, information, context);
  } else if (outer_action.sa_handler != SIG_DFL && outer_action.sa_handler != SIG_IGN) {
    outer_action.sa_handler(number);
  } else {
    signal(number, SIG_DFL);
    raise(number);
  }
}

// The signal comes from the kernel's own access, so reporting from the handler interrupts nothing.
static void handle_fault(int number, siginfo_t *information, void *context) {
  if (!accord_sim_run.launch || information->si_code <= 0) {
    pass_on(number, information, context);
    return;
  }
  if (accord_sim_is_private(information->si_addr))
    stop_for_stack();
  bool is_write = accord_processor_fault_was_write(context);
  stop(information->si_addr, &(AccordAccess){.is_write = is_write});
}

// Kernels run one at a time, so one stack serves the handler on every thread.
void accord_sim_watch_faults(void) {
  static void *signal_stack;
  static _Thread_local bool is_watched;
  if (is_watched)
    return;
  is_watched = true;
  if (!signal_stack) {
    signal_stack = accord_host_allocate(SIGNAL_STACK_BYTES);
    struct sigaction action = {.sa_sigaction = handle_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaction(SIGSEGV, &action, &outer_action);
  }
  stack_t own;
  if (!sigaltstack(NULL, &own) && (own.ss_flags & SS_DISABLE))
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = SIGNAL_STACK_BYTES}, NULL);
}
