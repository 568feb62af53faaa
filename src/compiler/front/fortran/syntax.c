// Tells Fortran's statements apart. Works on squeezed text, so both source forms look the same.
#include "front/fortran/syntax.h"

#include "support/arena.h"
#include "support/list.h"
#include "support/text.h"

#include <assert.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { DECIMAL = 10 };

#define TYPES                                                                                      \
  "integer real doubleprecision doublecomplex complex logical character byte type( class("
#define PREFIXES                                                                                   \
  "recursive non_recursive pure impure elemental simple module attributes( launch_bounds( "        \
  "cluster_dims("

// A keyword that ends in `(` needs that bracket; one that ends in `.` is the whole statement.
// The first row that matches counts.
static const struct {
  Form form;
  const char *keywords;
} keywords[] = {
    {FORM_END_DO, "enddo"},
    {FORM_END_INTERFACE, "endinterface"},
    {FORM_END_TYPE, "endtype endstructure"},
    {FORM_END_UNIT, "end. endprogram endmodule endsubmodule endsubroutine endfunction "
                    "endprocedure endblockdata"},
    {FORM_END_BLOCK, "endblock endassociate endselect"},
    {FORM_END_CONSTRUCT, "endif endcritical endwhere endforall"},
    {FORM_CONTINUE, "continue."},
    {FORM_CONTAINS, "contains."},
    {FORM_BLOCK, "block. associate( selectcase( selecttype( selectrank("},
    {FORM_CONSTRUCT, "critical"},
    {FORM_BRANCH, "else case typeis( classis( classdefault rank( rankdefault"},
    {FORM_INTERFACE, "interface abstractinterface"},
    {FORM_PROLOGUE, "use import implicit include"},
    {FORM_ENTITIES, TYPES " dimension optional allocatable pointer target"},
    {FORM_PARAMETER, "parameter("},
    {FORM_COMMON, "common"},
    {FORM_SPECIFICATION,
     "equivalence data external intrinsic save namelist format( entry intent( value volatile "
     "asynchronous contiguous protected public private bind( procedure moduleprocedure codimension "
     "enum endenum record automatic static generic attributes( parameter"},
    {FORM_TYPE, "type structure/"},
    {FORM_DO, "do"},
};

static const char *after_one_keyword(const char *text, const char *word, size_t length) {
  char mark = word[length - 1];
  if (mark == '(' || mark == '.')
    length--;
  if (*text != *word || strncmp(text, word, length) != 0)
    return NULL;
  const char *rest = text + length;
  if ((mark == '(' && *rest != '(') || (mark == '.' && *rest))
    return NULL;
  return rest;
}

// What follows the first of `words` that `text` starts with, or null.
static const char *after_keyword(const char *text, const char *words) {
  for (const char *word = words; *word;) {
    const char *end = strchrnul(word, ' ');
    const char *rest = after_one_keyword(text, word, (size_t)(end - word));
    if (rest)
      return rest;
    word = *end ? end + 1 : end;
  }
  return NULL;
}

// What follows the brackets that open at `at`.
static const char *skip_group(const char *at) {
  int depth = 0;
  do {
    depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
    at += token_scan(at, LANGUAGE_FORTRAN).length;
  } while (*at && depth > 0);
  return at;
}

const char *fortran_skip_selector(const char *rest) {
  if (*rest == '*' && *++rest != '(')
    return rest + strspn(rest, "0123456789");
  return *rest == '(' ? skip_group(rest) : rest;
}

static bool has_outer_comma(const char *at) {
  while (*at && *at != ',')
    at = skip_group(at);
  return *at == ',';
}

// assignment: name (group | "%" name)* "=" expression; a comma after it makes it a `do`
static bool is_assignment(const char *text) {
  const char *at = skip_name(text);
  while (at > text && (*at == '(' || *at == '[' || *at == '%'))
    at = *at == '%' ? skip_name(at + 1) : skip_group(at);
  return at > text && *at == '=' && !has_outer_comma(at);
}

// header: (prefix | type selector?)* ("subroutine" | "function") name arguments?
static const char *procedure_name(const char *at) {
  for (const char *rest; (rest = after_keyword(at, TYPES " " PREFIXES));)
    at = fortran_skip_selector(rest);
  const char *function = after_prefix(at, "function");
  if (function && *skip_name(function) == '(')
    return function;
  return after_prefix(at, "subroutine");
}

static bool classify_header(Classified *result, Position position) {
  const char *text = result->start;
  if (position == POSITION_FILE && (result->rest = after_keyword(text, "module submodule("))) {
    result->rest = fortran_skip_selector(result->rest);
    result->form = FORM_MODULE;
  } else if (position == POSITION_FILE && (result->rest = after_keyword(text, "program blockdata")))
    result->form = FORM_MAIN;
  else if ((position == POSITION_CONTAINS &&
            (result->rest = after_prefix(text, "moduleprocedure"))) ||
           (position <= POSITION_CONTAINS && (result->rest = procedure_name(text))))
    result->form = FORM_PROCEDURE;
  return result->form != FORM_ACTION;
}

// `if`, `where` and `forall` have forms of one line too.
static bool opens_conditional(const char *text) {
  const char *condition = after_keyword(text, "if("), *mask = after_keyword(text, "where( forall(");
  return (condition && text_equals(skip_group(condition), "then")) || (mask && !*skip_group(mask));
}

static void classify_keyword(Classified *result, Position position) {
  for (size_t i = 0; i < COUNT_OF(keywords) && result->form == FORM_ACTION; i++)
    if ((result->rest = after_keyword(result->start, keywords[i].keywords)))
      result->form = keywords[i].form;
  if (position == POSITION_BLOCK && after_prefix(result->start, "endblock"))
    result->form = FORM_END_BLOCK;
  if (result->form == FORM_TYPE && (*result->rest == '*' || is_digit(*result->rest)))
    result->form = FORM_ACTION; // DEC's spelling of `print`
}

Classified fortran_classify(const char *squeezed, Position position) {
  Classified result = {.start = squeezed};
  const char *colon = skip_name(squeezed);
  if (colon > squeezed && colon[0] == ':' && colon[1] != ':') {
    result.construct_name = arena_copy(squeezed, (size_t)(colon - squeezed));
    result.start = colon + 1;
  }
  if (is_assignment(result.start))
    result.form = FORM_ASSIGNMENT;
  else if (opens_conditional(result.start))
    result.form = FORM_CONSTRUCT;
  else if (!classify_header(&result, position))
    classify_keyword(&result, position);
  return result;
}

const char *fortran_keyword(Classified statement) {
  assert(statement.rest >= statement.start);
  return arena_copy(statement.start, (size_t)(statement.rest - statement.start));
}

// use: "use" ("," nature)? "::"? module ("," ("only" ":")? items)?
UseStatement fortran_parse_use(const char *rest) {
  Span span = span_after(tokens_of(rest, LANGUAGE_FORTRAN), "::");
  if (span_is_empty(span))
    return (UseStatement){0};
  UseStatement use = {.module = token_name(span.first), .items = {span.end, span.end}};
  if (span.first + 1 < span.end)
    use.items.first = span.first + 2;
  use.is_only = span_take_keyword(&use.items, "only");
  return use;
}

// header: (type "::")? name "=" range ("," name "=" range)* ("," mask)?
static void parse_concurrent(DoStatement *statement, Span tokens) {
  Span header = token_contents(tokens.first);
  const Token *colons = span_find(header, "::");
  if (colons && !span_find((Span){header.first, colons}, "="))
    header.first = colons + 1;
  FOR_EACH_OF (control, span_split(header, ","))
    if (!span_is_empty(control) && token_is(control.first + 1, "="))
      arrput(statement->indices, token_name(control.first));
  statement->concurrent = statement->indices;
  statement->locality = (Span){token_after(tokens.first), tokens.end};
}

// do: "do" label? ","? (name "=" bounds | "while" group | "concurrent" group locality*)?
DoStatement fortran_parse_do(const char *rest) {
  DoStatement statement = {0};
  if (is_digit(*rest))
    statement.end_label = (unsigned)strtoul(rest, NULL, DECIMAL);
  rest += strspn(rest, "0123456789");
  statement.control = rest + (*rest == ',');
  Span tokens = tokens_of(statement.control, LANGUAGE_FORTRAN);
  statement.counted = tokens.first->kind == TOKEN_NAME && token_is(tokens.first + 1, "=");
  if (token_is(tokens.first, "concurrent") && token_opens(tokens.first + 1, "("))
    parse_concurrent(&statement, (Span){tokens.first + 1, tokens.end});
  if (!statement.concurrent)
    arrput(statement.indices, statement.counted ? token_name(tokens.first) : "");
  return statement;
}

// Flang joins the names of the scopes with capital letters, as in _QM<module>P<procedure>.
const char *fortran_symbol_name(const char *symbol) {
  const char *end = symbol + strlen(symbol), *name = end;
  if (!starts_with(symbol, "_Q"))
    return arena_copy(symbol, (size_t)(end - symbol) - (end > symbol && end[-1] == '_'));
  while (!isupper((unsigned char)name[-1]))
    name--;
  return arena_copy(name, (size_t)(end - name));
}
