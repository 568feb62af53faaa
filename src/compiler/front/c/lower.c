// Lowers C and C++: finds what each directive applies to, and puts markers around that.
#include "front/c/lower.h"

#include "front/c/markers.h"
#include "front/c/parameters.h"
#include "front/c/routines.h"
#include "front/c/syntax.h"
#include "front/directives/association.h"
#include "front/directives/grammar.h"
#include "front/directives/nesting.h"
#include "front/directives/parse.h"
#include "support/arena.h"
#include "support/list.h"
#include "support/text.h"

#include <assert.h>

enum { LONGEST_REGISTER_DECLARATION = 8 };

// The tokens that a directive's begin and end markers enclose.
typedef struct Site {
  Directive *directive;
  const Token *before; // the markers follow this token
  const Token *end;
  CLoop innermost; // of a loop directive
} Site;

typedef struct Lowerer {
  Language language;
  CSource *source;
  CSyntax syntax;
  Nesting nesting;
  const Token *token; // the directive being lowered
  Site *sites;        // in order; written last, since inner directives add to outer ones
  const Token **ends; // list, one for each of nesting.open
  CRoutine *routines; // list
} Lowerer;

static Location location_of(const Lowerer *lowerer, const Token *token) {
  return c_source_location(lowerer->source, token);
}

static const char *find_constant(void *context, const char *name) {
  Lowerer *lowerer = context;
  Span value = c_find_constant(&lowerer->syntax, lowerer->token, name);
  if (span_is_empty(value))
    return NULL;
  return span_joined(value);
}

static void close_constructs(Lowerer *lowerer, const Token *token) {
  assert(arrlen(lowerer->ends) == arrlen(lowerer->nesting.open));
  while (arrlen(lowerer->ends) > 0 && arrlast(lowerer->ends) <= token)
    nesting_close(&lowerer->nesting, location_of(lowerer, arrpop(lowerer->ends) - 1).line);
}

static void open_construct(Lowerer *lowerer, Directive *directive, const Token *end) {
  nesting_add(&lowerer->nesting, directive);
  arrput(lowerer->ends, end);
}

// ---- Loops ----

static bool is_directive(const Token *token, DirectiveKind kind) {
  return token->kind == TOKEN_DIRECTIVE &&
         token_is(tokens_of(c_directive_text(token), token->language).first,
                  directive_spelling(kind));
}

// Passes over what may stand between a directive or a loop and the next loop without being code.
static const Token *skip_to_loop(const Token *at) {
  for (at = c_skip_labels(at);
       token_opens(at, "{") || token_is(at, ";") || is_directive(at, DIRECTIVE_CACHE);)
    at = c_skip_labels(at + 1);
  return at;
}

static const Token *find_inner_loop(Lowerer *lowerer, const Directive *loop, Span body,
                                    CLoop *inner) {
  for (const Token *at = skip_to_loop(body.first); at < body.end; at = skip_to_loop(at)) {
    if (c_parse_loop(&lowerer->syntax, at, inner))
      return at;
    if (is_directive(at, DIRECTIVE_LOOP)) {
      report_second_loop_directive(loop, location_of(lowerer, at));
      return NULL;
    }
    at = token_is(at, "}") ? at + 1 : c_statement_end(&lowerer->syntax, at);
    if (!at)
      break;
  }
  report_missing_loop(loop);
  return NULL;
}

static void check_tight(Lowerer *lowerer, const Directive *loop, Span body, const Token *inner) {
  const Token *other = skip_to_loop(body.first);
  if (other == inner)
    for (other = c_statement_end(&lowerer->syntax, inner);
         other && other < body.end && token_is_any(other, "} ;");)
      other++;
  if (other && other < body.end && !loop_is_forced(loop))
    report_loose_nest(loop, location_of(lowerer, other));
}

// `between` holds the statements that precede the loop inside the outer associated loops.
static void add_index(Directive *loop, const CLoop *found, const Span *between) {
  const char *name = found->index ? token_text(found->index) : "";
  arrput(loop->index_names, name);
  if (!found->index_is_outside)
    return;
  FOR_EACH (span, between)
    if (c_declares(span, found->index))
      return;
  construct_privatize(loop, name);
}

static bool associate_loops(Lowerer *lowerer, Directive *loop, CLoop *current) {
  Span *between = NULL;
  add_index(loop, current, between);
  while (arrlenu(loop->index_names) < loop->depth) {
    Span body = current->body;
    const Token *inner = find_inner_loop(lowerer, loop, body, current);
    if (!inner)
      return false;
    check_tight(lowerer, loop, body, inner);
    arrput(between, ((Span){skip_to_loop(body.first), inner}));
    add_index(loop, current, between);
  }
  return true;
}

static void lower_loop(Lowerer *lowerer, Directive *loop) {
  const Token *first = skip_to_loop(lowerer->token + 1);
  Site site = {.directive = loop, .before = first - 1};
  site.end = c_statement_end(&lowerer->syntax, first);
  const Token *statement_end = c_statement_end(&lowerer->syntax, lowerer->token + 1);
  if (!site.end || !statement_end || site.end > statement_end ||
      !c_parse_loop(&lowerer->syntax, first, &site.innermost)) {
    report_missing_loop(loop);
    return;
  }
  open_construct(lowerer, loop, site.end);
  if (associate_loops(lowerer, loop, &site.innermost))
    arrput(lowerer->sites, site);
}

// ---- Other directives ----

static const Token *construct_end(Lowerer *lowerer, const Directive *directive) {
  const Token *end = c_statement_end(&lowerer->syntax, lowerer->token + 1);
  if (!end)
    diagnose_error(directive->location, "a statement must follow `%s`", directive_title(directive));
  return end;
}

static void lower_construct(Lowerer *lowerer, Parsed parsed) {
  if (parsed.loop && !c_statement_end(&lowerer->syntax, lowerer->token + 1)) {
    report_missing_loop(parsed.loop);
    return;
  }
  if (parsed.directive != parsed.loop) {
    Site site = {parsed.directive, lowerer->token, construct_end(lowerer, parsed.directive), {0}};
    if (!site.end)
      return;
    open_construct(lowerer, parsed.directive, site.end);
    arrput(lowerer->sites, site);
  }
  if (parsed.loop)
    lower_loop(lowerer, parsed.loop);
}

// A list; empty if a directive stands among them, which no form of atomic allows.
static Span *atomic_statements(Span span) {
  if (c_holds_directive(span))
    return NULL;
  while (token_opens(span.first, "{") && token_after(span.first) == span.end)
    span = token_contents(span.first);
  Span *statements = NULL, *parts = span_split(span, ";");
  FOR_EACH (part, parts)
    if (!span_is_empty(part))
      arrput(statements, part);
  return statements;
}

static void lower_atomic(Lowerer *lowerer, Directive *directive) {
  Span span = {lowerer->token + 1, construct_end(lowerer, directive)};
  if (!span.end)
    return;
  open_construct(lowerer, directive, span.end);
  Span *statements = atomic_statements(span);
  Atomic atomic;
  if (!atomic_analyse(directive, statements, &atomic))
    return;
  c_erase(lowerer->source, span);
  c_insert_before(lowerer->source, span.first,
                  c_markers_atomic(directive, lowerer->source, &atomic, statements));
}

// With OpenACC off, the next statement would be the body instead.
static bool check_not_lone_body(const Lowerer *lowerer, const Directive *directive) {
  if (!c_is_lone_body(lowerer->token))
    return true;
  diagnose_error(directive->location, "`%s` cannot be the body of a statement without braces",
                 directive_title(directive));
  diagnose_help("put braces around the body");
  return false;
}

static void lower_standalone(Lowerer *lowerer, Directive *directive) {
  const Token *end = lowerer->token + 1;
  if (token_is(end, ";")) // as after a macro that ends in _Pragma
    c_erase(lowerer->source, (Span){end, end + 1});
  else if (!check_not_lone_body(lowerer, directive))
    return;
  nesting_add(&lowerer->nesting, directive);
  c_insert_before(lowerer->source, lowerer->token, c_markers_begin(directive, lowerer->language));
  c_insert_before(lowerer->source, lowerer->token, c_markers_end(directive, lowerer->language));
}

static void lower_declare(Lowerer *lowerer, Directive *directive) {
  directive->global = !c_is_in_function(&lowerer->syntax, lowerer->token);
  nesting_add(&lowerer->nesting, directive);
  if (!check_not_lone_body(lowerer, directive))
    return;
  if (directive->global)
    c_insert_before(lowerer->source, lowerer->token,
                    c_markers_startup(directive, lowerer->language));
  else
    c_insert_before(lowerer->source, lowerer->token, c_markers_scope(directive, lowerer->language));
}

// An `update` there gives the variables of a `declare` their first values.
static void lower_outside_function(Lowerer *lowerer, Directive *directive) {
  if (directive->kind != DIRECTIVE_UPDATE) {
    report_outside_procedure(directive);
    return;
  }
  nesting_add(&lowerer->nesting, directive);
  c_insert_before(lowerer->source, lowerer->token, c_markers_startup(directive, lowerer->language));
}

static void lower_routine(Lowerer *lowerer, Directive *directive) {
  nesting_add(&lowerer->nesting, directive);
  arrput(lowerer->routines, ((CRoutine){directive, lowerer->token}));
  if (directive->routine)
    return;
  const Token *position = c_attribute_position(&lowerer->syntax, lowerer->token + 1);
  if (position && position->kind != TOKEN_EDGE) {
    c_insert_before(lowerer->source, position, c_markers_routine(directive));
    return;
  }
  diagnose_error(directive->location, "a function must follow `routine`");
  diagnose_help("to mark a function that is declared elsewhere, write `routine(name)`");
}

static void lower_directive(Lowerer *lowerer) {
  const Token *token = lowerer->token;
  Names names = {find_constant, lowerer};
  Parsed parsed = parse_directive(c_directive_text(token), location_of(lowerer, token),
                                  lowerer->language, &names);
  Directive *directive = parsed.directive;
  c_erase(lowerer->source, (Span){token, token + 1});
  if (!directive)
    return;
  c_parameters_size(lowerer->source, &lowerer->syntax, token, directive);
  if (directive->kind == DIRECTIVE_ROUTINE)
    lower_routine(lowerer, directive);
  else if (directive->kind == DIRECTIVE_DECLARE)
    lower_declare(lowerer, directive);
  else if (!c_is_in_function(&lowerer->syntax, token))
    lower_outside_function(lowerer, directive);
  else if (directive->kind == DIRECTIVE_CACHE)
    nesting_add(&lowerer->nesting, directive);
  else if (directive->kind == DIRECTIVE_ATOMIC)
    lower_atomic(lowerer, directive);
  else if (directive_is(directive, ON_CONSTRUCT))
    lower_construct(lowerer, parsed);
  else
    lower_standalone(lowerer, directive);
}

// ---- The file ----

// Sites are written in the order of their directives, the outer first. A later insertion goes
// closer to its token, so where constructs start or end at one token their markers nest as they do.
static void write_site(Lowerer *lowerer, Site site) {
  CSource *source = lowerer->source;
  const Directive *directive = site.directive;
  const char *begin = c_markers_begin(directive, lowerer->language);
  if (site.before->kind == TOKEN_DIRECTIVE)
    c_insert_before(source, site.before, begin);
  else
    c_insert_after(source, site.before, begin);
  c_insert_after(source, site.end - 1, c_markers_end(directive, lowerer->language));
  if (directive->kind != DIRECTIVE_LOOP)
    return;
  c_insert_after(source, site.innermost.head_end, c_markers_body(directive, lowerer->language));
  c_insert_after(source, site.innermost.body.end - 1, c_markers_body_end(directive));
}

// Markers take the addresses of variables. Only a variable with an `asm` label needs the keyword.
static void drop_register(Lowerer *lowerer, const Token *keyword) {
  for (const Token *at = keyword; at - keyword < LONGEST_REGISTER_DECLARATION; at++) {
    if (token_is_any(at, "asm __asm __asm__"))
      return;
    if (at->kind == TOKEN_EDGE || token_is_any(at, "; , = )"))
      break;
  }
  c_erase(lowerer->source, (Span){keyword, keyword + 1});
}

static void drop_registers(Lowerer *lowerer) {
  for (const Token *at = lowerer->source->tokens.first; at < lowerer->source->tokens.end; at++)
    if (at->kind == TOKEN_NAME && token_is(at, "register"))
      drop_register(lowerer, at);
}

static void lower_directives(Lowerer *lowerer) {
  Span tokens = lowerer->source->tokens;
  for (const Token *at = tokens.first; at < tokens.end && !lowerer->nesting.too_deep; at++)
    if (at->kind == TOKEN_DIRECTIVE) {
      close_constructs(lowerer, at);
      lowerer->token = at;
      lower_directive(lowerer);
    }
  close_constructs(lowerer, tokens.end);
  assert(arrlen(lowerer->nesting.open) == 0);
}

Directive **c_lower(CSource *source) {
  Lowerer lowerer = {.language = source->tokens.first->language,
                     .source = source,
                     .syntax = c_syntax_of(source->tokens)};
  lower_directives(&lowerer);
  FOR_EACH (site, lowerer.sites)
    write_site(&lowerer, site);
  drop_registers(&lowerer);
  c_routines_mark(source, &lowerer.syntax, lowerer.routines);
  return lowerer.nesting.directives;
}
