// The Fortran text of the markers that front/markers.h describes.
#include "front/fortran/markers.h"

#include "front/directives/atomic.h"
#include "front/directives/grammar.h"
#include "front/markers.h"
#include "support/arena.h"
#include "support/list.h"
#include "support/text.h"

#include <assert.h>

#define PREFIX MARKER_PREFIX_FORTRAN

enum { LONGEST_MODULE_PART = 40 }; // a name has at most 63 characters

// Local interfaces need no module, and leave no trace in the user's own module files.
static const struct {
  const char *name, *arguments, *declarations;
} interfaces[] = {
    {"open", "", ""},
    {"value", ",k,v", ",k; integer(8),value::v"},
    {"operand", ",k,w,p", ",k; class(*),dimension(..),optional,intent(in)::w,p"},
    {"begin", "", ""},
    {"body", "", ""},
    {"end", "", ""},
    {"atomic", ",a", "; integer(8),value::a"},
};

static void add(Line **lines, const Directive *directive, const char *text) {
  arrput(*lines, ((Line){.location = directive->location, .text = text}));
}

static const char *call(const char *marker, const Directive *directive, const char *arguments) {
  return arena_format("call " PREFIX "%s(%u_4%s)", marker, directive->id, arguments);
}

static void add_interfaces(Line **lines, const Directive *directive) {
  Text text = {0};
  text_add_string(&text, "interface; ");
  for (size_t i = 0; i < COUNT_OF(interfaces); i++)
    text_format(&text, "pure subroutine " PREFIX "%s(id%s); integer(4),value::id%s; end; ",
                interfaces[i].name, interfaces[i].arguments, interfaces[i].declarations);
  text_add_string(&text, "end interface");
  // Lines that a directive has put here already are executable.
  Line line = {.location = directive->location, .text = text_finish(&text)};
  arrins(*lines, 0, line);
}

static void declare_markers(FortranScope *scope, const Directive *directive) {
  FortranScope *procedure = scope_enclosing(scope, FORM_PROCEDURE, FORM_MAIN);
  if (!procedure || procedure->declares_markers)
    return;
  procedure->declares_markers = true;
  add_interfaces(procedure->declarations, directive);
}

// Adding 0_8 converts an integer without `int`, which the user may have as a variable. No operator
// converts a logical.
static const char *as_int64(const char *value, bool is_condition) {
  if (is_condition)
    return arena_format("merge(1_8,0_8,%s)", value);
  return arena_format("(%s)+0_8", value);
}

static void add_value(Line **lines, const Directive *directive, unsigned k, const char *value,
                      const FortranScope *scope) {
  bool is_condition = value_is_condition(directive, k);
  bool needs_block = is_condition && scope->hides_merge;
  if (needs_block) {
    add(lines, directive,
        arena_format("associate (" PREFIX "holds=>(%s)); block; intrinsic merge", value));
    value = PREFIX "holds";
  }
  add(lines, directive,
      call("value", directive, arena_format(",%u_4,%s", k, as_int64(value, is_condition))));
  if (needs_block)
    add(lines, directive, "end block; end associate");
}

static void add_operand(Line **lines, const Directive *directive, unsigned k, FortranScope *scope) {
  const Operand *operand = &directive->operands[k];
  const char *part = operand->bounds ? arena_format(",%s", operand->text) : "";
  const char *text = call("operand", directive, arena_format(",%u_4,%s%s", k, operand->base, part));
  directive->operands[k].optional = scope_find(scope, operand->root).optional;
  if (operand->optional)
    text = arena_format("if (present(%s)) %s", operand->root, text);
  add(lines, directive, text);
}

void fortran_markers_begin(Line **lines, const Directive *directive, FortranScope *scope) {
  assert(!directive_is(directive, ON_ROUTINE | ON_CACHE | ON_ATOMIC));
  declare_markers(scope, directive);
  add(lines, directive, call("open", directive, ""));
  unsigned condition;
  bool conditional = directive_is_conditional(directive, &condition);
  if (conditional) {
    add(lines, directive,
        arena_format("associate (" PREFIX "if=>(%s))", directive->values[condition].text));
    add_value(lines, directive, condition, PREFIX "if", scope);
    add(lines, directive, "if (" PREFIX "if) then");
  }
  for (unsigned k = 0; k < arrlenu(directive->values); k++)
    if (!conditional || k != condition)
      add_value(lines, directive, k, directive->values[k].text, scope);
  for (unsigned k = 0; k < arrlenu(directive->operands); k++)
    add_operand(lines, directive, k, scope);
  if (conditional)
    add(lines, directive, "end if; end associate");
  add(lines, directive, call("begin", directive, ""));
}

void fortran_markers_body(Line **lines, const Directive *loop) {
  add(lines, loop, call("body", loop, ""));
}

void fortran_markers_end(Line **lines, const Directive *directive) {
  assert(directive_is(directive, ON_CONSTRUCT));
  add(lines, directive, call("end", directive, ""));
}

// The module's name keeps this subroutine apart from those of the modules in use.
void fortran_markers_declare(Line **lines, const Directive *directive, FortranScope *module) {
  assert(directive->global && module->form == FORM_MODULE);
  Line *body = NULL;
  fortran_markers_begin(&body, directive, module);
  add_interfaces(&body, directive);
  add(lines, directive,
      arena_format("subroutine " MARKER_DECLARE_FUNCTION "%u_%.*s", directive->id,
                   LONGEST_MODULE_PART, module->name));
  FOR_EACH (line, body)
    arrput(*lines, line);
  add(lines, directive, "end subroutine");
}

// %loc is loc() whatever the user calls `loc`.
void fortran_markers_atomic(Statement **statements, const Directive *directive,
                            FortranScope *scope) {
  Span *spans = NULL;
  FOR_EACH (statement, statements)
    arrput(spans, tokens_of(statement->squeezed, LANGUAGE_FORTRAN));
  Atomic atomic;
  if (!atomic_analyse(directive, spans, &atomic))
    return;
  declare_markers(scope, directive);
  for (ptrdiff_t i = 0; i < arrlen(statements); i++)
    statements[i]->line.text = atomic_rewrite(&atomic, spans[i], PREFIX "x", "");
  Line association = {.location = statements[0]->line.location,
                      .text =
                          arena_format("associate (" PREFIX "x=>%s)", span_text(atomic.target))};
  arrput(statements[0]->before, association);
  add(&statements[0]->before, directive, call("atomic", directive, ",%loc(" PREFIX "x)"));
  fortran_markers_end(&arrlast(statements)->after, directive);
  add(&arrlast(statements)->after, directive, "end associate");
}
