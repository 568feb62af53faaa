// Rewrites the statements of host code that launch kernels or touch device data.
#include "front/cudafor/statements.h"

#include "front/cudafor/uses.h"
#include "support/arena.h"
#include "support/list.h"
#include "support/text.h"

#include <assert.h>
#include <string.h>

// The last argument of accord_cuda_assign.
enum { TO_DEVICE = 1, FROM_DEVICE = 2 };
enum { DEEPEST_COMPONENT = 8 };

typedef struct Host {
  CufFile *file;
  CufScope *scope;
} Host;

static bool write_action(Host *host, const char *text);

static Span tokens(const char *text) {
  return tokens_of(text, LANGUAGE_FORTRAN);
}

static CufUses no_uses(const Host *host) {
  return (CufUses){.file = host->file, .scope = host->scope};
}

static CufDesignator designator(const Host *host, Span span) {
  return cuf_designator_of(host->file, host->scope, span);
}

static void write_prelude(const CufUses *uses) {
  FOR_EACH (fetched, uses->fetched)
    cuf_write(uses->file, "call accord_cuda_fetch(%s)", fetched);
  Text lent = {0};
  FOR_EACH (name, uses->lent)
    text_format(&lent, "%s%s", name_index ? "," : "", name);
  if (uses->lent)
    cuf_write(uses->file, "!$acc host_data use_device(%s)", text_finish(&lent));
}

static void write_postlude(const CufUses *uses) {
  if (uses->lent)
    cuf_write(uses->file, "!$acc end host_data");
}

// Writes nothing, and says so, if the statement needs no help.
static bool write_with(const CufUses *uses, const char *statement) {
  if (!uses->fetched && !uses->lent)
    return false;
  write_prelude(uses);
  cuf_write(uses->file, "%s", statement);
  write_postlude(uses);
  return true;
}

static bool refuse(const Host *host, Span span, const char *place) {
  CufUses uses = no_uses(host);
  cuf_scan_expression(&uses, span);
  const char **used = uses.fetched ? uses.fetched : uses.lent;
  if (used) {
    diagnose_error(host->file->location, "host code cannot use the device data `%s` in %s", used[0],
                   place);
    diagnose_help("copy between it and a host variable by an assignment of its own");
  }
  return false;
}

// ---- Assignments ----

// Where the runtime cannot copy, as when the types differ, Fortran assigns to or from the shadow.
static void write_transfer(Host *host, const char *to, const char *from, unsigned sides) {
  assert(sides & (TO_DEVICE | FROM_DEVICE));
  cuf_write(host->file, "if (accord_cuda_assign(%s,%s,%u_4)==0) then", to, from, sides);
  if (sides & FROM_DEVICE)
    cuf_write(host->file, "call accord_cuda_fetch(%s)", from);
  cuf_write(host->file, "%s=%s", to, from);
  if (sides & TO_DEVICE)
    cuf_write(host->file, "call accord_cuda_send(%s)", to);
  cuf_write(host->file, "end if");
}

// A subscript could be a vector, which cannot be passed for the runtime to write through.
static bool has_array_subscript(const Host *host, Span variable) {
  for (const Token *at = variable.first + 1; at < variable.end; at++) {
    bool is_name = at->kind == TOKEN_NAME && !token_is(at - 1, "%") && !token_is(at + 1, "%");
    bool is_array = is_name && cuf_name_find(host->scope, token_name(at)).flags & CUF_ARRAY;
    if (token_is(at, "[") ||
        (is_array && (!token_opens(at + 1, "(") || span_find(token_contents(at + 1), ": ::"))))
      return true;
  }
  return false;
}

static bool write_transfer_or_evaluation(Host *host, Span left, Span right) {
  bool to_device = designator(host, left).is_device;
  bool from_device =
      designator(host, right).is_device && (to_device || !has_array_subscript(host, left));
  CufUses uses = no_uses(host);
  cuf_scan_subscripts(&uses, left);
  if (from_device)
    cuf_scan_subscripts(&uses, right);
  else
    cuf_scan_expression(&uses, right);
  if (!to_device && !from_device)
    return write_with(&uses, left.first->text);
  write_prelude(&uses);
  if (from_device) {
    write_transfer(host, span_text(left), span_text(right), to_device | FROM_DEVICE);
  } else {
    cuf_write(host->file, "associate (accord_cuda_value=>%s)", span_text(right));
    write_transfer(host, span_text(left), "accord_cuda_value", TO_DEVICE);
    cuf_write(host->file, "end associate");
  }
  write_postlude(&uses);
  return true;
}

// cudaMalloc(a, n) and cudaFree(a) on an allocatable are `allocate` and `deallocate`.
static bool write_allocation_function(Host *host, Span left, Span right) {
  if (!token_is_any(right.first, "cudamalloc cudafree") || !token_opens(right.first + 1, "(") ||
      token_after(right.first + 1) != right.end)
    return false;
  Span *arguments = span_split(token_contents(right.first + 1), ",");
  bool allocates = token_is(right.first, "cudamalloc");
  if (arrlen(arguments) != 1 + allocates || !designator(host, arguments[0]).is_device)
    return false;
  const char *object = span_text(arguments[0]), *status = span_text(left);
  if (!allocates)
    return write_action(host, arena_format("deallocate(%s,stat=%s)", object, status));
  return write_action(
      host, arena_format("allocate(%s(%s),stat=%s)", object, span_text(arguments[1]), status));
}

static bool write_assignment(Host *host, Span statement) {
  const Token *equals = span_find(statement, "= =>");
  if (!equals || token_is(equals, "=>") || equals + 1 == statement.end)
    return false;
  Span left = {statement.first, equals}, right = {equals + 1, statement.end};
  return write_allocation_function(host, left, right) ||
         write_transfer_or_evaluation(host, left, right);
}

// ---- Calls ----

// launch: name "<<<" grid "," block ("," bytes ("," stream)?)? ">>>" arguments?
static void write_launch(Host *host, const char *call, const char *opening) {
  const char *closing = strstr(opening, ">>>");
  const char *shape = closing ? arena_copy(opening + 3, (size_t)(closing - opening) - 3) : "";
  Span *parts = span_split(tokens(shape), ",");
  if (!closing || arrlen(parts) < 2 || arrlen(parts) > 4 || span_is(parts[0], "*") ||
      span_is(parts[1], "*")) {
    diagnose_error(host->file->location, "a launch needs `<<<grid, block>>>`, and after the block "
                                         "may give the bytes of shared memory and a stream");
    return;
  }
  Span plain = tokens(arena_format("%.*s%s", (int)(opening - call), call, closing + 3));
  CufName kernel = cuf_name_find(host->scope, token_name(plain.first));
  if (kernel.dummies && !(kernel.flags & CUF_KERNEL))
    diagnose_error(host->file->location, "`%s` is launched, but lacks `attributes(global)`",
                   kernel.key);
  CufUses uses = no_uses(host);
  cuf_scan_expression(&uses, tokens(shape));
  if (token_opens(plain.first + 1, "("))
    cuf_scan_call(&uses, plain.first, token_contents(plain.first + 1), true);
  uses.lent = NULL; // a kernel's stub finds the device addresses itself
  write_prelude(&uses);
  cuf_write(host->file, "call accord_cuda_configure(%s)", shape);
  cuf_write(host->file, "call %s", span_text(plain));
  cuf_write(host->file, "call accord_cuda_launched()");
}

static bool write_call(Host *host, const char *call) {
  Span whole = tokens(call);
  if (whole.first->kind != TOKEN_NAME)
    return false;
  if (token_is(whole.first + 1, "<") && after_prefix(whole.first[1].text, "<<<")) {
    write_launch(host, call, whole.first[1].text);
    return true;
  }
  if (cuf_name_find(host->scope, token_name(whole.first)).flags & CUF_KERNEL) {
    diagnose_error(host->file->location, "the kernel `%s` is called without `<<<grid, block>>>`",
                   token_name(whole.first));
    return false;
  }
  if (!token_is(whole.end - 1, ")") || !whole.end[-1].partner)
    return false;
  const Token *opener = token_before(whole.end);
  if (token_is_any(whole.first, "random_number cpu_time system_clock mvbits"))
    return refuse(host, token_contents(opener), "an intrinsic subroutine");
  CufUses uses = no_uses(host);
  cuf_scan_call(&uses, opener - 1, token_contents(opener), true);
  return write_with(&uses, arena_format("call %s", call));
}

// ---- Allocation ----

// For a scalar that is about to lose its allocatable components.
static void release_components(CufFile *file, const char *object, const char *type, int depth) {
  if (!type || depth >= DEEPEST_COMPONENT)
    return;
  const char *prefix = arena_format("%s%%", type);
  for (ptrdiff_t i = 0; i < shlen(file->names.components); i++) {
    CufName component = file->names.components[i];
    const char *name = after_prefix(component.key, prefix);
    if (!name || !*name || component.flags & CUF_POINTER)
      continue;
    const char *whole = arena_format("%s%%%s", object, name);
    if (component.flags & CUF_DEVICE)
      cuf_write(file, "call accord_cuda_release(%s)", whole);
    else if (!(component.flags & (CUF_ARRAY | CUF_ALLOCATABLE)))
      release_components(file, whole, component.type, depth + 1);
  }
}

bool cuf_release_locals(CufFile *file, const CufScope *scope) {
  enum {
    LASTING = CUF_SAVED | CUF_DUMMY | CUF_IMPORTED | CUF_POINTER,
    UNSURE = CUF_ARRAY | CUF_ALLOCATABLE
  };
  ptrdiff_t start = arrlen(file->output);
  while (scope->scope->form == FORM_BLOCK)
    scope = scope->parent;
  for (ptrdiff_t i = 0;
       scope->scope->form == FORM_PROCEDURE && !scope->saves_all && i < shlen(scope->names); i++)
    if (!(scope->names[i].flags & (LASTING | UNSURE)))
      release_components(file, scope->names[i].key, scope->names[i].type, 0);
  return arrlen(file->output) > start;
}

typedef struct Allocation {
  const char **objects; // list of those on the device
  const char *kept;     // the list in the brackets, less `pinned=`
  const char *pinned;
  bool has_source;
} Allocation;

static void read_allocation_item(Host *host, Span item, Allocation *allocation, CufUses *uses) {
  if (token_is(item.first + 1, "=")) {
    allocation->has_source |= token_is(item.first, "source");
    if (token_is(item.first, "source"))
      cuf_scan_expression(uses, item);
    else if (token_is(item.first, "stream"))
      diagnose_error(host->file->location, "Accord's CUDA Fortran cannot allocate on a stream");
    return;
  }
  item = span_after(item, "::");
  cuf_scan_subscripts(uses, item);
  CufDesignator object = designator(host, item);
  if (object.is_device)
    arrput(allocation->objects, span_text(object.base));
}

static Allocation read_allocation(Host *host, Span list, CufUses *uses) {
  Allocation allocation = {0};
  Text kept = {0};
  FOR_EACH_OF (item, span_split(list, ",")) {
    if (span_is_empty(item))
      continue;
    if (token_is(item.first, "pinned") && token_is(item.first + 1, "=")) {
      allocation.pinned = span_text((Span){item.first + 2, item.end});
      continue;
    }
    read_allocation_item(host, item, &allocation, uses);
    text_format(&kept, "%s%s", text_length(&kept) ? "," : "", span_text(item));
  }
  allocation.kept = text_finish(&kept);
  return allocation;
}

// Device memory is mapped to its shadow, so it comes after the shadow and goes before it.
static void write_allocate(CufFile *file, const Allocation *allocation) {
  cuf_write(file, "allocate(%s)", allocation->kept);
  FOR_EACH (object, allocation->objects) {
    cuf_write(file, "call accord_cuda_allocate(%s)", object);
    if (allocation->has_source)
      cuf_write(file, "call accord_cuda_send(%s)", object);
  }
}

static void write_deallocate(CufFile *file, const Allocation *allocation) {
  FOR_EACH (object, allocation->objects)
    cuf_write(file, "call accord_cuda_release(%s)", object);
  cuf_write(file, "deallocate(%s)", allocation->kept);
}

static bool write_allocation(Host *host, Span statement) {
  CufUses uses = no_uses(host);
  Allocation allocation = read_allocation(host, token_contents(statement.first + 1), &uses);
  if (!allocation.objects && !allocation.pinned)
    return write_with(&uses, statement.first->text);
  write_prelude(&uses);
  if (token_is(statement.first, "allocate"))
    write_allocate(host->file, &allocation);
  else
    write_deallocate(host->file, &allocation);
  if (allocation.pinned)
    cuf_write(host->file, "%s=.false.", allocation.pinned);
  write_postlude(&uses);
  return true;
}

// ---- Statements ----

// If a condition uses device data, evaluates it beforehand into CUF_CONDITION and says so.
static bool write_condition(Host *host, const Token *opener) {
  CufUses uses = no_uses(host);
  cuf_scan_expression(&uses, token_contents(opener));
  if (!uses.fetched && !uses.lent)
    return false;
  return write_with(&uses, arena_format(CUF_CONDITION "=%s", span_text(token_contents(opener))));
}

static bool write_if_statement(Host *host, const Token *opener) {
  ptrdiff_t start = arrlen(host->file->output);
  const char *action = token_after(opener)->text;
  bool evaluated = write_condition(host, opener);
  cuf_write(host->file, "if (%s) then",
            evaluated ? CUF_CONDITION : span_text(token_contents(opener)));
  if (!write_action(host, action)) {
    if (!evaluated) {
      arrsetlen(host->file->output, start);
      return false;
    }
    cuf_write(host->file, "%s", action);
  }
  cuf_write(host->file, "end if");
  return true;
}

// Each of these returns false, having written nothing, if the statement can stay as it is.
static bool write_action(Host *host, const char *text) {
  Span whole = tokens(text);
  bool has_list = !span_is_empty(whole) && token_opens(whole.first + 1, "(");
  if (span_is_empty(whole))
    return false;
  if (fortran_classify(text, POSITION_BODY).form == FORM_ASSIGNMENT)
    return write_assignment(host, whole);
  if (span_is(whole, "return") && cuf_release_locals(host->file, host->scope)) {
    cuf_write(host->file, "return");
    return true;
  }
  if (after_prefix(text, "call"))
    return write_call(host, text + strlen("call"));
  if (has_list && token_is(whole.first, "if") && token_after(whole.first + 1) < whole.end)
    return write_if_statement(host, whole.first + 1);
  if (has_list && token_is_any(whole.first, "allocate deallocate"))
    return write_allocation(host, whole);
  if (token_is_any(whole.first, "where forall read") || after_prefix(text, "read"))
    return refuse(host, (Span){whole.first + 1, whole.end}, "this statement");
  CufUses uses = no_uses(host);
  if (!token_is(whole.first, "nullify"))
    cuf_scan_expression(&uses, (Span){whole.first + 1, whole.end});
  return write_with(&uses, text);
}

// A selector that is device data stays so under its new name.
static void scan_associations(Host *host, Span list, CufUses *uses) {
  FOR_EACH_OF (item, span_split(list, ",")) {
    if (!span_is_empty(item) && token_is(item.first + 1, "=>"))
      item.first += 2;
    if (designator(host, item).is_device)
      cuf_scan_subscripts(uses, item);
    else
      cuf_scan_expression(uses, item);
  }
}

static bool write_construct(Host *host, const CufStatement *statement) {
  Classified classified = statement->classified;
  Span whole = tokens(classified.start), rest = {whole.first + 1, whole.end};
  if (classified.form == FORM_CONSTRUCT && token_is(whole.first, "if")) {
    if (!token_opens(rest.first, "(") || !write_condition(host, rest.first))
      return false;
    cuf_write(host->file, "%.*sif (" CUF_CONDITION ") then",
              (int)(classified.start - statement->source.squeezed), statement->source.squeezed);
    return true;
  }
  bool is_counted = classified.form == FORM_DO && fortran_parse_do(classified.rest).counted;
  if (!is_counted && classified.form != FORM_BLOCK)
    return refuse(host, rest, "the heading of this construct");
  CufUses uses = no_uses(host);
  if (!is_counted && !token_is(whole.first, "selectcase") && token_opens(rest.first, "("))
    scan_associations(host, token_contents(rest.first), &uses);
  else
    cuf_scan_expression(&uses, rest);
  if (uses.lent)
    return refuse(host, rest, "the heading of this construct");
  return write_with(&uses, statement->source.line.text);
}

static bool write_statement(Host *host, const CufStatement *statement) {
  Form form = statement->classified.form;
  if (form == FORM_ACTION || form == FORM_ASSIGNMENT)
    return write_action(host, statement->classified.start);
  bool has_heading =
      form == FORM_DO || form == FORM_BLOCK || form == FORM_CONSTRUCT || form == FORM_BRANCH;
  return has_heading && write_construct(host, statement);
}

bool cuf_write_host_statement(CufFile *file, const CufStatement *statement) {
  assert(statement->is_executable && !statement->scope->is_device_code);
  ptrdiff_t start = arrlen(file->output);
  bool is_rewritten = write_statement(&(Host){file, statement->scope}, statement);
  assert(is_rewritten || arrlen(file->output) == start);
  return is_rewritten;
}
