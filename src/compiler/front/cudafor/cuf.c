// The second pass over CUDA Fortran: writes the file out, with what its attributes stand for.
#include "front/cudafor/cuf.h"

#include "front/cudafor/attributes.h"
#include "front/cudafor/declarations.h"
#include "front/cudafor/statements.h"
#include "front/cudafor/uses.h"
#include "support/arena.h"
#include "support/list.h"
#include "support/text.h"

#include <assert.h>
#include <string.h>

typedef struct Writer {
  CufFile file;
  Location *kernel_loops;
  unsigned *loops; // list of the open loops' end labels
  // The compute construct that the statements are in: its directive's place in the output, or -1.
  ptrdiff_t construct;
  ptrdiff_t loops_outside; // of a combined construct; -1 if an `end` directive closes it
} Writer;

// ---- Directives ----

static void open_construct(Writer *writer, bool is_combined) {
  assert(arrlast(writer->file.output).kind == LINE_OPENACC);
  writer->construct = arrlen(writer->file.output) - 1;
  writer->loops_outside = is_combined ? arrlen(writer->loops) : -1;
}

static const char *reduction_clauses(CufFile *file, Span clauses) {
  Text text = {0};
  for (const Token *at = clauses.first; at < clauses.end; at = token_after(at))
    if (token_is_any(at, "reduce reduction") && token_opens(at + 1, "(") && at[1].partner > 1)
      text_format(&text, " reduction(%s)", span_text(token_contents(++at)));
    else if (!token_is(at, ","))
      diagnose_error(file->location, "expected `reduce(...)` after `!$cuf kernel do`");
  return text_finish(&text);
}

// "kernel" "do" ("(" depth ")")? ("<<<" shape ">>>")? reductions. Any shape gives the same result.
static void write_kernel_loop(Writer *writer, const char *directive) {
  CufFile *file = &writer->file;
  const char *rest = after_prefix(directive, "kerneldo"), *depth = "";
  if (!rest) {
    diagnose_error(file->location, "the only `!$cuf` directive is `kernel do`");
    return;
  }
  const char *after_depth = fortran_skip_selector(rest), *closing = strstr(after_depth, ">>>");
  if (*rest == '(')
    depth = arena_format(" collapse%.*s", (int)(after_depth - rest), rest);
  rest = after_depth;
  if (closing && starts_with(rest, "<<<"))
    rest = closing + strlen(">>>");
  cuf_write(file, "!$acc parallel loop%s%s", depth,
            reduction_clauses(file, tokens_of(rest, LANGUAGE_FORTRAN)));
  open_construct(writer, true);
  arrput(writer->kernel_loops, file->location);
  file->needs_gpu = true;
}

// The shadow of device data is present, which also holds for what is at a device address.
static const char *without_deviceptr(CufFile *file, const CufStatement *statement) {
  const char *original = statement->source.line.text;
  char *text = arena_format("%s", original);
  Span directive = tokens_of(original, LANGUAGE_FORTRAN);
  for (const Token *at = directive.first; at < directive.end; at = token_after(at))
    if (token_is(at, "deviceptr") && token_opens(at + 1, "("))
      FOR_EACH_OF (item, span_split(token_contents(at + 1), ","))
        if (cuf_designator_of(file, statement->scope, item).is_device)
          memmove(text + (at->text - original), "present  ", at->length);
  return text;
}

static void write_openacc(Writer *writer, const CufStatement *statement) {
  CufFile *file = &writer->file;
  const char *text = statement->source.squeezed, *ended = after_prefix(text, "end");
  if (statement->scope && statement->scope->flags & CUF_KERNEL && !after_prefix(text, "routine("))
    diagnose_error(file->location, "a kernel cannot hold OpenACC directives");
  cuf_write(file, "!$acc%s", without_deviceptr(file, statement));
  static const char *const computes[] = {"parallel", "kernels", "serial"};
  for (size_t i = 0; i < COUNT_OF(computes); i++) {
    const char *rest = after_prefix(ended ? ended : text, computes[i]);
    if (rest && ended)
      writer->construct = -1;
    else if (rest)
      open_construct(writer, after_prefix(rest, "loop"));
  }
}

static void write_foreign(Writer *writer, const CufStatement *statement) {
  const char *directive = after_prefix(statement->source.squeezed, "!$cuf");
  if (directive)
    write_kernel_loop(writer, directive);
  else
    arrput(writer->file.output, statement->source);
}

// ---- Executable statements ----

// A device component is attached to the copy of its parent only if a clause names it.
static void name_components(Writer *writer, const CufStatement *statement) {
  assert(writer->construct < arrlen(writer->file.output));
  Statement *directive = &writer->file.output[writer->construct];
  Span text = tokens_of(statement->classified.start, LANGUAGE_FORTRAN);
  for (const Token *at = text.first; at < text.end; at++) {
    if (at->kind != TOKEN_NAME || token_is(at - 1, "%"))
      continue;
    Span base = cuf_designator(&writer->file, statement->scope, at).base;
    if (!span_find(base, "%"))
      continue;
    const char *clause = arena_format(" present(%s)", span_text(base));
    if (!strstr(directive->line.text, clause))
      directive->line.text = arena_format("%s%s", directive->line.text, clause);
  }
}

static bool ends_loop(const Writer *writer, unsigned label) {
  return label && arrlen(writer->loops) && arrlast(writer->loops) == label;
}

static void follow_loops(Writer *writer, const CufStatement *statement) {
  unsigned label = statement->source.line.label;
  ptrdiff_t before = arrlen(writer->loops);
  while (ends_loop(writer, label))
    arrsetlen(writer->loops, arrlen(writer->loops) - 1);
  if (statement->classified.form == FORM_END_DO && before && before == arrlen(writer->loops))
    arrsetlen(writer->loops, before - 1);
  if (arrlen(writer->loops) < before && arrlen(writer->loops) <= writer->loops_outside)
    writer->construct = writer->loops_outside = -1;
  if (statement->classified.form == FORM_DO)
    arrput(writer->loops, fortran_parse_do(statement->classified.rest).end_label);
}

static bool rewrite_host_statement(Writer *writer, const CufStatement *statement) {
  CufFile *file = &writer->file;
  unsigned label = statement->source.line.label;
  ptrdiff_t start = arrlen(file->output);
  if (label && !ends_loop(writer, label))
    cuf_write(file, "%u continue", label);
  if (!cuf_write_host_statement(file, statement)) {
    arrsetlen(file->output, start);
    return false;
  }
  if (ends_loop(writer, label))
    cuf_write(file, "%u continue", label);
  return file->needs_gpu = true;
}

static void write_executable(Writer *writer, const CufStatement *statement) {
  bool is_on_device = statement->scope->is_device_code || writer->construct >= 0;
  if (writer->construct >= 0)
    name_components(writer, statement);
  if (is_on_device && strstr(statement->source.squeezed, ">>>(") &&
      !strpbrk(statement->source.squeezed, "'\""))
    diagnose_error(writer->file.location, "only host code can launch a kernel");
  if (is_on_device || !rewrite_host_statement(writer, statement))
    arrput(writer->file.output, statement->source);
  follow_loops(writer, statement);
}

static bool ends_executable_part(const CufStatement *statement) {
  if (!statement->scope || statement->scope->is_device_code)
    return false;
  const FortranScope *scope = statement->scope->scope;
  Form end = scope->has_contains ? FORM_CONTAINS : FORM_END_UNIT;
  return scope->form == FORM_PROCEDURE && scope->executable && statement->classified.form == end;
}

CufLowered cuf_lower(Statement *statements, const FortranOptions *options) {
  assert(options->cuda); // or the reader has dropped `!@cuf` lines
  Writer writer = {.file.names.options = options, .construct = -1, .loops_outside = -1};
  CufFile *file = &writer.file;
  cuf_read_declarations(file, statements);
  FOR_EACH (statement, file->statements) {
    file->location = statement.source.line.location;
    if (ends_executable_part(&statement))
      cuf_release_locals(file, statement.scope);
    if (statement.source.kind == LINE_OPENACC)
      write_openacc(&writer, &statement);
    else if (statement.source.kind == LINE_FOREIGN)
      write_foreign(&writer, &statement);
    else if (statement.is_executable)
      write_executable(&writer, &statement);
    else if (!statement.is_dropped)
      arrput(file->output, statement.source);
    cuf_write_attributes(file, statement_index);
  }
  return (CufLowered){file->output, writer.kernel_loops, file->needs_gpu};
}

void cuf_mark_directives(const CufLowered *lowered, Directive **directives) {
  FOR_EACH (loop, lowered->kernel_loops)
    FOR_EACH (directive, directives)
      directive->is_cuda |=
          directive->location.line == loop.line && directive->location.file == loop.file;
}
