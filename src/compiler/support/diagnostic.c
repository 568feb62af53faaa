// Prints the compiler's messages. Keeps nothing in the arena, so it outlives arena_release.
#include "support/diagnostic.h"

#include "report/render.h"
#include "support/arena.h"

#include <search.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_QUOTED_LINE = 240 };

static AccordRenderer renderer = {.quotes_notes = true, .longest_quote = LONGEST_QUOTED_LINE};
static void *given; // a search tree of the headlines printed
static unsigned error_count;
static bool found_fault, latest_was_dropped;
static WarningMode warning_mode;

AccordPlace diagnostic_place(Location where) {
  return (AccordPlace){.file = where.file, .line = where.line, .column = where.column};
}

static void print(AccordText *text) {
  fputs(accord_text_string(text), stderr);
  accord_text_free(text);
}

static int compare_text(const void *left, const void *right) {
  return strcmp(left, right);
}

static bool is_first_time(const AccordFinding *finding) {
  AccordText line = {0};
  accord_render_headline(&renderer, &line, finding);
  bool is_new = !tfind(accord_text_string(&line), &given, compare_text);
  if (is_new && line.characters)
    tsearch(line.characters, &given, compare_text);
  else
    accord_text_free(&line);
  return is_new;
}

void diagnose_finding(AccordFinding *finding) {
  bool is_hidden = finding->is_warning && warning_mode == WARNINGS_HIDDEN;
  latest_was_dropped = is_hidden || !is_first_time(finding);
  if (!finding->is_warning) {
    error_count++; // repeats too: callers compare counts to learn whether a step failed
    found_fault |= finding->kind != ACCORD_FINDING_PLAIN;
  }
  if (!latest_was_dropped) {
    AccordText text = {0};
    accord_render_finding(&renderer, &text, finding);
    print(&text);
  }
  accord_finding_free(finding);
}

static void report_plain(Location where, bool is_warning, const char *message) {
  AccordFinding finding =
      accord_finding_start(ACCORD_FINDING_PLAIN, diagnostic_place(where), "%s", message);
  finding.is_warning = is_warning;
  diagnose_finding(&finding);
}

static void add_to_latest(AccordRemarkKind kind, Location where, const char *message) {
  if (latest_was_dropped)
    return;
  AccordRemark remark = {.kind = kind, .place = diagnostic_place(where)};
  AccordText text = {0};
  accord_text_add(&remark.text, "%s", message);
  accord_render_remark(&renderer, &text, &remark);
  accord_text_free(&remark.text);
  print(&text);
}

// The text of the enclosing function's format and the arguments after it.
#define FORMATTED(format)                                                                          \
  ({                                                                                               \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    char *formatted = arena_format_list(format, arguments);                                        \
    va_end(arguments);                                                                             \
    formatted;                                                                                     \
  })

void diagnose_error(Location where, const char *format, ...) {
  report_plain(where, false, FORMATTED(format));
}

void diagnose_warning(Location where, const char *format, ...) {
  report_plain(where, true, FORMATTED(format));
}

void diagnose_note(Location where, const char *format, ...) {
  add_to_latest(ACCORD_REMARK_NOTE, where, FORMATTED(format));
}

void diagnose_help(const char *format, ...) {
  add_to_latest(ACCORD_REMARK_HELP, NOWHERE, FORMATTED(format));
}

void diagnose_internal(Location where, const char *format, ...) {
  AccordText text = {0};
  accord_place_add(&text, diagnostic_place(where));
  accord_text_add(&text, ": internal error: %s\n", FORMATTED(format));
  accord_render_quote(&renderer, &text, diagnostic_place(where));
  accord_text_add(&text,
                  "  help: this is a bug in Accord, not in your program. Repeat the command with "
                  "--save-temps,\n        and report it with the files that this leaves behind.\n");
  print(&text);
  exit(DIAGNOSTIC_INTERNAL_STATUS);
}

unsigned diagnostic_error_count(void) {
  return error_count;
}

bool diagnostic_found_fault(void) {
  return found_fault;
}

void diagnostic_reset(void) {
  tdestroy(given, free);
  given = NULL;
  error_count = 0;
  found_fault = latest_was_dropped = false;
  accord_source_close(&renderer.source);
}

void diagnostic_set_warnings(WarningMode mode) {
  warning_mode = mode;
}
