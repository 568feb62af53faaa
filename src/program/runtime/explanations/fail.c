// Says why the program stops, and stops it once however many threads and destructors try.
#include "runtime/explanations/fail.h"

#include "runtime/events.h"
#include "runtime/explanations/reporting.h"

#include <assert.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SECONDS_TO_EXIT = 5 };

_Atomic bool accord_is_failing;
static _Atomic int first_status;
static _Thread_local bool is_this_thread_failing;

// Returns only for the first failure. A later one is its echo, and has nothing to add. Another
// thread gives the first time to finish its message and run the exit handlers, but cannot wait for
// good, as it may hold a lock that they need.
static void begin_failing(int status) {
  if (atomic_exchange(&accord_is_failing, true)) {
    if (!is_this_thread_failing)
      sleep(SECONDS_TO_EXIT);
    _exit(first_status);
  }
  first_status = status;
  is_this_thread_failing = true;
  fflush(stdout);
}

static const AccordCause no_cause;

static void add_prefix(AccordText *text, const AccordCause *cause, const char *label) {
  accord_place_add(text, accord_cause_place(cause));
  accord_text_add(text, ": %s: ", label);
  if (accord_rank() >= 0)
    accord_text_add(text, "rank %d: ", accord_rank());
}

void accord_fail(const AccordCause *cause, acc_error_t code, const char *format, ...) {
  begin_failing(EXIT_FAILURE);
  if (!cause)
    cause = &no_cause;
  AccordText text = {0};
  add_prefix(&text, cause, "error");
  va_list arguments;
  va_start(arguments, format);
  accord_text_add_list(&text, format, arguments);
  va_end(arguments);
  ACCORD_EMIT(ACCORD_EVENT_ERROR, .cause = *cause, .code = code,
              .message = accord_text_string(&text));
  accord_text_add(&text, "\n");
  accord_text_write(&text, STDERR_FILENO);
  exit(EXIT_FAILURE);
}

static acc_error_t error_code(AccordFindingKind kind) {
  switch (kind) {
  case ACCORD_FINDING_NOT_PRESENT:
    return acc_error_not_present;
  case ACCORD_FINDING_PARTLY_PRESENT:
    return acc_error_partly_present;
  default:
    return acc_error_execution;
  }
}

void accord_fail_with(AccordFinding *finding) {
  assert(!finding->is_warning);
  begin_failing(ACCORD_FINDING_STATUS);
  ACCORD_EMIT(ACCORD_EVENT_ERROR, .code = error_code(finding->kind),
              .message = accord_text_string(&finding->headline));
  accord_finding_report(finding);
  exit(ACCORD_FINDING_STATUS);
}

void accord_cpu_stop(uint32_t reason, int32_t code, const char *text) {
  if (reason == ACCORD_STOP_HEAP)
    accord_fail(NULL, acc_error_out_of_memory,
                "the device's heap cannot supply %d KiB for %s\n"
                "  the rest is held by the automatic arrays and temporaries of running lanes\n"
                "  help: set ACCORD_CUDA_HEAPSIZE to a size such as 2GB, or use fewer gangs",
                code, text && *text ? text : "device code");
  begin_failing(reason == ACCORD_STOP_STATEMENT ? code : EXIT_FAILURE);
  if (text && *text) {
    AccordText line = {0};
    accord_text_add(&line, "%s", text);
    if (line.length && line.characters[line.length - 1] != '\n')
      accord_text_add(&line, "\n");
    accord_text_write(&line, STDERR_FILENO);
  }
  if (reason == ACCORD_STOP_STATEMENT)
    exit(code);
  abort();
}

void accord_warn(const char *format, ...) {
  AccordText text = {0};
  add_prefix(&text, &no_cause, "warning");
  va_list arguments;
  va_start(arguments, format);
  accord_text_add_list(&text, format, arguments);
  va_end(arguments);
  accord_text_add(&text, "\n");
  accord_text_write(&text, STDERR_FILENO);
}

// The system refuses a bad address where the processor would trap.
bool accord_host_read(void *to, const void *from, size_t bytes) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC | O_NONBLOCK))
    return false;
  bool is_read = syscall(SYS_write, ends[1], from, bytes) == (ssize_t)bytes &&
                 read(ends[0], to, bytes) == (ssize_t)bytes;
  close(ends[0]);
  close(ends[1]);
  return is_read;
}

static void *require(void *memory, size_t bytes) {
  if (!memory)
    accord_fail(NULL, acc_error_system, "the host has no memory for %s",
                accord_text_size(bytes).text);
  return memory;
}

void *accord_host_allocate(size_t bytes) {
  return require(calloc(1, MAX(bytes, 1)), bytes);
}

void *accord_host_resize(void *memory, size_t bytes) {
  return require(realloc(memory, MAX(bytes, 1)), bytes);
}
