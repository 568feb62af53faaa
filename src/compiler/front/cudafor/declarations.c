// The first pass over CUDA Fortran: scopes, procedures and declarations.
#include "front/cudafor/declarations.h"

#include "abi/cuda.h"
#include "front/cudafor/uses.h"
#include "front/fortran/names.h"
#include "support/arena.h"
#include "support/list.h"
#include "support/text.h"

#include <assert.h>
#include <string.h>

typedef struct Reader {
  FortranNames names;
  CufFile *file;
  CufScope *scope;
  CufStatement *statement;
} Reader;

typedef struct Attribute {
  const char *name;
  unsigned flags;
  bool is_cuda;
  const char *help; // set if it is refused
} Attribute;

static const Attribute data_attributes[] = {
    {"device", CUF_DEVICE, true, NULL},
    {"constant", CUF_DEVICE | CUF_CONSTANT, true, NULL},
    {"shared", CUF_SHARED, true, NULL},
    {"pinned", 0, true, NULL},
    {"managed", CUF_MANAGED, true, NULL},
    {"unified", 0, true, "keep a `device` array beside a host array, and copy by assignment"},
    {"texture", 0, true, "read the `device` array itself"},
    {"allocatable", CUF_ALLOCATABLE, false, NULL},
    {"pointer", CUF_POINTER, false, NULL},
    {"save", CUF_SAVED, false, NULL},
    {"value", CUF_VALUE, false, NULL},
    {"optional", CUF_OPTIONAL, false, NULL},
    {"private", CUF_PRIVATE, false, NULL},
    {"public", CUF_PUBLIC, false, NULL},
};

// What module cudadevice gives device code without a `use`. Host code gets the atomic functions,
// for its loops under directives.
#define ATOMIC_FUNCTIONS                                                                           \
  "atomicadd atomicsub atomicmax atomicmin atomicand atomicor atomicxor atomicexch atomicinc "     \
  "atomicdec atomiccas"
#define DEVICE_INTRINSICS                                                                          \
  ATOMIC_FUNCTIONS " threadidx blockidx blockdim griddim warpsize dim3 syncthreads "               \
                   "syncthreads_and syncthreads_or syncthreads_count syncwarp threadfence "        \
                   "threadfence_block threadfence_system __shfl __shfl_up __shfl_down __shfl_xor " \
                   "ballot anythread allthreads"

static Location here(const Reader *reader) {
  return reader->statement->source.line.location;
}

static ptrdiff_t position(const Reader *reader) {
  return reader->statement - reader->file->statements;
}

// Null between program units.
static FortranScope *fortran_scope(const Reader *reader) {
  return reader->scope ? reader->scope->scope : NULL;
}

static void set_text(Reader *reader, const char *text) {
  Statement *source = &reader->statement->source;
  unsigned label = source->line.label;
  *source = fortran_source_parse(text, here(reader))[0];
  source->line.label = label;
}

// ---- Data ----

static Attribute find_attribute(const Reader *reader, const char *name) {
  for (const Attribute *each = data_attributes; each < data_attributes + COUNT_OF(data_attributes);
       each++) {
    if (strcmp(each->name, name) != 0)
      continue;
    reader->file->needs_gpu |= each->is_cuda;
    if (each->help) {
      diagnose_error(here(reader), "Accord's CUDA Fortran has no `%s` data", name);
      diagnose_help("%s", each->help);
    } else if (each->flags == CUF_MANAGED && !reader->file->names.options->managed) {
      diagnose_error(here(reader), "`managed` data needs -gpu=managed");
      diagnose_help("give that flag for every file, or keep a `device` array beside a host array");
    } else if (each->is_cuda && !each->flags) {
      diagnose_warning(here(reader), "`%s` has no effect: this is ordinary host memory", name);
    }
    return *each;
  }
  return (Attribute){0};
}

static unsigned shape_flags(const Token *opener) {
  if (!token_opens(opener, "("))
    return 0;
  if (token_is(opener + opener->partner - 1, "*"))
    return CUF_ARRAY | CUF_ASSUMED_SIZE;
  return CUF_ARRAY;
}

static CufName *declare(Reader *reader, const char *name) {
  const FortranScope *scope = reader->scope->scope;
  if (scope->form == FORM_TYPE)
    return cuf_name_in(&reader->file->names.components, arena_format("%s%%%s", scope->name, name));
  return cuf_name_in(&reader->scope->names, name);
}

// Adds to the flags of a declaration what one of its entities says of itself.
// entity: name shape? ("*" length)? (("=" | "=>") value)?
static unsigned entity_flags(Span entity, unsigned flags) {
  if (span_find(entity, "= =>"))
    flags |= CUF_SAVED;
  if (flags & CUF_LETTER && span_find(entity, "*"))
    flags |= CUF_STRING;
  return flags | shape_flags(entity.first + 1);
}

static void declare_entities(Reader *reader, Span list, unsigned flags, const char *type) {
  FOR_EACH_OF (item, span_split(list, ",")) {
    if (span_is_empty(item) || item.first->kind != TOKEN_NAME)
      continue;
    CufName *name = declare(reader, token_name(item.first));
    name->flags |= entity_flags(item, flags);
    if (type)
      name->type = type;
    name->location = here(reader);
    if (reader->scope->scope->form == FORM_TYPE && (flags & (CUF_DEVICE | CUF_SHARED)) &&
        !(flags & CUF_DEVICE && flags & (CUF_ALLOCATABLE | CUF_POINTER)))
      diagnose_error(here(reader), "a component on the device must be allocatable or a pointer");
  }
}

// Only a dummy may have an assumed size, so a shared array gets the most that a block can hold.
static const char *with_largest_size(Span span) {
  Text text = {0};
  for (const Token *at = span.first; at < span.end; at++)
    if (token_is(at, "*") && token_is(at + 1, ")"))
      text_format(&text, "%d", ACCORD_CUDA_SHARED_BYTES);
    else
      text_add(&text, at->text, at->length);
  return text_finish(&text);
}

// Adds the attributes that are Fortran's own to `kept`.
static unsigned read_attributes(const Reader *reader, Span list, Text *kept) {
  unsigned flags = 0;
  FOR_EACH_OF (item, span_split(list, ",")) {
    if (span_is_empty(item))
      continue;
    Attribute attribute = find_attribute(reader, token_name(item.first));
    flags |= attribute.flags;
    if (token_is(item.first, "dimension"))
      flags |= shape_flags(item.first + 1);
    if (!attribute.is_cuda)
      text_format(kept, "%s%s", text_length(kept) ? "," : "", span_text(item));
  }
  return flags;
}

static unsigned character_flags(const char *declaration) {
  const char *rest = after_prefix(declaration, "character");
  if (!rest)
    return 0;
  Span length = tokens_of(arena_copy(rest, fortran_skip_selector(rest) - rest), LANGUAGE_FORTRAN);
  for (const Token *at = length.first; at < length.end; at++)
    if (!token_is_any(at, "( ) len = 1") && !(at == length.first && token_is(at, "*")))
      return CUF_STRING;
  return CUF_LETTER;
}

static const char *derived_type(Span declaration) {
  const Token *first = declaration.first;
  if (!token_is_any(first, "type class") || !token_opens(first + 1, "("))
    return NULL;
  return token_name(first + 2);
}

static void read_declaration(Reader *reader, Classified classified) {
  Span whole = tokens_of(classified.start, LANGUAGE_FORTRAN);
  const Token *colons = span_find(whole, "::");
  if (!colons) {
    const char *keyword = fortran_keyword(classified);
    declare_entities(reader, tokens_of(fortran_skip_selector(classified.rest), LANGUAGE_FORTRAN),
                     find_attribute(reader, keyword).flags | character_flags(classified.start),
                     derived_type(whole));
    return;
  }
  Text kept = {0};
  unsigned flags = read_attributes(reader, (Span){whole.first, colons}, &kept);
  declare_entities(reader, (Span){colons + 1, whole.end}, flags | character_flags(classified.start),
                   derived_type(whole));
  const char *text = arena_format("%s%s", text_finish(&kept), colons->text);
  if (flags & CUF_SHARED)
    text = with_largest_size(tokens_of(text, LANGUAGE_FORTRAN));
  if (strcmp(text, classified.start) != 0)
    set_text(reader, text);
}

// "attributes" "(" attributes ")" "::"? entities
static void read_attributes_statement(Reader *reader, Span rest) {
  Text kept = {0};
  unsigned flags = read_attributes(reader, token_contents(rest.first), &kept);
  rest.first = token_after(rest.first);
  rest.first += token_is(rest.first, "::");
  declare_entities(reader, rest, flags, NULL);
  if (!text_length(&kept) || span_is_empty(rest))
    reader->statement->is_dropped = true;
  else
    set_text(reader, arena_format("%s::%s", text_finish(&kept), span_text(rest)));
}

static void read_other_specification(Reader *reader, Classified classified) {
  const char *keyword = fortran_keyword(classified);
  Span rest = tokens_of(classified.rest, LANGUAGE_FORTRAN);
  if (strcmp(keyword, "attributes") == 0 && token_opens(rest.first, "(")) {
    read_attributes_statement(reader, rest);
    return;
  }
  unsigned flags = find_attribute(reader, keyword).flags;
  reader->scope->is_private |= flags == CUF_PRIVATE && span_is_empty(rest);
  reader->scope->saves_all |= flags == CUF_SAVED && span_is_empty(rest);
  rest.first += token_is(rest.first, "::");
  if (flags)
    declare_entities(reader, rest, flags, NULL);
}

static void read_specification(Reader *reader, Classified classified) {
  scope_declare(reader->scope->scope, classified);
  if (classified.form == FORM_ENTITIES) {
    read_declaration(reader, classified);
  } else if (classified.form == FORM_SPECIFICATION) {
    read_other_specification(reader, classified);
  } else if (classified.form == FORM_PROLOGUE && after_prefix(classified.start, "use")) {
    cuf_names_use(&reader->file->names, reader->scope, classified.rest);
    reader->file->needs_gpu |= strstr(classified.rest, "cudafor") != NULL;
  }
}

// ---- Scopes ----

static void open_scope(Reader *reader, Classified classified) {
  CufScope *parent = reader->scope, *scope = ARENA_NEW(CufScope);
  *scope = (CufScope){.scope = scope_open(fortran_scope(reader), classified),
                      .parent = parent,
                      .is_device_code = parent && parent->is_device_code,
                      .header = position(reader),
                      .last_specification = position(reader)};
  fortran_names_add(&reader->names, scope->scope);
  reader->scope = scope;
  if (classified.form != FORM_BLOCK)
    reader->statement->scope = scope;
}

static unsigned read_prefix(const Reader *reader, Span attributes) {
  unsigned flags = 0;
  FOR_EACH_OF (item, span_split(attributes, ","))
    if (span_is(item, "global"))
      flags |= CUF_KERNEL;
    else if (span_is(item, "device"))
      flags |= CUF_ON_DEVICE;
    else if (!span_is(item, "host"))
      diagnose_error(here(reader), "Accord's CUDA Fortran has no `attributes(%s)` procedures",
                     span_is_empty(item) ? "" : span_text(item));
  return flags;
}

// Takes CUDA's prefixes out of a header. Launch bounds only guide the allocation of registers.
static unsigned read_prefixes(Reader *reader) {
  char *text = arena_format("%s", reader->statement->source.line.text);
  Span header = tokens_of(reader->statement->source.line.text, LANGUAGE_FORTRAN);
  unsigned flags = 0;
  for (const Token *at = header.first; at < header.end && !token_is_any(at, "subroutine function");
       at = token_after(at)) {
    if (!token_is_any(at, "attributes launch_bounds cluster_dims") || !token_opens(at + 1, "("))
      continue;
    if (token_is(at, "attributes"))
      flags |= read_prefix(reader, token_contents(at + 1));
    else if (token_is(at, "launch_bounds"))
      diagnose_warning(here(reader), "`launch_bounds` has no effect; see -gpu=maxregcount");
    else
      diagnose_error(here(reader), "Accord's CUDA Fortran has no thread block clusters");
    memset(text + (at->text - header.first->text), ' ',
           (size_t)(token_after(at + 1)[-1].text - at->text) + 1);
  }
  set_text(reader, text);
  return flags;
}

static CufScope *owner_of_procedure(CufScope *procedure) {
  CufScope *owner = procedure->parent;
  if (owner && owner->scope->form == FORM_INTERFACE)
    return owner->parent;
  return owner;
}

// header: name arguments ... ("result" "(" name ")")?
static const char *result_name(Span header) {
  const Token *result = span_find((Span){header.first + 1, header.end}, "result");
  if (result && token_opens(result + 1, "("))
    return token_name(result + 2);
  return token_name(header.first);
}

static void open_procedure(Reader *reader, Classified classified) {
  open_scope(reader, classified);
  CufScope *scope = reader->scope;
  Span header = tokens_of(classified.rest, LANGUAGE_FORTRAN);
  scope->flags = CUF_PROCEDURE | read_prefixes(reader);
  if (strstr(classified.rest, "bind(c"))
    scope->flags |= CUF_BOUND_TO_C;
  scope->is_device_code |= (scope->flags & (CUF_KERNEL | CUF_ON_DEVICE)) != 0;
  reader->file->needs_gpu |= scope->is_device_code;
  CufName earlier = cuf_name_find(scope->parent, scope->scope->name);
  if (after_prefix(classified.start, "moduleprocedure") && earlier.dummies &&
      (earlier.flags & (CUF_KERNEL | CUF_ON_DEVICE) || strchr(earlier.dummies, CUF_TAKES_DEVICE)))
    diagnose_error(here(reader), "a procedure with CUDA attributes must repeat its interface here");
  if (span_is_empty(header) || !token_opens(header.first + 1, "("))
    return;
  if (strstr(classified.start, arena_format("function%s", classified.rest)))
    declare(reader, result_name(header))->flags = CUF_DUMMY;
  FOR_EACH_OF (dummy, span_split(token_contents(header.first + 1), ","))
    if (!span_is_empty(dummy)) {
      arrput(scope->dummies, token_name(dummy.first));
      declare(reader, token_name(dummy.first))->flags = CUF_DUMMY;
    }
}

// The dummies of an interface body may be declared so as to take any argument.
static char what_dummy_takes(const CufScope *procedure, const char *dummy) {
  unsigned flags = cuf_name_find(procedure, dummy).flags;
  if (flags & CUF_VALUE)
    return CUF_TAKES_VALUE;
  if (flags & CUF_DEVICE || procedure->is_device_code)
    return CUF_TAKES_DEVICE;
  if (flags & CUF_MANAGED || scope_is_interface_body(procedure->scope))
    return CUF_TAKES_ANY;
  return CUF_TAKES_HOST;
}

// `bind(c)` means a callee in C only in an interface body: a definition here is CUDA Fortran.
static void publish_procedure(CufScope *procedure) {
  Text dummies = {0};
  FOR_EACH (dummy, procedure->dummies)
    text_format(&dummies, "%c", what_dummy_takes(procedure, dummy));
  CufScope *owner = owner_of_procedure(procedure);
  CufName *name = cuf_name_in(&owner->names, procedure->scope->name);
  name->flags |= procedure->flags & ~(unsigned)CUF_BOUND_TO_C;
  name->dummies = text_finish(&dummies);
  if (!scope_is_interface_body(procedure->scope))
    return;
  unsigned binding = procedure->flags & CUF_BOUND_TO_C;
  const char *generic = procedure->parent->scope->name;
  name->flags |= binding;
  if (*generic)
    cuf_name_in(&owner->names, generic)->flags |= binding;
}

// type: ("," attribute)* "::"? name
static void open_type(Reader *reader, Classified classified) {
  open_scope(reader, classified);
  Span header = tokens_of(classified.rest, LANGUAGE_FORTRAN);
  const Token *colons = span_find(header, "::"), *extends = span_find(header, "extends");
  const char *name = reader->scope->scope->name = token_name(span_after(header, "::").first);
  if (!colons || !extends || !token_opens(extends + 1, "("))
    return;
  declare(reader, "")->type = token_name(extends + 2);
  cuf_name_in(&reader->file->names.components,
              arena_format("%s%%%s", name, token_name(extends + 2)))
      ->type = token_name(extends + 2);
}

static void open_block(Reader *reader, Classified classified) {
  CufScope *outer = reader->scope;
  open_scope(reader, classified);
  Span header = tokens_of(classified.rest, LANGUAGE_FORTRAN);
  if (!token_opens(header.first, "("))
    return;
  FOR_EACH_OF (item, span_split(token_contents(header.first), ",")) {
    if (span_is_empty(item) || !token_is(item.first + 1, "=>"))
      continue;
    CufDesignator selector =
        cuf_designator_of(reader->file, outer, (Span){item.first + 2, item.end});
    CufName *name = declare(reader, token_name(item.first));
    name->flags = CUF_IMPORTED | CUF_ARRAY;
    if (selector.is_device)
      name->flags |= CUF_DEVICE;
    name->type = after_prefix(classified.start, "associate") ? selector.last.type : NULL;
  }
}

static void open_program_unit(Reader *reader, Classified classified) {
  open_scope(reader, classified);
  const char *ancestry = after_prefix(classified.start, "submodule(");
  if (ancestry)
    cuf_names_inherit(&reader->file->names, reader->scope,
                      arena_copy(ancestry, strcspn(ancestry, ":)")));
}

static void close_scope(Reader *reader) {
  CufScope *scope = reader->scope;
  if (scope->scope->form == FORM_PROCEDURE && owner_of_procedure(scope))
    publish_procedure(scope);
  else if (scope->scope->form == FORM_MODULE)
    cuf_names_publish(&reader->file->names, scope);
  reader->scope = scope->parent;
}

// ---- Statements ----

static void note_specification(const Reader *reader) {
  CufScope *scope = reader->scope;
  if (scope && !scope->scope->executable && !scope->scope->has_contains)
    scope->last_specification = position(reader);
}

static void note_intrinsics(const Reader *reader) {
  CufScope *unit = reader->statement->scope;
  while (unit && unit->scope->form != FORM_PROCEDURE && unit->scope->form != FORM_MAIN)
    unit = unit->parent;
  if (!unit)
    return;
  Span text = tokens_of(reader->statement->source.line.text, LANGUAGE_FORTRAN);
  const char *intrinsics = unit->is_device_code ? DEVICE_INTRINSICS : ATOMIC_FUNCTIONS;
  for (const Token *at = text.first; at < text.end; at++)
    if (token_is_any(at, intrinsics))
      arrput(unit->imports, token_name(at));
}

static void read_executable(Reader *reader, Classified classified) {
  FortranScope *scope = reader->scope->scope;
  if (classified.form == FORM_ASSIGNMENT && !scope->executable && scope->form != FORM_BLOCK &&
      fortran_names_is_statement_function(&reader->names, scope, classified.start)) {
    note_specification(reader);
    return;
  }
  scope->executable = reader->statement->is_executable = true;
  if (classified.form == FORM_BLOCK)
    open_block(reader, classified);
  else if (classified.form == FORM_END_BLOCK && scope->form == FORM_BLOCK)
    close_scope(reader);
}

static void read_in_scope(Reader *reader, Classified classified) {
  Form form = classified.form;
  if (form == FORM_INTERFACE) {
    Span rest = tokens_of(classified.rest, LANGUAGE_FORTRAN);
    if (rest.first + 1 == rest.end)
      declare(reader, token_name(rest.first))->flags |= CUF_PROCEDURE;
    open_scope(reader, classified);
  } else if (form == FORM_TYPE) {
    open_type(reader, classified);
  } else if (form == FORM_CONTAINS) {
    reader->scope->scope->has_contains = true;
  } else if (form == FORM_END_UNIT) {
    close_scope(reader);
  } else if (form == FORM_END_INTERFACE || form == FORM_END_TYPE) {
    close_scope(reader);
    note_specification(reader);
  } else if (form >= FORM_PROLOGUE && form <= FORM_SPECIFICATION) {
    read_specification(reader, classified);
    note_specification(reader);
  } else {
    read_executable(reader, classified);
  }
}

static void append(Reader *reader, CufStatement statement) {
  arrput(reader->file->statements, statement);
  reader->statement = &arrlast(reader->file->statements);
}

static void read_code(Reader *reader, Statement source) {
  const FortranScope *scope = fortran_scope(reader);
  Classified classified = fortran_classify(source.squeezed, scope_position(scope));
  bool opens_unit = classified.form >= FORM_MODULE && classified.form <= FORM_PROCEDURE;
  if (!scope && !opens_unit) { // a main program needs no `program` statement
    append(reader, (CufStatement){.source = source, .is_dropped = true});
    open_scope(reader, UNNAMED_MAIN);
  }
  append(reader,
         (CufStatement){.source = source, .classified = classified, .scope = reader->scope});
  if (classified.form == FORM_PROCEDURE)
    open_procedure(reader, classified);
  else if (opens_unit)
    open_program_unit(reader, classified);
  else if (!scope || scope->form != FORM_TYPE || classified.form == FORM_END_TYPE ||
           classified.form == FORM_ENTITIES)
    read_in_scope(reader, classified);
  note_intrinsics(reader);
}

static void read_directive(Reader *reader, Statement source) {
  append(reader, (CufStatement){.source = source, .scope = reader->scope});
  if (!reader->scope || source.kind != LINE_OPENACC)
    return;
  if (after_prefix(source.squeezed, "routine") || after_prefix(source.squeezed, "declare"))
    note_specification(reader);
  if (after_prefix(source.squeezed, "routine") && !after_prefix(source.squeezed, "routine("))
    reader->scope->is_device_code |=
        reader->scope->scope->form == FORM_PROCEDURE && !reader->scope->scope->has_contains;
}

void cuf_read_declarations(CufFile *file, Statement *statements) {
  assert(!file->statements && !file->output);
  Reader reader = {.names.options = file->names.options, .file = file};
  FOR_EACH (source, statements) {
    assert(!source.before && !source.after);
    if (source.kind == LINE_CODE)
      read_code(&reader, source);
    else
      read_directive(&reader, source);
  }
}
