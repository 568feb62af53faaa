// Writes out what C and Fortran have buffered for standard output.
#include "runtime/output.h"

#include "runtime/devices/x86_64.h"
#include "runtime/explanations/fail.h"

#include <setjmp.h>
#include <stdio.h>

enum { FORTRAN_OUTPUT_UNIT = 6 };

typedef void CrashHandler(const char *file, int line, const char *message, void *arguments);

// Flang's runtime, in programs that have it.
#define FLANG __attribute__((weak, visibility("default")))
FLANG void *begin_flush(int unit, const char *file, int line) __asm__("_FortranAioBeginFlush");
FLANG void handle_errors(void *statement, bool status, bool error, bool end, bool record,
                         bool message) __asm__("_FortranAioEnableHandlers");
FLANG int end_statement(void *statement) __asm__("_FortranAioEndIoStatement");
FLANG void on_crash(CrashHandler *handler) __asm__(
    "_ZN7Fortran7runtime10Terminator20RegisterCrashHandlerEPFvPKciS3_R" ACCORD_MANGLED_VA_LIST "E");

static _Thread_local jmp_buf *way_back;

// Any other crash takes its course.
static void turn_back(const char *file, int line, const char *message, void *arguments) {
  (void)file, (void)line, (void)message, (void)arguments;
  if (way_back)
    longjmp(*way_back, 1);
}

// This thread may be within a `print`, evaluating its list. Flang has no way to ask: it refuses a
// second statement on the unit by crashing, before it has changed anything. Null in that case.
static void *try_begin_flush(void) {
  jmp_buf here;
  if (setjmp(here)) {
    way_back = NULL;
    return NULL;
  }
  way_back = &here;
  on_crash(turn_back);
  void *statement = begin_flush(FORTRAN_OUTPUT_UNIT, "", 0);
  way_back = NULL;
  return statement;
}

void accord_flush_output(void) {
  bool has_flang = begin_flush && handle_errors && end_statement && on_crash;
  void *statement = has_flang ? try_begin_flush() : NULL;
  if (statement) {
    handle_errors(statement, true, false, false, false, false);
    end_statement(statement);
  }
  fflush(stdout);
}
