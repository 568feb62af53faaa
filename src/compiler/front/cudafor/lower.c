// The second pass over CUDA Fortran: writes the file out, with what its attributes stand for.
#include "front/cudafor/cuf.h"
#include "front/cudafor/file.h"
#include "support/arena.h"
#include "support/list.h"
#include "support/text.h"

#include <string.h>

typedef struct Writer {
  CufFile file;
  Location *kernel_loops;
  unsigned *loops; // list of the open loops' end labels
  // The compute construct that the statements are in: its directive's place in the output, or -1.
  ptrdiff_t construct;
  ptrdiff_t loops_outside; // of a combined construct; -1 if an `end` directive closes it
} Writer;

void cuf_write(CufFile *file, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *text = arena_format_list(format, arguments);
  va_end(arguments);
  FOR_EACH_OF (statement, fortran_source_parse(text, file->location))
    arrput(file->output, statement);
}

// ---- What attributes stand for ----

static void write_imports(CufFile *file, const CufScope *scope) {
  CufName *written = NULL;
  FOR_EACH (name, scope->imports)
    if (!cuf_name_find(scope, name).key && !cuf_name_in(&written, name)->flags++)
      cuf_write(file, "use cudadevice, only: %s", name);
  if (!scope_is_interface_body(scope->scope))
    cuf_write(file, "use accord_cuda");
}

static void declare_local(CufFile *file, const CufScope *scope, CufName name) {
  bool is_saved = scope->scope->form == FORM_PROCEDURE &&
                  ((name.flags & CUF_SAVED) || (scope->saves_all && !(name.flags & CUF_DUMMY)));
  if (name.flags & CUF_CONSTANT && scope->scope->form != FORM_MAIN && !(name.flags & CUF_DUMMY))
    diagnose_error(name.location, "`constant` data must be declared in a module");
  else if (name.flags & CUF_POINTER || (is_saved && name.flags & CUF_ALLOCATABLE))
    return; // `allocate` maps it
  else if (is_saved || scope->scope->form == FORM_BLOCK)
    diagnose_error(name.location, "the device data `%s` must be declared in a %s", name.key,
                   is_saved ? "module to be saved" : "procedure, not in a block");
  else if (!(name.flags & CUF_DUMMY))
    cuf_write(file, "!$acc declare %s(%s)", name.flags & CUF_SAVED ? "copyin" : "create", name.key);
  else if (!(name.flags & (CUF_ARRAY | CUF_VALUE | CUF_ALLOCATABLE)))
    cuf_write(file, "!$acc declare present(%s)", name.key);
}

static void declare_host_data(CufFile *file, const CufScope *scope, CufName name) {
  if (name.flags & CUF_SHARED)
    diagnose_error(name.location, "only kernels and device procedures can have `shared` data");
  else if (scope->scope->form != FORM_MODULE)
    declare_local(file, scope, name);
  else
    cuf_write(file, "!$acc declare %s(%s)",
              name.flags & (CUF_ALLOCATABLE | CUF_POINTER) ? "create" : "copyin", name.key);
}

// A module's is declared so that kernels can find it.
static void declare_managed(CufFile *file, const CufScope *scope, CufName name) {
  if (!(name.flags & (CUF_ALLOCATABLE | CUF_POINTER | CUF_DUMMY)))
    diagnose_error(name.location, "the `managed` variable `%s` must be allocatable", name.key);
  else if (scope->scope->form == FORM_MODULE)
    cuf_write(file, "!$acc declare create(%s)", name.key);
}

// These follow all the directives, which must stand among the declarations.
static void mark_shadows(CufFile *file, const CufScope *procedure) {
  enum { ELSEWHERE = CUF_DUMMY | CUF_IMPORTED | CUF_ALLOCATABLE | CUF_POINTER };
  for (ptrdiff_t i = 0; i < shlen(procedure->names); i++)
    if ((procedure->names[i].flags & (CUF_DEVICE | CUF_ARRAY | ELSEWHERE)) ==
        (CUF_DEVICE | CUF_ARRAY))
      cuf_write(file, "call accord_cuda_mark_shadow(%s)", procedure->names[i].key);
}

static void declare_data(CufFile *file, const CufScope *scope) {
  for (const CufName *name = scope->names; name < scope->names + shlen(scope->names); name++) {
    if (!(name->flags & (CUF_DEVICE | CUF_SHARED | CUF_MANAGED)) || name->flags & CUF_IMPORTED)
      continue;
    file->location = name->location;
    if (name->flags & CUF_MANAGED)
      declare_managed(file, scope, *name);
    else if (!scope->is_device_code)
      declare_host_data(file, scope, *name);
    else if (name->flags & CUF_SHARED && !(name->flags & CUF_DUMMY))
      cuf_write(file, "call accord_cuda_mark_shared(%s,%d_4)", name->key,
                (name->flags & CUF_ASSUMED_SIZE) != 0);
  }
}

// signature: ("," name ":" ("=" | "#")? "?"?)* ",.", where the marks stand for `value`, a character
// with `value`, and `optional`
static void mark_kernel(CufFile *file, const CufScope *kernel) {
  Text signature = {0};
  FOR_EACH (dummy, kernel->dummies) {
    unsigned flags = cuf_name_find(kernel, dummy).flags;
    if (flags & CUF_VALUE && flags & CUF_STRING)
      diagnose_error(file->location, "a kernel cannot take the string `%s` by value", dummy);
    text_format(&signature, ",%s:%s%s", dummy,
                !(flags & CUF_VALUE) ? ""
                : flags & CUF_LETTER ? "#"
                                     : "=",
                flags & CUF_OPTIONAL ? "?" : "");
  }
  cuf_write(file, "call accord_cuda_mark_kernel('%s,.')", text_finish(&signature));
}

static void finish_specification(CufFile *file, const CufScope *scope) {
  Form form = scope->scope->form;
  const CufStatement *header = &file->statements[scope->header];
  file->location = header->source.line.location;
  if (scope_is_interface_body(scope->scope) || scope->scope->is_block_data)
    return;
  if (form == FORM_MODULE && after_prefix(header->classified.start, "module"))
    cuf_write(file, "%s", cuf_names_export(&file->names, scope));
  if (form != FORM_MODULE && form != FORM_BLOCK && !scope->is_device_code)
    cuf_write(file, "logical::accord_cuda_holds");
  if (scope->flags & CUF_ON_DEVICE)
    cuf_write(file, "!$acc routine seq");
  if (scope->flags & CUF_ON_DEVICE)
    cuf_write(file, "call accord_cuda_mark_device()");
  if (scope->flags & CUF_KERNEL)
    mark_kernel(file, scope);
  declare_data(file, scope);
  if (form == FORM_PROCEDURE && !scope->is_device_code)
    mark_shadows(file, scope);
}

static void follow_statement(CufFile *file, ptrdiff_t position) {
  const CufScope *scope = file->statements[position].scope;
  if (scope && scope->last_specification != position && scope->header != position)
    scope = scope->parent; // an interface block or a type may end its host's specification
  Form form = scope ? scope->scope->form : FORM_TYPE;
  if (form == FORM_TYPE || form == FORM_INTERFACE)
    return;
  if (scope->header == position && (form == FORM_PROCEDURE || form == FORM_MAIN))
    write_imports(file, scope);
  if (scope->last_specification == position)
    finish_specification(file, scope);
}

// ---- Directives ----

static void open_construct(Writer *writer, bool is_combined) {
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
  rest = after_prefix(after_depth, "<<<") && closing ? closing + 3 : after_depth;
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
  const Scope *scope = statement->scope ? statement->scope->scope : NULL;
  return scope && scope->form == FORM_PROCEDURE && scope->executable &&
         !statement->scope->is_device_code &&
         statement->classified.form == (scope->has_contains ? FORM_CONTAINS : FORM_END_UNIT);
}

CufLowered cuf_lower(Statement *statements, const FortranOptions *options) {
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
    follow_statement(file, statement_index);
  }
  return (CufLowered){file->output, writer.kernel_loops, file->needs_gpu};
}

void cuf_mark_directives(const CufLowered *lowered, Directive **directives) {
  FOR_EACH (loop, lowered->kernel_loops)
    FOR_EACH (directive, directives)
      directive->is_cuda |=
          directive->location.line == loop.line && directive->location.file == loop.file;
}
