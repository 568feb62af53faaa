// Collects the lines of -Minfo, and prints them in the order of the source.
#include "middle/info.h"

#include "abi/abi.h"
#include "middle/unit.h"
#include "support/path.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

typedef struct Info {
  const char *function, *text; // no text if it has been taken back
  Location where;
  ptrdiff_t order;
  const Directive *hint; // that it calls unused
} Info;

static Info *infos; // list: the unit's
static bool is_muted;

void info_mute(bool mute) {
  assert(mute != is_muted);
  is_muted = mute;
}

void info_add(const char *function, Location where, const char *format, ...) {
  if (!unit_options->info || is_muted)
    return;
  va_list arguments;
  va_start(arguments, format);
  Info info = {function, arena_format_list(format, arguments), where, arrlen(infos)};
  va_end(arguments);
  arrput(infos, info);
}

static const char *function_around(Location where) {
  Value found = NULL;
  FOR_EACH_OF (function, ir_functions()) {
    Location start = location_of_function(function);
    if (start.line <= where.line && strcmp(path_name(start.file), path_name(where.file)) == 0 &&
        (!found || start.line > location_of_function(found).line))
      found = function;
  }
  return found ? function_name(found) : where.file;
}

// Null unless the directive holds a hint.
static const char *describe_unused(const Directive *directive) {
  if (directive->kind == DIRECTIVE_CACHE)
    return arena_format("Not using %s: the data is left to the hardware's caches", directive->text);
  if (directive_find(directive, CLAUSE_TILE, ACCORD_ON_ALL))
    return "The tiled loops are collapsed; the tile sizes are not used";
  return NULL;
}

void info_add_unused_hints(void) {
  FOR_EACH (directive, unit_options->directives)
    if (unit_options->info && describe_unused(directive)) {
      info_add(function_around(directive->location), directive->location, "%s",
               describe_unused(directive));
      arrlast(infos).hint = directive;
    }
}

static void revise_hint(const Directive *directive, const char *text) {
  FOR_EACH (info, infos)
    if (info.hint == directive && !is_muted)
      infos[info_index].text = text;
}

void info_use_hint(const Directive *directive) {
  revise_hint(directive, NULL);
}

void info_explain_hint(const Directive *directive, const char *reason) {
  if (describe_unused(directive))
    revise_hint(directive, arena_format("%s, as %s", describe_unused(directive), reason));
}

static int compare_places(Location a, Location b) {
  int files = strcmp(path_name(a.file), path_name(b.file));
  if (files)
    return files;
  return (a.line > b.line) - (a.line < b.line);
}

static int compare_infos(const void *first, const void *second) {
  const Info *a = first, *b = second;
  int places = compare_places(a->where, b->where);
  if (places)
    return places;
  return a->order < b->order ? -1 : 1;
}

// Each instance of a template gives the same lines again.
static bool is_repeat(ptrdiff_t index) {
  for (ptrdiff_t i = index - 1; i >= 0 && !compare_places(infos[i].where, infos[index].where); i--)
    if (infos[i].text && strcmp(infos[i].text, infos[index].text) == 0)
      return true;
  return false;
}

void info_print(void) {
  if (infos)
    qsort(infos, arrlen(infos), sizeof *infos, compare_infos);
  const char *function = "";
  unsigned line = 0;
  FOR_EACH (info, infos) {
    if (!info.text || is_repeat(info_index))
      continue;
    if (strcmp(info.function, function) != 0) {
      fprintf(stderr, "%s:\n", function = info.function);
      line = 0;
    }
    if (info.where.line == line)
      fprintf(stderr, "%9s%s\n", "", info.text);
    else
      fprintf(stderr, "%7u, %s\n", line = info.where.line, info.text);
  }
  infos = NULL;
}
