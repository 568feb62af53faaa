// Turns a front end's errors about the lowered text into messages about the user's directives.
#include "driver/reword.h"

#include "front/markers.h"
#include "support/arena.h"
#include "support/list.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Complaint {
  Location where;
  const char *message;
} Complaint;

static bool shows_our_text(const char *text) {
  return strstr(text, MARKER_PREFIX_C) || strcasestr(text, "accord_") || strstr(text, ".lowered.");
}

// Takes ':' number off the end of `text`. Gives 0 if that is not how it ends.
static unsigned take_number(char *text) {
  char *colon = strrchr(text, ':');
  if (!colon || !isdigit((unsigned char)colon[1]))
    return 0;
  *colon = '\0';
  return strtoul(colon + 1, NULL, 10);
}

// error: file ':' line [':' column] ': ' ['fatal '] 'error: ' message
static bool parse_error(const char *line, Complaint *complaint) {
  const char *level = strstr(line, ": error: ");
  if (!level)
    level = strstr(line, ": fatal error: ");
  if (!level)
    return false;
  char *file = arena_copy(line, (size_t)(level - line));
  unsigned last = take_number(file);
  unsigned before_last = take_number(file);
  complaint->where = (Location){file, last, 0};
  if (before_last) // the last was a column
    complaint->where.line = before_last;
  complaint->message = strstr(level, "error: ") + strlen("error: ");
  return last > 0;
}

static const Directive *directive_at(Location where, Directive **directives) {
  FOR_EACH (directive, directives) {
    const char *file = directive->location.file;
    if (directive->location.line == where.line &&
        (text_equals(file, where.file) || file_is_same(file, where.file)))
      return directive;
  }
  return NULL;
}

static void report(Complaint complaint, const Directive *directive) {
  Location where = directive ? directive->location : complaint.where;
  where.column = 0;
  if (!shows_our_text(complaint.message))
    diagnose_error(where, "%s", complaint.message);
  else if (directive)
    diagnose_error(where, "a variable or expression in `%s` is not valid there", directive->text);
  else
    diagnose_error(where, "this statement is not valid under the directive that governs it");
}

// Each operand appears several times in the lowered text, so only a line's first error counts.
static bool report_all(const char *messages, Directive **directives) {
  Words lines = words_split(messages, "\n");
  Location latest = {"", 0, 0};
  FOR_EACH (line, lines) {
    Complaint complaint;
    if (!parse_error(line, &complaint) || shows_our_text(complaint.where.file))
      continue;
    if (complaint.where.line != latest.line || !text_equals(complaint.where.file, latest.file))
      report(complaint, directive_at(complaint.where, directives));
    latest = complaint.where;
  }
  return latest.line > 0;
}

void reword_failure(const char *messages, const Source *source, Directive **directives) {
  if (report_all(messages, directives))
    return;
  if (!shows_our_text(messages)) { // a full disk, or something that flang cannot do yet
    fputs(messages, stderr);
    return;
  }
  diagnose_internal((Location){source->name, 0, 0}, "%s failed on the lowered text of this file",
                    source->language == LANGUAGE_FORTRAN ? "flang" : "clang");
}
