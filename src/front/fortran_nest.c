// The executable part of a Fortran procedure: pairs the ends of its own constructs and of OpenACC's
// with their starts, associates directives with loops, and puts markers around them.
#include "front/fortran_nest.h"

#include "abi/abi.h"
#include "front/clause.h"
#include "front/fortran_markers.h"
#include "front/grammar.h"
#include "front/text.h"
#include "support/arena.h"
#include "support/list.h"

typedef enum OpenKind { OPEN_DO, OPEN_CONSTRUCT, OPEN_DIRECTIVE } OpenKind;

struct Open {
  OpenKind kind;
  Scope *scope;
  // A directive that ends at its `end`, or with this loop: then `parsed.loop` is set.
  Parsed parsed;
  Line **markers; // where its begin goes, once inner loops have added their indices to it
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

static Open *innermost(const Nest *nest) {
  return arrlen(nest->open) > 0 ? &arrlast(nest->open) : NULL;
}

static void add_line(Line **lines, const Statement *beside, unsigned label, const char *text) {
  arrput(*lines, ((Line){beside->line.location, label, text}));
}

// A jump to the statement must pass through the markers that will stand before it.
static void move_label(Statement *statement, Line **lines) {
  if (statement->line.label)
    add_line(lines, statement, statement->line.label, "continue");
  statement->line.label = 0;
}

// ---- Closing ----

static void close_construct(Nest *nest, const Open *open, Directive *directive, Statement *last) {
  fortran_markers_end(last->kind == LINE_CODE ? &last->after : &last->before, directive);
  unit_close(&nest->unit, last->line.location.line);
  if (open->kind == OPEN_DO && !directive->implicit)
    arrput(nest->closed, directive);
}

static void close_directives(Nest *nest, const Open *open, Statement *last) {
  Parsed parsed = open->parsed;
  if (parsed.directive != parsed.loop)
    fortran_markers_begin(open->markers, parsed.directive, open->scope);
  if (parsed.loop) {
    fortran_markers_begin(open->markers, parsed.loop, open->scope);
    close_construct(nest, open, parsed.loop, last);
  }
  if (parsed.directive != parsed.loop)
    close_construct(nest, open, parsed.directive, last);
}

static void close_loop(Nest *nest, Statement *last) {
  Open open = arrpop(nest->open);
  if (open.collapsing && !open.has_inner)
    report_missing_loop(open.collapsing);
  else if (open.collapsing && open.intruder.file && !loop_is_forced(open.collapsing))
    report_loose_nest(open.collapsing, open.intruder);
  if (open.parsed.directive)
    close_directives(nest, &open, last);
}

// Ends the innermost directive, which should have ended before `limit`.
static void abandon_directive(Nest *nest, const Statement *limit) {
  Directive *directive = arrpop(nest->open).parsed.directive;
  const char *title = directive_title(directive);
  diagnose_error(directive->location, "`%s` has no `end %s`", title, title);
  if (limit)
    diagnose_note(limit->line.location, "it must end before this");
  unit_close(&nest->unit, directive->location.line);
  nest->excused = directive;
}

// Ends the directives that are still open where the construct or procedure around them ends.
static void abandon_directives(Nest *nest, const Statement *limit) {
  while (innermost(nest) && innermost(nest)->kind == OPEN_DIRECTIVE)
    abandon_directive(nest, limit);
}

static bool ends_at_label(const Nest *nest, unsigned label) {
  ptrdiff_t i = arrlen(nest->open) - 1;
  while (label && i >= 0 && nest->open[i].kind == OPEN_DIRECTIVE)
    i--;
  return label && i >= 0 && nest->open[i].end_label == label;
}

// Every labelled loop becomes a block, since markers must stand between loops that share a label.
static void close_labelled_loops(Nest *nest, Statement *last, unsigned label) {
  while (ends_at_label(nest, label)) {
    abandon_directives(nest, last);
    const char *name = innermost(nest)->name;
    add_line(&last->after, last, 0, arena_format("end do %s", name ? name : ""));
    close_loop(nest, last);
  }
}

static bool closes_optionally(Nest *nest, const Directive *end) {
  for (ptrdiff_t i = 0; i < arrlen(nest->closed); i++)
    if (nest->closed[i]->kind == end->kind) {
      arrdeln(nest->closed, 0, i + 1);
      return true;
    }
  return false;
}

static bool is_open(const Nest *nest, DirectiveKind kind) {
  ptrdiff_t i = arrlen(nest->open) - 1;
  while (i >= 0 && nest->open[i].kind == OPEN_DIRECTIVE &&
         nest->open[i].parsed.directive->kind != kind)
    i--;
  return i >= 0 && nest->open[i].kind == OPEN_DIRECTIVE;
}

static void report_stray_end(const Nest *nest, const Directive *end) {
  const char *title = directive_title(end);
  FOR_EACH(construct, nest->unit.open)
  if (construct->kind == end->kind) {
    diagnose_error(end->location, "`end %s` stands in a block that its `%s` is outside of", title,
                   directive_title(construct));
    diagnose_note(construct->location, "the construct starts here");
    return;
  }
  diagnose_error(end->location, "`end %s` has no `%s` to close", title, title);
}

static void end_directive(Nest *nest, Statement *statement, const Directive *end) {
  if (closes_optionally(nest, end))
    return;
  if (!is_open(nest, end->kind)) {
    if (!nest->excused || nest->excused->kind != end->kind)
      report_stray_end(nest, end);
    nest->excused = NULL;
    return;
  }
  while (innermost(nest)->parsed.directive->kind != end->kind)
    abandon_directive(nest, statement);
  Open open = arrpop(nest->open);
  close_directives(nest, &open, statement);
  arrsetlen(nest->closed, 0);
}

// ---- Loops ----

// A variable of a `block` inside the construct does not exist yet where the markers stand.
static void privatize(Nest *nest, Directive *construct, const char *index) {
  const Scope *declaring = scope_declaring(nest->scope, index);
  if (declaring && declaring->form == FORM_BLOCK)
    FOR_EACH(open, nest->open)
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

static void associate_loop(Nest *nest, Directive *loop, Statement *statement, DoStatement *parts) {
  FOR_EACH(index, parts->indices)
  arrput(loop->index_names, index);
  if (parts->counted)
    privatize(nest, loop, parts->indices[0]);
  if (parts->concurrent && !span_is_empty(parts->locality))
    parts->control = arena_format("%.*s%s", (int)(parts->locality.first->text - parts->control),
                                  parts->control, take_locality(loop, parts->locality));
  if (arrlenu(loop->index_names) < loop->depth) {
    innermost(nest)->collapsing = loop;
    return;
  }
  loop->depth = (unsigned)arrlen(loop->index_names);
  fortran_markers_body(&statement->after, loop);
}

// `do concurrent` means `loop auto` in kernels, and `loop independent` elsewhere (2.17.2).
static void await_concurrent(Nest *nest, Statement *statement, const Directive *compute) {
  Directive *loop = ARENA_NEW(Directive);
  *loop = (Directive){.kind = DIRECTIVE_LOOP,
                      .location = statement->line.location,
                      .text = statement->line.text,
                      .implicit = true,
                      .depth = 1};
  clause_add(loop, compute->kind == DIRECTIVE_KERNELS ? CLAUSE_AUTO : CLAUSE_INDEPENDENT);
  nest->waiting = (Parsed){.directive = loop, .loop = loop};
  nest->waiting_at = statement;
}

static void start_directives(Nest *nest, Statement *statement) {
  Open *open = innermost(nest);
  open->parsed = nest->waiting;
  open->markers = &nest->waiting_at->before;
  nest->waiting = (Parsed){0};
  move_label(statement, open->markers);
  if (open->parsed.directive != open->parsed.loop)
    unit_add(&nest->unit, open->parsed.directive);
  unit_add(&nest->unit, open->parsed.loop);
}

// The loop directive that takes a loop here as one of its inner loops, or null.
static Directive *claim_for_outer(Nest *nest) {
  Open *outer = innermost(nest);
  if (!outer || !outer->collapsing || outer->has_inner)
    return NULL;
  outer->has_inner = true;
  if (!nest->waiting.loop)
    return outer->collapsing;
  report_second_loop_directive(outer->collapsing, nest->waiting.loop->location);
  outer->collapsing = NULL;
  return NULL;
}

static void open_loop(Nest *nest, Statement *statement, Classified classified) {
  DoStatement parts = fortran_parse_do(classified.rest);
  const char *control = parts.control, *name = classified.construct_name;
  Directive *compute = unit_compute(&nest->unit), *loop = claim_for_outer(nest);
  if (!loop && !nest->waiting.loop && compute && parts.concurrent)
    await_concurrent(nest, statement, compute);
  Open open = {.kind = OPEN_DO, .scope = nest->scope, .end_label = parts.end_label, .name = name};
  arrput(nest->open, open);
  if (nest->waiting.loop) {
    loop = nest->waiting.loop;
    start_directives(nest, statement);
  }
  if (loop)
    associate_loop(nest, loop, statement, &parts);
  else if (compute && parts.counted)
    privatize(nest, compute, parts.indices[0]);
  if (parts.end_label || parts.control != control)
    statement->line.text =
        arena_format("%s%sdo %s", name ? name : "", name ? ": " : "", parts.control);
}

// ---- Directives that wait for statements ----

static void finish_atomic(Nest *nest) {
  Directive *directive = nest->waiting.directive;
  Statement **assignments = nest->assignments;
  unit_add(&nest->unit, directive);
  unit_close(&nest->unit,
             assignments ? arrlast(assignments)->line.location.line : directive->location.line);
  if (assignments)
    move_label(assignments[0], &assignments[0]->before);
  fortran_markers_atomic(assignments, directive, nest->scope);
  arrput(nest->closed, directive);
  nest->waiting = (Parsed){0};
  nest->assignments = NULL;
}

static void continue_atomic(Nest *nest, Statement *statement) {
  arrput(nest->assignments, statement);
  bool capture = directive_find(nest->waiting.directive, CLAUSE_CAPTURE, ACCORD_ON_ALL);
  if (arrlen(nest->assignments) == 1 + capture)
    finish_atomic(nest);
}

// What the waiting directive needs has not come.
static void stop_waiting(Nest *nest) {
  if (nest->waiting.loop) {
    report_missing_loop(nest->waiting.loop);
    nest->excused = nest->waiting.directive;
  } else if (nest->waiting.directive)
    finish_atomic(nest);
  nest->waiting = (Parsed){0};
}

// ---- Entry points ----

static void note_intruder(Nest *nest, const Statement *statement) {
  Open *open = innermost(nest);
  if (open && open->collapsing && !open->intruder.file)
    open->intruder = statement->line.location;
}

void nest_directive(Nest *nest, Statement *statement, Parsed parsed) {
  Directive *directive = parsed.directive;
  if (!parsed.is_end && directive->kind == DIRECTIVE_CACHE) {
    unit_add(&nest->unit, directive);
    return;
  }
  stop_waiting(nest);
  if (parsed.is_end) {
    end_directive(nest, statement, directive);
    return;
  }
  arrsetlen(nest->closed, 0);
  if (parsed.loop || directive->kind == DIRECTIVE_ATOMIC) {
    nest->waiting = parsed;
    nest->waiting_at = statement;
    return;
  }
  note_intruder(nest, statement);
  unit_add(&nest->unit, directive);
  Open open = {OPEN_DIRECTIVE, nest->scope, parsed, .markers = &statement->before};
  if (directive_is(directive, ON_CONSTRUCT))
    arrput(nest->open, open);
  else
    fortran_markers_begin(&statement->before, directive, nest->scope);
}

static void end_own_construct(Nest *nest, Statement *statement, OpenKind kind) {
  abandon_directives(nest, statement);
  if (!innermost(nest) || innermost(nest)->kind != kind)
    return; // the compiler reports this
  if (kind == OPEN_DO)
    close_loop(nest, statement);
  else
    (void)arrpop(nest->open);
}

void nest_statement(Nest *nest, Statement *statement, Classified classified) {
  Form form = classified.form;
  unsigned label = statement->line.label;
  arrsetlen(nest->closed, 0);
  if (nest->waiting.directive && !nest->waiting.loop && form == FORM_ASSIGNMENT)
    continue_atomic(nest, statement);
  else if (!nest->waiting.loop || form != FORM_DO)
    stop_waiting(nest);
  bool is_next_loop = form == FORM_DO && innermost(nest) && !innermost(nest)->has_inner;
  if (!is_next_loop && form != FORM_END_DO && form != FORM_CONTINUE)
    note_intruder(nest, statement);
  if (form == FORM_DO)
    open_loop(nest, statement, classified);
  else if (form == FORM_CONSTRUCT || form == FORM_BLOCK)
    arrput(nest->open, ((Open){.kind = OPEN_CONSTRUCT}));
  else if (form == FORM_BRANCH)
    abandon_directives(nest, statement);
  else if (form == FORM_END_DO || form == FORM_END_CONSTRUCT)
    end_own_construct(nest, statement, form == FORM_END_DO ? OPEN_DO : OPEN_CONSTRUCT);
  close_labelled_loops(nest, statement, label);
}

void nest_finish(Nest *nest) {
  stop_waiting(nest);
  for (abandon_directives(nest, NULL); innermost(nest); abandon_directives(nest, NULL)) {
    Parsed parsed = arrpop(nest->open).parsed;
    if (!parsed.loop)
      continue;
    diagnose_error(parsed.loop->location, "the loop after this directive has no end");
    unit_close(&nest->unit, parsed.loop->location.line);
    if (parsed.directive != parsed.loop)
      unit_close(&nest->unit, parsed.loop->location.line);
  }
  nest->excused = NULL;
  arrsetlen(nest->closed, 0);
}
