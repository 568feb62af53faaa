// The executable part of a Fortran procedure: pairs the ends of its own constructs and of OpenACC's
// with their starts, associates directives with loops, and puts markers around them.
#include "front/fortran/body.h"

#include "abi/abi.h"
#include "front/directives/association.h"
#include "front/directives/clause.h"
#include "front/directives/grammar.h"
#include "front/fortran/markers.h"
#include "support/arena.h"
#include "support/list.h"
#include "support/text.h"

#include <assert.h>

typedef enum OpenKind { OPEN_DO, OPEN_CONSTRUCT, OPEN_DIRECTIVE } OpenKind;

struct Open {
  OpenKind kind;
  FortranScope *scope;
  // A directive that ends at its `end`, or with this loop: then `parsed.loop` is set.
  Parsed parsed;
  Line **markers; // where its begin goes, once inner loops have added their indices to it
  bool is_masked; // a `where` or `forall`, which holds only assignments and others of its kind
  // The rest is for loops.
  unsigned end_label;
  const char *name;
  Directive *collapsing; // the loop directive that needs a further loop inside this one
  bool has_inner;        // it has found that loop
  Location intruder;     // the first other statement here, if file is set
};

static const struct {
  const char *specifier;
  ClauseKind kind;
} localities[] = {
    {"local", CLAUSE_PRIVATE},
    {"local_init", CLAUSE_FIRSTPRIVATE},
    {"reduce", CLAUSE_REDUCTION},
};

static Open *innermost(const Body *body) {
  return arrlen(body->open) > 0 ? &arrlast(body->open) : NULL;
}

static void add_line(Line **lines, const Statement *beside, unsigned label, const char *text) {
  arrput(*lines, ((Line){beside->line.location, label, text}));
}

// ---- Closing ----
//
// body->open holds Fortran's constructs and OpenACC's, and nesting.open only OpenACC's, in the same
// order. Whatever takes a directive off the first, also after an error, closes it in the second.

static void close_construct(Body *body, Directive *directive, Statement *last) {
  assert(arrlast(body->nesting.open) == directive);
  nesting_close(&body->nesting, last->line.location.line);
  if (last->kind != LINE_CODE) { // its own `end` directive
    fortran_markers_end(&last->before, directive);
    return;
  }
  fortran_markers_end(&last->after, directive);
  if (!directive->implicit)
    arrput(body->closed, directive);
}

static void close_directives(Body *body, const Open *open, Statement *last) {
  Parsed parsed = open->parsed;
  if (parsed.directive != parsed.loop)
    fortran_markers_begin(open->markers, parsed.directive, open->scope);
  if (parsed.loop) {
    fortran_markers_begin(open->markers, parsed.loop, open->scope);
    close_construct(body, parsed.loop, last);
  }
  if (parsed.directive != parsed.loop)
    close_construct(body, parsed.directive, last);
}

static void close_loop(Body *body, Statement *last) {
  Open open = arrpop(body->open);
  assert(open.kind == OPEN_DO);
  if (open.collapsing && !open.has_inner)
    report_missing_loop(open.collapsing);
  else if (open.collapsing && open.intruder.file && !loop_is_forced(open.collapsing))
    report_loose_nest(open.collapsing, open.intruder);
  if (open.parsed.directive)
    close_directives(body, &open, last);
}

// Ends the innermost directive, which should have ended before `limit`.
static void abandon_directive(Body *body, const Statement *limit) {
  Directive *directive = arrpop(body->open).parsed.directive;
  assert(arrlast(body->nesting.open) == directive);
  const char *title = directive_title(directive);
  diagnose_error(directive->location, "`%s` has no `end %s`", title, title);
  if (limit)
    diagnose_note(limit->line.location, "it must end before this");
  nesting_close(&body->nesting, directive->location.line);
  body->excused = directive;
}

// Ends the directives that are still open where the construct or procedure around them ends.
static void abandon_directives(Body *body, const Statement *limit) {
  while (innermost(body) && innermost(body)->kind == OPEN_DIRECTIVE)
    abandon_directive(body, limit);
}

static bool ends_at_label(const Body *body, unsigned label) {
  ptrdiff_t i = arrlen(body->open) - 1;
  while (label && i >= 0 && body->open[i].kind == OPEN_DIRECTIVE)
    i--;
  return label && i >= 0 && body->open[i].end_label == label;
}

// Every labelled loop becomes a block, since markers must stand between loops that share a label.
// A construct that starts between two such loops can only have its `end` directive after both.
static void close_labelled_loops(Body *body, Statement *last, unsigned label) {
  for (bool shared = false; ends_at_label(body, label); shared = true) {
    while (shared && innermost(body)->kind == OPEN_DIRECTIVE) {
      Open open = arrpop(body->open);
      close_directives(body, &open, last);
    }
    abandon_directives(body, last);
    assert(innermost(body)->end_label == label);
    const char *name = innermost(body)->name;
    add_line(&last->after, last, 0, arena_format("end do %s", name ? name : ""));
    close_loop(body, last);
  }
}

static bool closes_optionally(Body *body, const Directive *end) {
  for (ptrdiff_t i = 0; i < arrlen(body->closed); i++)
    if (body->closed[i]->kind == end->kind) {
      arrdeln(body->closed, 0, i + 1);
      return true;
    }
  return false;
}

static bool is_open(const Body *body, DirectiveKind kind) {
  ptrdiff_t i = arrlen(body->open) - 1;
  while (i >= 0 && body->open[i].kind == OPEN_DIRECTIVE &&
         body->open[i].parsed.directive->kind != kind)
    i--;
  return i >= 0 && body->open[i].kind == OPEN_DIRECTIVE;
}

static void report_stray_end(const Body *body, const Directive *end) {
  const char *title = directive_title(end);
  FOR_EACH (construct, body->nesting.open)
    if (construct->kind == end->kind) {
      diagnose_error(end->location, "`end %s` stands in a block that its `%s` is outside of", title,
                     directive_title(construct));
      diagnose_note(construct->location, "the construct starts here");
      return;
    }
  diagnose_error(end->location, "`end %s` has no `%s` to close", title, title);
}

static void end_directive(Body *body, Statement *statement, const Directive *end) {
  if (closes_optionally(body, end))
    return;
  if (!is_open(body, end->kind)) {
    if (!body->excused || body->excused->kind != end->kind)
      report_stray_end(body, end);
    body->excused = NULL;
    return;
  }
  while (innermost(body)->parsed.directive->kind != end->kind)
    abandon_directive(body, statement);
  Open open = arrpop(body->open);
  close_directives(body, &open, statement);
  arrsetlen(body->closed, 0);
}

// ---- Loops ----

// A variable of a `block` inside the construct does not exist yet where the markers stand.
static void privatize(Body *body, Directive *construct, const char *index) {
  const FortranScope *declaring = scope_declaring(body->scope, index);
  if (declaring && declaring->form == FORM_BLOCK)
    FOR_EACH (open, body->open)
      if ((open.parsed.directive == construct || open.parsed.loop == construct) &&
          open.scope->depth < declaring->depth)
        return;
  construct_privatize(construct, index);
}

static const char *no_name(void *context, const char *name) {
  (void)context, (void)name;
  return NULL;
}

// Turns locality specifiers into clauses, and returns those that the compiler must still see.
static const char *take_locality(Directive *loop, Span specifiers) {
  Text kept = {0};
  for (const Token *at = specifiers.first; at < specifiers.end && token_opens(at + 1, "(");
       at = token_after(at + 1)) {
    for (size_t i = 0; i < COUNT_OF(localities); i++)
      if (token_is(at, localities[i].specifier)) {
        clause_add(loop, localities[i].kind);
        clause_parse_argument(loop, token_contents(at + 1), &(Names){no_name, NULL});
      }
    if (!token_is_any(at, "reduce default"))
      text_format(&kept, " %s", span_text((Span){at, token_after(at + 1)}));
  }
  return text_finish(&kept);
}

static void associate_loop(Body *body, Directive *loop, Statement *statement, DoStatement *parts) {
  FOR_EACH (index, parts->indices)
    arrput(loop->index_names, index);
  if (parts->counted)
    privatize(body, loop, parts->indices[0]);
  if (parts->concurrent && !span_is_empty(parts->locality))
    parts->control = arena_format("%.*s%s", (int)(parts->locality.first->text - parts->control),
                                  parts->control, take_locality(loop, parts->locality));
  if (arrlenu(loop->index_names) < loop->depth) {
    innermost(body)->collapsing = loop;
    return;
  }
  loop->depth = (unsigned)arrlen(loop->index_names);
  fortran_markers_body(&statement->after, loop);
}

// `do concurrent` means `loop auto` in kernels, and `loop independent` elsewhere (2.17.2).
static void await_concurrent(Body *body, Statement *statement, const Directive *compute) {
  Directive *loop = ARENA_NEW(Directive);
  *loop = (Directive){.kind = DIRECTIVE_LOOP,
                      .location = statement->line.location,
                      .text = statement->line.text,
                      .implicit = true,
                      .depth = 1};
  clause_add(loop, compute->kind == DIRECTIVE_KERNELS ? CLAUSE_AUTO : CLAUSE_INDEPENDENT);
  body->waiting = (Parsed){.directive = loop, .loop = loop};
  body->waiting_at = statement;
}

static void start_directives(Body *body, Statement *statement) {
  assert(innermost(body)->kind == OPEN_DO && !innermost(body)->parsed.directive);
  Open *open = innermost(body);
  open->parsed = body->waiting;
  open->markers = &body->waiting_at->before;
  body->waiting = (Parsed){0};
  statement_move_label(statement, open->markers);
  if (open->parsed.directive != open->parsed.loop)
    nesting_add(&body->nesting, open->parsed.directive);
  nesting_add(&body->nesting, open->parsed.loop);
}

// The loop directive that takes a loop here as one of its inner loops, or null.
static Directive *claim_for_outer(Body *body) {
  Open *outer = innermost(body);
  if (!outer || !outer->collapsing || outer->has_inner)
    return NULL;
  outer->has_inner = true;
  if (!body->waiting.loop)
    return outer->collapsing;
  report_second_loop_directive(outer->collapsing, body->waiting.loop->location);
  outer->collapsing = NULL;
  return NULL;
}

static const char *block_do(const char *name, const char *control) {
  if (name)
    return arena_format("%s: do %s", name, control);
  return arena_format("do %s", control);
}

static void open_loop(Body *body, Statement *statement, Classified classified) {
  DoStatement parts = fortran_parse_do(classified.rest);
  const char *control = parts.control, *name = classified.construct_name;
  Directive *compute = nesting_compute(&body->nesting), *loop = claim_for_outer(body);
  if (!loop && !body->waiting.loop && compute && parts.concurrent)
    await_concurrent(body, statement, compute);
  Open open = {.kind = OPEN_DO, .scope = body->scope, .end_label = parts.end_label, .name = name};
  arrput(body->open, open);
  if (body->waiting.loop) {
    loop = body->waiting.loop;
    start_directives(body, statement);
  }
  if (loop)
    associate_loop(body, loop, statement, &parts);
  else if (compute && parts.counted)
    privatize(body, compute, parts.indices[0]);
  if (parts.end_label || parts.control != control)
    statement->line.text = block_do(name, parts.control);
}

// ---- Directives that wait for statements ----

static void finish_atomic(Body *body) {
  Directive *directive = body->waiting.directive;
  Statement **assignments = body->assignments;
  assert(directive->kind == DIRECTIVE_ATOMIC && arrlen(assignments) <= 2);
  Location end = directive->location;
  if (assignments) {
    end = arrlast(assignments)->line.location;
    statement_move_label(assignments[0], &assignments[0]->before);
  }
  nesting_add(&body->nesting, directive);
  nesting_close(&body->nesting, end.line);
  fortran_markers_atomic(assignments, directive, body->scope);
  arrput(body->closed, directive);
  body->waiting = (Parsed){0};
  body->assignments = NULL;
}

static void continue_atomic(Body *body, Statement *statement) {
  arrput(body->assignments, statement);
  bool capture = directive_find(body->waiting.directive, CLAUSE_CAPTURE, ACCORD_ON_ALL);
  if (arrlen(body->assignments) == 1 + capture)
    finish_atomic(body);
}

// What the waiting directive needs has not come.
static void stop_waiting(Body *body) {
  if (body->waiting.loop) {
    report_missing_loop(body->waiting.loop);
    body->excused = body->waiting.directive;
  } else if (body->waiting.directive)
    finish_atomic(body);
  body->waiting = (Parsed){0};
}

// ---- Entry points ----

static void note_intruder(Body *body, const Statement *statement) {
  Open *open = innermost(body);
  if (open && open->collapsing && !open->intruder.file)
    open->intruder = statement->line.location;
}

void body_directive(Body *body, Statement *statement, Parsed parsed) {
  Directive *directive = parsed.directive;
  assert(!directive_is(directive, ON_ROUTINE | ON_DECLARE));
  if (!parsed.is_end && directive->kind == DIRECTIVE_CACHE) {
    nesting_add(&body->nesting, directive);
    return;
  }
  stop_waiting(body);
  if (parsed.is_end) {
    end_directive(body, statement, directive);
    return;
  }
  arrsetlen(body->closed, 0);
  if (parsed.loop || directive->kind == DIRECTIVE_ATOMIC) {
    body->waiting = parsed;
    body->waiting_at = statement;
    return;
  }
  note_intruder(body, statement);
  nesting_add(&body->nesting, directive);
  Open open = {OPEN_DIRECTIVE, body->scope, parsed, .markers = &statement->before};
  if (directive_is(directive, ON_CONSTRUCT))
    arrput(body->open, open);
  else
    fortran_markers_begin(&statement->before, directive, body->scope);
}

// Flang gives the loops of a `where` construct the line of the statement before it.
static void open_own_construct(Body *body, Statement *statement, const char *start) {
  bool is_masked = starts_with(start, "where(") || starts_with(start, "forall(");
  if (is_masked && nesting_compute(&body->nesting) && !innermost(body)->is_masked)
    add_line(&statement->before, statement, 0, "continue");
  arrput(body->open, ((Open){.kind = OPEN_CONSTRUCT, .is_masked = is_masked}));
}

static void end_own_construct(Body *body, Statement *statement, OpenKind kind) {
  abandon_directives(body, statement);
  if (!innermost(body) || innermost(body)->kind != kind)
    return; // the compiler reports this
  if (kind == OPEN_DO)
    close_loop(body, statement);
  else
    (void)arrpop(body->open);
}

void body_statement(Body *body, Statement *statement, Classified classified) {
  assert(statement->kind == LINE_CODE);
  Form form = classified.form;
  unsigned label = statement->line.label;
  arrsetlen(body->closed, 0);
  if (body->waiting.directive && !body->waiting.loop && form == FORM_ASSIGNMENT)
    continue_atomic(body, statement);
  else if (!body->waiting.loop || form != FORM_DO)
    stop_waiting(body);
  bool is_next_loop = form == FORM_DO && innermost(body) && !innermost(body)->has_inner;
  if (!is_next_loop && form != FORM_END_DO && form != FORM_CONTINUE)
    note_intruder(body, statement);
  if (form == FORM_DO)
    open_loop(body, statement, classified);
  else if (form == FORM_CONSTRUCT || form == FORM_BLOCK)
    open_own_construct(body, statement, classified.start);
  else if (form == FORM_BRANCH)
    abandon_directives(body, statement);
  else if (form == FORM_END_DO)
    end_own_construct(body, statement, OPEN_DO);
  else if (form == FORM_END_CONSTRUCT || form == FORM_END_BLOCK)
    end_own_construct(body, statement, OPEN_CONSTRUCT);
  close_labelled_loops(body, statement, label);
}

void body_finish(Body *body) {
  stop_waiting(body);
  for (abandon_directives(body, NULL); innermost(body); abandon_directives(body, NULL)) {
    Parsed parsed = arrpop(body->open).parsed;
    if (!parsed.loop)
      continue;
    diagnose_error(parsed.loop->location, "the loop after this directive has no end");
    nesting_close(&body->nesting, parsed.loop->location.line);
    if (parsed.directive != parsed.loop)
      nesting_close(&body->nesting, parsed.loop->location.line);
  }
  assert(arrlen(body->nesting.open) == 0);
  body->excused = NULL;
  arrsetlen(body->closed, 0);
}
