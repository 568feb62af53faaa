// Prints the compiler's messages. Keeps nothing in the arena, so it outlives arena_release.
#include "support/diagnostic.h"

#include "support/arena.h"

#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LONGEST_QUOTED_LINE = 240 };

// The file last quoted stays open, since messages mostly come in the order of its lines.
typedef struct Reader {
  char *name;
  FILE *stream;
  char *text;
  size_t capacity;
  unsigned line;
} Reader;

static Reader reader;
static void *given; // a search tree of the headlines printed
static unsigned error_count;
static bool found_fault, latest_was_dropped;
static WarningMode warning_mode;

static void reader_close(void) {
  if (reader.stream)
    fclose(reader.stream);
  free(reader.name);
  free(reader.text);
  reader = (Reader){0};
}

static void reader_open(const char *file) {
  reader_close();
  reader.name = strdup(file);
  struct stat status; // a #line directive may name a pipe or a device
  if (stat(file, &status) == 0 && S_ISREG(status.st_mode))
    reader.stream = fopen(file, "re");
}

static const char *source_line(Location where) {
  if (!reader.name || strcmp(reader.name, where.file) != 0 || where.line < reader.line)
    reader_open(where.file);
  for (; reader.line < where.line; reader.line++)
    if (!reader.stream || getline(&reader.text, &reader.capacity, reader.stream) < 0)
      return NULL;
  return reader.text;
}

static void print_caret(const char *text, unsigned column) {
  char *indent = arena_copy(text, column - 1);
  for (char *at = indent; *at; at++)
    *at = *at == '\t' ? '\t' : ' ';
  fprintf(stderr, "      | %s^\n", indent);
}

static void quote_source(Location where) {
  const char *text = where.file && where.line ? source_line(where) : NULL;
  if (!text)
    return;
  size_t length = strcspn(text, "\r\n");
  int shown = length > LONGEST_QUOTED_LINE ? LONGEST_QUOTED_LINE : (int)length;
  fprintf(stderr, "%5u | %.*s%s\n", where.line, shown, text, (size_t)shown < length ? " ..." : "");
  if (where.column > 0 && where.column <= (unsigned)shown + 1)
    print_caret(text, where.column);
}

static char *headline(Location where, const char *level, const char *message) {
  if (!where.file)
    return arena_format("accord: %s: %s", level, message);
  if (!where.line)
    return arena_format("%s: %s: %s", where.file, level, message);
  if (!where.column)
    return arena_format("%s:%u: %s: %s", where.file, where.line, level, message);
  return arena_format("%s:%u:%u: %s: %s", where.file, where.line, where.column, level, message);
}

static int compare_text(const void *left, const void *right) {
  return strcmp(left, right);
}

static bool is_first_time(const char *line) {
  if (tfind(line, &given, compare_text))
    return false;
  char *kept = strdup(line);
  if (kept)
    tsearch(kept, &given, compare_text);
  return true;
}

static void report(Location where, bool is_error, const char *message) {
  const char *line = headline(where, is_error ? "error" : "warning", message);
  latest_was_dropped = (!is_error && warning_mode == WARNINGS_HIDDEN) || !is_first_time(line);
  error_count += is_error; // repeats too: callers compare counts to learn whether a step failed
  if (latest_was_dropped)
    return;
  fprintf(stderr, "%s\n", line);
  quote_source(where);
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
  report(where, true, FORMATTED(format));
}

void diagnose_warning(Location where, const char *format, ...) {
  report(where, false, FORMATTED(format));
}

void diagnose_finding(Location where, bool is_error, const char *kind, const char *format, ...) {
  found_fault |= is_error;
  report(where, is_error, arena_format("%s [%s]", FORMATTED(format), kind));
}

void diagnose_note(Location where, const char *format, ...) {
  if (latest_was_dropped)
    return;
  fprintf(stderr, "%s\n", headline(where, "note", FORMATTED(format)));
  quote_source(where);
}

void diagnose_help(const char *format, ...) {
  if (!latest_was_dropped)
    fprintf(stderr, "  help: %s\n", FORMATTED(format));
}

void diagnose_internal(Location where, const char *format, ...) {
  fprintf(stderr, "%s\n", headline(where, "internal error", FORMATTED(format)));
  quote_source(where);
  fputs("  help: this is a bug in Accord, not in your program. Repeat the command with "
        "--save-temps,\n        and report it with the files that this leaves behind.\n",
        stderr);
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
  reader_close();
}

void diagnostic_set_warnings(WarningMode mode) {
  warning_mode = mode;
}
