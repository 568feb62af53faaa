// The functions that `routine(name)` and `bind(name)` mean in C and C++. In C the name is enough.
// In C++ it is looked up among the declarations, and those found get an annotation, which clang
// then carries to their definitions and instances.
#include "front/c/routines.h"

#include "front/c/markers.h"
#include "support/arena.h"
#include "support/list.h"
#include "support/text.h"

#include <assert.h>
#include <string.h>

// How well a declaration answers to a name. From RANK_IN_SCOPE on, the inner scope's is higher.
enum { RANK_NONE, RANK_LAST_NAME, RANK_ELSEWHERE, RANK_IN_SCOPE };

typedef struct Occurrences {
  const char *key;
  const Token **value; // list
} Occurrences;

typedef struct Finder {
  CSource *source;
  const CSyntax *syntax;
  Occurrences *names; // a map from the last parts of the names that are sought
} Finder;

static const char *unqualified(const char *name) {
  const char *colon = strrchr(name, ':');
  return colon ? skip_blanks(colon + 1) : name;
}

static void find_occurrences(Finder *finder, CRoutine *routines) {
  FOR_EACH (routine, routines) {
    if (routine.directive->routine)
      shput(finder->names, unqualified(routine.directive->routine), NULL);
    FOR_EACH (clause, routine.directive->clauses)
      if (clause.name)
        shput(finder->names, unqualified(clause.name), NULL);
  }
  Span tokens = finder->source->tokens;
  for (const Token *at = tokens.first; finder->names && at < tokens.end; at++) {
    char *name = arena_copy(at->text, at->kind == TOKEN_NAME ? at->length : 0);
    Occurrences *entry = shgetp_null(finder->names, name);
    if (entry)
      arrput(entry->value, at);
    arena_free(name);
  }
}

// `wanted` and the scopes are paths, as c_scope_of gives them.
static size_t rank_of(CScope declared, const char *wanted, bool is_absolute, const char *from) {
  size_t length = strlen(declared.path), qualifiers = strlen(wanted);
  if (length < qualifiers || strcmp(declared.path + length - qualifiers, wanted) != 0)
    return RANK_LAST_NAME;
  size_t outer = length - qualifiers;
  if (outer > 0 && declared.path[outer - 1] != ':')
    return RANK_LAST_NAME;
  if (strncmp(declared.path, from, outer) == 0 && (!is_absolute || outer == 0))
    return RANK_IN_SCOPE + outer;
  if (declared.is_class && !qualifiers) // a bare name hardly means a member of another class
    return RANK_LAST_NAME;
  return RANK_ELSEWHERE;
}

// The names in the best declarations before `limit`. The low ranks stand in for what tokens do not
// show: `using`, aliases, inline namespaces and base classes.
static const Token **look_up(Finder *finder, const char *name, const Token *from,
                             const Token *limit) {
  Span written = tokens_of(name, LANGUAGE_CXX);
  const char *wanted = c_path_of((Span){written.first, written.end - 1});
  const char *scope = c_scope_of(finder->syntax, from).path;
  const Token **found = NULL;
  size_t best = RANK_NONE;
  FOR_EACH (at, shget(finder->names, unqualified(name))) {
    if (at > limit || !c_declares_function(finder->syntax, at))
      continue;
    size_t rank =
        rank_of(c_scope_of(finder->syntax, at), wanted, token_is(written.first, "::"), scope);
    if (rank > best) {
      found = NULL;
      best = rank;
    }
    if (rank == best)
      arrput(found, at);
  }
  return found;
}

// Overloads that come after the directive are not meant, unless none comes before it.
static void mark_named(Finder *finder, CRoutine routine) {
  Directive *directive = routine.directive;
  const char *name = directive->routine, *last = unqualified(name);
  Language language = routine.token->language;
  if (tokens_of(last, language).first[1].kind == TOKEN_EDGE && !shget(finder->names, last))
    diagnose_error(directive->location, "there is no function named `%s`", name);
  if (language != LANGUAGE_CXX)
    return;
  const Token **found = look_up(finder, name, routine.token, routine.token);
  if (!found)
    found = look_up(finder, name, routine.token, finder->source->tokens.end);
  FOR_EACH (at, found)
    c_insert_after(finder->source, at, c_markers_named_routine(directive));
  if (found)
    directive->routine = NULL; // the annotations stand for it
}

// Nothing calls the target of a bind clause yet, and clang omits unused static and inline
// functions.
static void keep_if_defined(Finder *finder, const Token *name) {
  if (token_opens(name + 1, "(") && token_is_any(token_after(name + 1), "{ const noexcept ->") &&
      (name[-1].kind == TOKEN_NAME || token_is_any(name - 1, "* & > ::")) &&
      !c_is_in_function(finder->syntax, name))
    c_insert_after(finder->source, name, " [[__gnu__::__used__]]");
}

static void mark_bound(Finder *finder, CRoutine routine, unsigned index) {
  Clause *clause = &routine.directive->clauses[index];
  FOR_EACH (at, shget(finder->names, unqualified(clause->name)))
    keep_if_defined(finder, at);
  if (routine.token->language != LANGUAGE_CXX || clause->name_is_string)
    return;
  FOR_EACH_OF (at, look_up(finder, clause->name, routine.token, finder->source->tokens.end)) {
    c_insert_after(finder->source, at, c_markers_bound(routine.directive, index));
    clause->name_is_annotated = true;
  }
}

void c_routines_mark(CSource *source, const CSyntax *syntax, CRoutine *routines) {
  Finder finder = {source, syntax, NULL};
  find_occurrences(&finder, routines);
  FOR_EACH (routine, routines) {
    assert(routine.directive->kind == DIRECTIVE_ROUTINE);
    if (routine.directive->routine)
      mark_named(&finder, routine);
    for (unsigned i = 0; i < arrlenu(routine.directive->clauses); i++)
      if (routine.directive->clauses[i].name)
        mark_bound(&finder, routine, i);
  }
}
