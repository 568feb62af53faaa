// Sends each finding on its way, and ends the program with a summary and the right status.
#include "checker/output/session.h"

#include "checker/output/json.h"
#include "checker/output/progress.h"
#include "checker/output/summary.h"
#include "checker/output/suppress.h"
#include "checker/state/launch.h"
#include "runtime/explanations/fail.h"
#include "runtime/explanations/reporting.h"
#include "runtime/include/accord_check.h"
#include "runtime/output.h"

#include <assert.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_DEFERRED = 32, SECONDS_AFTER_CRASH = 2 };

static bool stops_at_first, hides_warnings;
static _Atomic size_t suppressed_count;
static pid_t first_process;
static _Thread_local bool is_own_report;

// Sim's lock guards these.
static AccordFinding deferred[MOST_DEFERRED];
static size_t deferred_count;

__attribute__((weak, noinline)) void accord_on_finding(const char *kind) {
  __asm__ volatile("" : : "r"(kind) : "memory");
}

// This runs after the program's own destructors and the runtime's.
__attribute__((destructor(101))) static void end_session(void) {
  if (getpid() != first_process)
    return;
  fflush(NULL);
  accord_summary_write(suppressed_count);
  if (accord_summary_has_errors())
    _exit(ACCORD_FINDING_STATUS);
}

// Whatever a finding has led to, the finding is the news. The alarm ends a report that waits for a
// lock which the crash has left held.
static void end_on_signal(int number) {
  signal(number, SIG_DFL);
  alarm(SECONDS_AFTER_CRASH);
  accord_session_report_deferred();
  AccordText text = {0};
  accord_text_add(&text, "accord: the program then ended with SIG%s\n", sigabbrev_np(number));
  accord_text_write(&text, STDERR_FILENO);
  accord_summary_write(suppressed_count);
  _exit(ACCORD_FINDING_STATUS);
}

static void catch_crashes(void) {
  static const int numbers[] = {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL};
  struct sigaction action = {.sa_handler = end_on_signal, .sa_flags = SA_ONSTACK};
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
    sigaction(numbers[i], &action, NULL);
}

static bool is_hidden(const AccordFinding *finding) {
  return (finding->is_warning && hides_warnings) || accord_suppress_matches(finding);
}

static bool filter(const AccordFinding *finding) {
  // What the runtime itself reports ends the program, so it is never hidden.
  if (is_own_report && is_hidden(finding)) {
    suppressed_count++;
    return false;
  }
  accord_progress_clear();
  accord_json_write(finding);
  if (!is_own_report)
    accord_on_finding(accord_finding_name(finding->kind));
  return true;
}

void accord_session_report(AccordFinding *finding) {
  AccordFindingKind kind = finding->kind;
  bool is_error = !finding->is_warning;
  is_own_report = true;
  bool is_printed = accord_finding_report(finding);
  is_own_report = false;
  if (!is_printed)
    return;
  accord_on_finding(accord_finding_name(kind));
  if (is_error)
    catch_crashes();
  if (is_error && stops_at_first) {
    accord_session_drop_deferred();
    accord_session_stop();
  }
}

// A bad value may crash the kernel before it ends, and the finding must still come out.
void accord_session_defer(AccordFinding *finding) {
  assert(!finding->is_warning);
  if (!accord_is_in_kernel || deferred_count == MOST_DEFERRED || is_hidden(finding)) {
    accord_session_report(finding);
    return;
  }
  deferred[deferred_count++] = *finding;
  catch_crashes();
}

// The list is emptied first, since a report may stop the program, which comes back here.
void accord_session_report_deferred(void) {
  if (!accord_is_in_kernel)
    return;
  size_t count = deferred_count;
  deferred_count = 0;
  for (size_t i = 0; i < count; i++)
    accord_session_report(&deferred[i]);
}

void accord_session_drop_deferred(void) {
  while (accord_is_in_kernel && deferred_count)
    accord_finding_free(&deferred[--deferred_count]);
}

void accord_session_stop(void) {
  accord_session_report_deferred();
  accord_is_in_kernel = false;
  accord_is_failing = true;
  accord_flush_output();
  fflush(NULL);
  accord_summary_write(suppressed_count);
  _exit(ACCORD_FINDING_STATUS);
}

static const char *setting(const char *name) {
  const char *value = getenv(name);
  return value && *value ? value : NULL;
}

static bool is_set_to(const char *name, bool wanted) {
  const char *value = setting(name);
  if (value && strcmp(value, "0") != 0 && strcmp(value, "1") != 0)
    accord_fail(NULL, acc_error_invalid_argument, "%s is `%s`, but must be 0 or 1", name, value);
  return value && (*value == '1') == wanted;
}

void accord_session_start(void) {
  assert(!first_process);
  first_process = getpid();
  stops_at_first = is_set_to("ACCORD_CHECK_STOP", true);
  hides_warnings = is_set_to("ACCORD_CHECK_WARNINGS", false);
  if (setting("ACCORD_CHECK_SUPPRESS"))
    accord_suppress_read(setting("ACCORD_CHECK_SUPPRESS"));
  if (setting("ACCORD_CHECK_JSON"))
    accord_json_open(setting("ACCORD_CHECK_JSON"));
  accord_progress_start();
  accord_finding_set_filter(filter);
}
