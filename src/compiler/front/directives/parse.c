// The directive parser, for all three languages.
#include "front/directives/parse.h"

#include "abi/abi.h"
#include "front/directives/clause.h"
#include "front/directives/fortran_words.h"
#include "front/directives/grammar.h"
#include "front/directives/guess.h"
#include "front/directives/limits.h"
#include "front/directives/operand.h"
#include "support/arena.h"
#include "support/list.h"
#include "support/text.h"

#include <assert.h>
#include <string.h>
#include <strings.h>

// Marks the devices of a clause that follows a device_type clause, until they are resolved.
enum { DEVICES_SPECIFIC = DEVICES_DEFAULT << 1 };

typedef struct Parser {
  Parsed result;
  Language language;
  const Names *names;
  Span rest;
  unsigned devices;       // for the clauses being parsed
  unsigned named_devices; // by all device_type clauses so far
} Parser;

// ---- The directive's name ----

// What follows `words` at `at`, or null. Fortran has no letter case.
static const char *after_words(const char *at, const char *words, Language language) {
  at = skip_blanks(at);
  if (language != LANGUAGE_FORTRAN)
    return after_prefix(at, words);
  return strncasecmp(at, words, strlen(words)) == 0 ? at + strlen(words) : NULL;
}

static const char *after_name(const char *at, const char *words, Language language) {
  const char *rest = after_words(at, words, language);
  return rest && !is_name_character(*rest) ? rest : NULL;
}

static const char *skip_word(const char *at) {
  return skip_name(skip_blanks(at));
}

// Reports an unknown name, and goes on with the one that was probably meant.
static const char *guess_name(Directive *directive, const char *text) {
  Guess guess = {0};
  const char *rest = skip_word(text);
  for (DirectiveKind kind = 0; kind < DIRECTIVE_KIND_COUNT; kind++) {
    const char *spelling = directive_spelling(kind);
    const char *ends[] = {skip_word(text), skip_word(skip_word(text))};
    for (size_t i = 0; i < COUNT_OF(ends); i++)
      if (guess_consider(&guess, arena_copy(text, (size_t)(ends[i] - text)), spelling)) {
        directive->kind = kind;
        rest = ends[i];
      }
  }
  if (rest == text)
    diagnose_error(directive->location, "the directive has no name");
  else
    diagnose_error(directive->location, "unknown directive `%.*s`", (int)(rest - text), text);
  if (!guess.best)
    return NULL;
  diagnose_help("did you mean `%s`?", guess.best);
  return rest;
}

static const char *match_name(Directive *directive, const char *text, Language language) {
  for (DirectiveKind kind = 0; kind < DIRECTIVE_KIND_COUNT; kind++) {
    const char *rest = after_name(text, directive_spelling(kind), language);
    if (rest) {
      directive->kind = kind;
      return rest;
    }
  }
  return guess_name(directive, skip_blanks(text));
}

// name: "end"? directive-name "loop"?
static const char *parse_name(Parser *parser, Directive *directive) {
  const char *text = directive->text;
  const char *after_end = after_words(text, "end", parser->language);
  if (after_end && parser->language == LANGUAGE_FORTRAN) {
    parser->result.is_end = true;
    text = after_end;
  }
  const char *rest = match_name(directive, text, parser->language);
  if (!rest)
    return NULL;
  const char *after_loop = after_name(rest, "loop", parser->language);
  if (!after_loop || !directive_is(directive, ON_COMPUTE))
    return rest;
  directive->combined = true;
  return after_loop;
}

static Directive *loop_of(Directive *directive) {
  Directive *loop = directive;
  if (directive->combined) {
    assert(!directive->clauses); // or the halves would share the list
    loop = ARENA_NEW(Directive);
    *loop = *directive;
    loop->kind = DIRECTIVE_LOOP;
  }
  if (loop->kind != DIRECTIVE_LOOP)
    return NULL;
  loop->depth = 1;
  return loop;
}

// ---- Clauses ----

static bool ends_statement_or_line(const Token *token) {
  if (token->language == LANGUAGE_FORTRAN)
    return token_is_any(token, "; ! & #");
  return token_is_any(token, "; # \\");
}

// After this, text taken from the directive cannot end the expression that it is written into.
static bool check_tokens(Span span, Location location) {
  int depth = 0;
  for (const Token *at = span.first; at < span.end; at++) {
    depth += (at->partner > 0) - (at->partner < 0);
    if (at->kind == TOKEN_OPEN_STRING)
      diagnose_error(location, "a string in the directive is not closed");
    else if (!at->partner && token_is_any(at, "( ) [ ] { }"))
      diagnose_error(location, "unbalanced `%s` in the directive", token_text(at));
    else if (ends_statement_or_line(at))
      diagnose_error(location, "stray `%s` in the directive", token_text(at));
    else if (depth > LOWER_MAX_NESTING)
      diagnose_error(location, "brackets are nested more than %d deep", LOWER_MAX_NESTING);
    else
      continue;
    return false;
  }
  return true;
}

// Takes a group in parentheses, and returns its opener or null.
static const Token *take_argument(Parser *parser) {
  const Token *opener = parser->rest.first;
  if (!token_opens(opener, "("))
    return NULL;
  parser->rest.first = token_after(opener);
  return opener;
}

static void parse_routine_name(Directive *directive, Span name) {
  if (!operand_is_variable(name))
    diagnose_error(directive->location, "`routine` needs a name between its parentheses");
  else
    directive->routine = span_name(name);
}

// The argument of `wait`, `cache` or `routine` itself.
static void parse_own_argument(Parser *parser, Directive *directive) {
  if (!directive_is(directive, ON_WAIT | ON_CACHE | ON_ROUTINE))
    return;
  const Token *opener = take_argument(parser);
  if (directive->kind == DIRECTIVE_ROUTINE) {
    if (opener)
      parse_routine_name(directive, token_contents(opener));
    return;
  }
  clause_add(directive, directive->kind == DIRECTIVE_WAIT ? CLAUSE_WAIT : CLAUSE_CACHE);
  if (opener)
    clause_parse_argument(directive, token_contents(opener), parser->names);
  else if (directive->kind == DIRECTIVE_CACHE)
    diagnose_error(directive->location, "`cache` needs an argument in parentheses");
}

static void report_unknown_clause(const Directive *directive, const Token *name, unsigned kinds) {
  diagnose_error(directive->location, "unknown clause `%s` on `%s`", token_text(name),
                 directive_title(directive));
  const char *guess = clause_guess(name, kinds);
  if (guess)
    diagnose_help("did you mean `%s`?", guess);
}

static void report_misplaced_clause(const Directive *directive, const Token *name,
                                    const ClauseRule *rule) {
  diagnose_error(directive->location, "`%s` is not a clause of `%s`", token_text(name),
                 directive_title(directive));
  Text homes = {0};
  for (DirectiveKind kind = 0; kind < DIRECTIVE_KIND_COUNT; kind++)
    if (rule->directives & (1U << kind))
      text_format(&homes, "%s`%s`", text_length(&homes) ? ", " : "", directive_spelling(kind));
  if (text_length(&homes))
    diagnose_help("it may stand on %s", text_finish(&homes));
}

static bool check_clause(const Parser *parser, const Token *name, bool bare, ClauseKind *kind) {
  const Directive *directive = parser->result.directive;
  unsigned kinds = 1U << directive->kind;
  if (directive->combined)
    kinds |= ON_LOOP;
  if (!clause_named(name, kinds, kind)) {
    report_unknown_clause(directive, name, kinds);
    return false;
  }
  const ClauseRule *rule = clause_rule(*kind);
  if (!(rule->directives & kinds))
    report_misplaced_clause(directive, name, rule);
  else if (bare && !(rule->flags & RULE_BARE))
    diagnose_error(directive->location, "`%s` needs an argument in parentheses", token_text(name));
  else if ((parser->devices & DEVICES_SPECIFIC) && !(rule->flags & RULE_PER_DEVICE))
    diagnose_error(directive->location, "`%s` cannot follow `device_type`", token_text(name));
  else
    return true;
  return false;
}

// clause: name ("(" argument ")")?
static void parse_clause(Parser *parser) {
  const Token *name = parser->rest.first++, *opener = take_argument(parser);
  ClauseKind kind;
  if (!check_clause(parser, name, !opener, &kind))
    return;
  Directive *owner = parser->result.directive;
  if (opener && kind == CLAUSE_DEVICE_TYPE && !directive_is(owner, ON_DEVICE_CHOICE)) {
    parser->devices = clause_parse_devices(owner, token_contents(opener)) | DEVICES_SPECIFIC;
    parser->named_devices |= parser->devices;
    return;
  }
  if (parser->result.loop && (clause_rule(kind)->directives & ON_LOOP))
    owner = parser->result.loop;
  clause_add(owner, kind)->devices = parser->devices;
  if (opener)
    clause_parse_argument(owner, token_contents(opener), parser->names);
}

// clauses: (clause ","?)*
static void parse_clauses(Parser *parser) {
  const Directive *directive = parser->result.directive;
  while (!span_is_empty(parser->rest)) {
    const Token *next = parser->rest.first;
    if (token_is(next, ","))
      parser->rest.first++;
    else if (next->kind == TOKEN_NAME)
      parse_clause(parser);
    else {
      diagnose_error(directive->location, "expected a clause, not `%s`", token_text(next));
      return;
    }
  }
}

// A clause after device_type overrides the general ones of its kind (2.4), and those that it
// could not stand beside.
static void resolve_devices(Directive *directive, unsigned named_devices) {
  unsigned overridden[CLAUSE_KIND_COUNT] = {0};
  for (ptrdiff_t i = 0; i < arrlen(directive->clauses); i++) {
    Clause *clause = &directive->clauses[i];
    if (clause->devices & (DEVICES_WILDCARD | DEVICES_DEFAULT))
      clause->devices |= ACCORD_ON_ALL & ~named_devices;
    for (ClauseKind kind = 0; (clause->devices & DEVICES_SPECIFIC) && kind < CLAUSE_KIND_COUNT;
         kind++)
      if (kind == clause->kind || clauses_conflict(directive, kind, clause->kind))
        overridden[kind] |= clause->devices;
  }
  for (ptrdiff_t i = 0; i < arrlen(directive->clauses); i++) {
    Clause *clause = &directive->clauses[i];
    if (!(clause->devices & DEVICES_SPECIFIC))
      clause->devices &= ~overridden[clause->kind];
    clause->devices &= ACCORD_ON_ALL;
  }
}

static bool has_data_clause_for(const Directive *directive, const char *base) {
  FOR_EACH (operand, directive->operands)
    if (!operand.implicit && directive->clauses[operand.clause].kind != CLAUSE_REDUCTION &&
        strcmp(operand.base, base) == 0)
      return true;
  return false;
}

// A reduction on a compute construct implies `copy` (2.5.15). Variables are copied implicitly
// anyway, but not what their members point to.
static void imply_copies(Directive *compute, const Directive *owner) {
  FOR_EACH (operand, owner->operands) {
    if (owner->clauses[operand.clause].kind != CLAUSE_REDUCTION || !strpbrk(operand.base, "%.>") ||
        has_data_clause_for(compute, operand.base))
      continue;
    clause_add(compute, CLAUSE_COPY);
    operand.clause = (unsigned)arrlen(compute->clauses) - 1;
    operand.implicit = true;
    arrput(compute->operands, operand);
  }
}

static void parse_rest(Parser *parser) {
  Directive *halves[] = {parser->result.directive, parser->result.loop};
  unsigned errors = diagnostic_error_count();
  parse_own_argument(parser, halves[0]);
  parse_clauses(parser);
  bool sound = errors == diagnostic_error_count();
  for (int i = 0; i <= halves[0]->combined; i++) {
    resolve_devices(halves[i], parser->named_devices);
    if (sound)
      clauses_check(halves[i]);
  }
  if (sound && directive_is(halves[0], ON_COMPUTE))
    imply_copies(halves[0], halves[halves[0]->combined]);
}

// The text with single blanks between its tokens and none around them. Programs often end a
// directive with a semicolon, as if it were a statement.
static const char *tidy(const char *text, Language language) {
  Text tidied = {0};
  if (language == LANGUAGE_FORTRAN)
    text = fortran_words_separate(text);
  for (const char *at = skip_blanks(text); *at;) {
    Token token = token_scan(at, language);
    if (*at == ';' && !*skip_blanks(at + 1))
      break;
    text_add(&tidied, at, token.length);
    at += token.length;
    if (is_blank(*at) && *(at = skip_blanks(at)) && *at != ';')
      text_add_string(&tidied, " ");
  }
  return text_finish(&tidied);
}

Parsed parse_directive(const char *text, Location location, Language language, const Names *names) {
  Parser parser = {.language = language, .names = names, .devices = ACCORD_ON_ALL};
  Directive *directive = ARENA_NEW(Directive);
  *directive =
      (Directive){.location = location, .end_line = location.line, .text = tidy(text, language)};
  const char *rest = parse_name(&parser, directive);
  if (!rest)
    return parser.result;
  parser.result.directive = directive;
  parser.result.loop = loop_of(directive);
  if (strlen(directive->text) > LOWER_MAX_DIRECTIVE_LENGTH) {
    diagnose_error(location, "the directive is longer than %d characters",
                   LOWER_MAX_DIRECTIVE_LENGTH);
    return parser.result;
  }
  parser.rest = tokens_of(rest, language);
  if (parser.result.is_end && *rest)
    diagnose_error(location, "nothing may follow `end %s`", directive_title(directive));
  else if (!parser.result.is_end && check_tokens(parser.rest, location))
    parse_rest(&parser);
  return parser.result;
}
