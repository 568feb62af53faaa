// Finds the device data in the expressions of host code, and what each use needs.
#include "front/cudafor/uses.h"

#include "support/list.h"
#include "support/text.h"

#include <assert.h>
#include <string.h>

typedef enum Passing {
  PASS_VALUES,    // the shadow must hold the device's values
  PASS_SHADOW,    // the callee asks about the variable, or is CUDA Fortran too
  PASS_ADDRESSES, // the callee takes device addresses
} Passing;

// For an argument of a CUDA Fortran procedure whose dummy is not known.
enum { UNMATCHED = '?' };

#define INQUIRIES                                                                                  \
  "size shape lbound ubound rank kind len allocated associated present is_contiguous sizeof "      \
  "c_sizeof storage_size bit_size digits epsilon huge tiny precision range move_alloc nullify"
#define ADDRESS_FUNCTIONS "c_loc c_devloc loc"
#define BLAS_FUNCTIONS                                                                             \
  "sdot ddot cdotu zdotu cdotc zdotc snrm2 dnrm2 scnrm2 dznrm2 sasum dasum scasum dzasum isamax "  \
  "idamax icamax izamax isamin idamin icamin izamin"

static const char *const library_prefixes[] = {"cudamem",  "cublas",   "cufft",    "curand",
                                               "cusparse", "cusolver", "cutensor", "nccl"};

static const Token *after_groups(const Token *at) {
  while (token_opens(at, "("))
    at = token_after(at);
  return at;
}

CufDesignator cuf_designator(CufFile *file, const CufScope *scope, const Token *name) {
  assert(name->kind == TOKEN_NAME);
  CufDesignator found = {.last = cuf_name_find(scope, token_name(name))};
  for (const Token *part = name;; part = found.whole.end + 1) {
    if (!found.is_device && (found.last.flags & CUF_DEVICE)) {
      found.is_device = true;
      found.base = (Span){name, part + 1};
    }
    found.whole = (Span){name, after_groups(part + 1)};
    if (!token_is(found.whole.end, "%") || found.whole.end[1].kind != TOKEN_NAME)
      return found;
    found.last = cuf_component_find(&file->names, found.last.type, token_name(found.whole.end + 1));
  }
}

CufDesignator cuf_designator_of(CufFile *file, const CufScope *scope, Span span) {
  if (span_is_empty(span) || span.first->kind != TOKEN_NAME)
    return (CufDesignator){0};
  CufDesignator found = cuf_designator(file, scope, span.first);
  if (found.whole.end != span.end)
    return (CufDesignator){0};
  return found;
}

static void add_once(const char ***list, Span span) {
  const char *text = span_text(span);
  FOR_EACH (known, *list)
    if (strcmp(known, text) == 0)
      return;
  arrput(*list, text);
}

void cuf_scan_subscripts(CufUses *uses, Span designator) {
  for (const Token *at = designator.first; at < designator.end; at = token_after(at))
    if (token_opens(at, "("))
      cuf_scan_expression(uses, token_contents(at));
}

static Passing passing_of(const Token *name, CufName callee, bool is_subroutine) {
  if (token_is(name - 1, "%"))
    return PASS_SHADOW;
  bool is_known = callee.flags & CUF_PROCEDURE;
  if (is_known && callee.flags & CUF_BOUND_TO_C && !(callee.flags & CUF_KERNEL))
    return PASS_ADDRESSES;
  if (is_known || token_is_any(name, INQUIRIES))
    return PASS_SHADOW;
  for (size_t i = 0; i < COUNT_OF(library_prefixes); i++)
    if (after_prefix(name->text, library_prefixes[i]))
      return PASS_ADDRESSES;
  if (is_subroutine || token_is_any(name, ADDRESS_FUNCTIONS " " BLAS_FUNCTIONS))
    return PASS_ADDRESSES;
  return PASS_VALUES;
}

static void scan_argument(CufUses *uses, Span argument, Passing passing, char dummy) {
  CufDesignator actual = cuf_designator_of(uses->file, uses->scope, argument);
  if (!actual.is_device || passing == PASS_VALUES || dummy == CUF_TAKES_VALUE) {
    cuf_scan_expression(uses, argument);
    return;
  }
  cuf_scan_subscripts(uses, argument);
  if (dummy == UNMATCHED && !(actual.last.flags & (CUF_ARRAY | CUF_DUMMY))) // it may go by value
    add_once(&uses->fetched, argument);
  if (passing == PASS_ADDRESSES)
    add_once(&uses->lent, actual.base);
  if (dummy == CUF_TAKES_HOST) {
    diagnose_error(uses->file->location, "`%s` is device data, but its dummy argument is not",
                   span_text(argument));
    diagnose_help("give the dummy argument the `device` attribute, or pass a copy on the host");
  }
}

void cuf_scan_call(CufUses *uses, const Token *name, Span arguments, bool is_subroutine) {
  CufName callee = {0};
  if (!token_is(name - 1, "%")) // a binding of a type is no name of the scope
    callee = cuf_name_find(uses->scope, token_name(name));
  Passing passing = passing_of(name, callee, is_subroutine);
  const char *dummy = callee.dummies ? callee.dummies : "";
  FOR_EACH_OF (argument, span_split(arguments, ",")) {
    if (!span_is_empty(argument) && token_is(argument.first + 1, "=")) {
      argument.first += 2;
      dummy = "";
    }
    char takes = *dummy;
    if (takes)
      dummy++;
    else if (callee.flags & CUF_PROCEDURE)
      takes = UNMATCHED;
    scan_argument(uses, argument, passing, takes);
  }
}

static const Token *scan_name(CufUses *uses, const Token *name) {
  CufDesignator found = cuf_designator(uses->file, uses->scope, name);
  bool is_call = !found.is_device && token_opens(name + 1, "(") &&
                 token_after(name + 1) == found.whole.end && !(found.last.flags & CUF_ARRAY);
  if (is_call)
    cuf_scan_call(uses, name, token_contents(name + 1), false);
  else
    cuf_scan_subscripts(uses, found.whole);
  if (found.is_device)
    add_once(&uses->fetched, uses->reads_whole ? found.base : found.whole);
  return found.whole.end;
}

static bool has_implied_do(Span span) {
  for (const Token *at = span.first; at < span.end; at++) {
    if (!token_opens(at, "(") || at[-1].kind == TOKEN_NAME)
      continue;
    const Token *equals = span_find(token_contents(at), "=");
    if (equals && span_find((Span){equals, at + at->partner}, ","))
      return true;
  }
  return false;
}

void cuf_scan_expression(CufUses *uses, Span span) {
  uses->reads_whole |= has_implied_do(span);
  for (const Token *at = span.first; at < span.end;)
    if (at->kind == TOKEN_NAME && !token_is(at + 1, "=")) // and so no keyword of an argument
      at = scan_name(uses, at);
    else
      at++;
}
