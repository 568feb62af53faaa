// Sends each finding on its way, and ends the program with a summary and the right status.
#include "checker/session.h"

#include "checker/launch.h"
#include "runtime/explanations/fail.h"
#include "runtime/include/accord_check.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_DEFERRED = 32, PROGRESS_INTERVAL = 500000000, PROGRESS_DELAY = 2000000000 };

static bool stops_at_first, hides_warnings, has_terminal;
static _Atomic bool has_progress_line;
static _Atomic size_t suppressed_count;
static pid_t first_process;
static int64_t started_at;
static _Thread_local bool is_own_report;

// Sim's lock guards these.
static AccordFinding deferred[MOST_DEFERRED];
static size_t deferred_count;

__attribute__((weak, noinline)) void accord_on_finding(const char *kind) {
  __asm__ volatile("" : : "r"(kind) : "memory");
}

static void clear_progress(void) {
  AccordText text = {0};
  if (has_progress_line)
    accord_text_add(&text, "\r\033[K");
  has_progress_line = false;
  accord_text_write(&text, STDERR_FILENO);
}

void accord_session_progress(const AccordSite *site, uint64_t iterations) {
  static uint64_t launches, all_iterations;
  static int64_t shown_at;
  launches += !iterations;
  all_iterations += iterations;
  int64_t now = has_terminal ? accord_now() - started_at : 0;
  if (now < PROGRESS_DELAY || now - shown_at < PROGRESS_INTERVAL)
    return;
  shown_at = now;
  AccordText text = {0};
  // The cursor goes back, so that the program's next line replaces this one.
  accord_text_add(&text, "\r\033[Kaccord: %ld s, %lu launches, %lu M iterations, in %.24s:%u\r",
                  now / 1000000000, launches, all_iterations / 1000000, basename(site->file),
                  site->line);
  has_progress_line = true;
  accord_text_write(&text, STDERR_FILENO);
}

static size_t count_all(bool is_warning) {
  size_t count = 0;
  for (int kind = 0; kind < ACCORD_FINDING_KIND_COUNT; kind++)
    count += accord_finding_count(kind, is_warning);
  return count;
}

static void add_counts(AccordText *text, bool is_warning) {
  size_t total = count_all(is_warning);
  accord_text_add(text, "%zu %s%s", total, is_warning ? "warning" : "error", total == 1 ? "" : "s");
  const char *separator = " (";
  for (int kind = 0; kind < ACCORD_FINDING_KIND_COUNT; kind++)
    if (accord_finding_count(kind, is_warning)) {
      accord_text_add(text, "%s%zu %s", separator, accord_finding_count(kind, is_warning),
                      accord_finding_name(kind));
      separator = ", ";
    }
  accord_text_add(text, total ? ")" : "");
}

static void summarise(void) {
  clear_progress();
  if (!count_all(false) && !count_all(true) && !suppressed_count && !has_terminal)
    return;
  AccordText text = {0};
  accord_text_add(&text, "accord: ");
  if (accord_rank() >= 0)
    accord_text_add(&text, "rank %d: ", accord_rank());
  add_counts(&text, false);
  accord_text_add(&text, ", ");
  add_counts(&text, true);
  if (suppressed_count)
    accord_text_add(&text, ", %zu suppressed", (size_t)suppressed_count);
  accord_text_add(&text, count_all(false) ? "; `accord explain KIND` says more\n" : "\n");
  accord_text_write(&text, STDERR_FILENO);
}

// This runs after the program's own destructors and the runtime's.
__attribute__((destructor(101))) static void end_session(void) {
  if (getpid() != first_process)
    return;
  fflush(NULL);
  summarise();
  if (count_all(false))
    _exit(ACCORD_FINDING_STATUS);
}

// Whatever a finding has led to, the finding is the news.
static void end_on_signal(int number) {
  signal(number, SIG_DFL);
  alarm(2);
  accord_session_report_deferred();
  AccordText text = {0};
  accord_text_add(&text, "accord: the program then ended with SIG%s\n", sigabbrev_np(number));
  accord_text_write(&text, STDERR_FILENO);
  summarise();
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
  clear_progress();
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

void accord_session_defer(AccordFinding *finding) {
  if (!accord_is_in_kernel || deferred_count == MOST_DEFERRED || is_hidden(finding)) {
    accord_session_report(finding);
    return;
  }
  deferred[deferred_count++] = *finding;
  catch_crashes();
}

void accord_session_report_deferred(void) {
  size_t count = accord_is_in_kernel ? deferred_count : 0;
  deferred_count -= count;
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
  summarise();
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
  first_process = getpid();
  started_at = accord_now();
  stops_at_first = is_set_to("ACCORD_CHECK_STOP", true);
  hides_warnings = is_set_to("ACCORD_CHECK_WARNINGS", false);
  if (setting("ACCORD_CHECK_SUPPRESS"))
    accord_suppress_read(setting("ACCORD_CHECK_SUPPRESS"));
  if (setting("ACCORD_CHECK_JSON"))
    accord_json_open(setting("ACCORD_CHECK_JSON"));
  has_terminal = isatty(STDERR_FILENO) && accord_rank() <= 0;
  accord_finding_set_filter(filter);
}
