// Writes what CUDA's attributes stand for: imports, `declare` directives and the marks of kernels.
#include "front/cudafor/attributes.h"

#include "support/list.h"
#include "support/text.h"

#include <assert.h>

static void write_imports(CufFile *file, const CufScope *scope) {
  CufName *written = NULL;
  FOR_EACH (name, scope->imports)
    if (!cuf_name_find(scope, name).key && !cuf_name_in(&written, name)->flags++)
      cuf_write(file, "use cudadevice, only: %s", name);
  if (!scope_is_interface_body(scope->scope))
    cuf_write(file, "use accord_cuda");
}

static void declare_local(CufFile *file, const CufScope *scope, CufName name) {
  bool is_dummy = name.flags & CUF_DUMMY;
  bool is_saved = scope->scope->form == FORM_PROCEDURE &&
                  ((name.flags & CUF_SAVED) || (scope->saves_all && !is_dummy));
  if (name.flags & CUF_CONSTANT && scope->scope->form != FORM_MAIN && !is_dummy)
    diagnose_error(name.location, "`constant` data must be declared in a module");
  else if (name.flags & CUF_POINTER || (is_saved && name.flags & CUF_ALLOCATABLE))
    return; // `allocate` maps it
  else if (is_saved)
    diagnose_error(name.location, "the device data `%s` must be declared in a module to be saved",
                   name.key);
  else if (scope->scope->form == FORM_BLOCK)
    diagnose_error(name.location,
                   "the device data `%s` must be declared in a procedure, not in a block",
                   name.key);
  else if (!is_dummy && name.flags & CUF_SAVED) // it may have an initial value
    cuf_write(file, "!$acc declare copyin(%s)", name.key);
  else if (!is_dummy)
    cuf_write(file, "!$acc declare create(%s)", name.key);
  else if (!(name.flags & (CUF_ARRAY | CUF_VALUE | CUF_ALLOCATABLE)))
    cuf_write(file, "!$acc declare present(%s)", name.key);
}

static void declare_host_data(CufFile *file, const CufScope *scope, CufName name) {
  if (name.flags & CUF_SHARED)
    diagnose_error(name.location, "only kernels and device procedures can have `shared` data");
  else if (scope->scope->form != FORM_MODULE)
    declare_local(file, scope, name);
  else if (name.flags & (CUF_ALLOCATABLE | CUF_POINTER))
    cuf_write(file, "!$acc declare create(%s)", name.key);
  else
    cuf_write(file, "!$acc declare copyin(%s)", name.key);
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

static const char *value_mark(unsigned flags) {
  if (!(flags & CUF_VALUE))
    return "";
  return flags & CUF_LETTER ? "#" : "=";
}

// signature: ("," name ":" ("=" | "#")? "?"?)* ",.", where the marks stand for `value`, a character
// with `value`, and `optional`
static void mark_kernel(CufFile *file, const CufScope *kernel) {
  Text signature = {0};
  FOR_EACH (dummy, kernel->dummies) {
    unsigned flags = cuf_name_find(kernel, dummy).flags;
    if (flags & CUF_VALUE && flags & CUF_STRING)
      diagnose_error(file->location, "a kernel cannot take the string `%s` by value", dummy);
    text_format(&signature, ",%s:%s", dummy, value_mark(flags));
    if (flags & CUF_OPTIONAL)
      text_add_string(&signature, "?");
  }
  cuf_write(file, "call accord_cuda_mark_kernel('%s,.')", text_finish(&signature));
}

static void finish_specification(CufFile *file, const CufScope *scope) {
  assert(scope->header <= scope->last_specification);
  Form form = scope->scope->form;
  const CufStatement *header = &file->statements[scope->header];
  file->location = header->source.line.location;
  if (scope_is_interface_body(scope->scope) || scope->scope->is_block_data)
    return;
  if (form == FORM_MODULE && after_prefix(header->classified.start, "module"))
    cuf_write(file, "%s", cuf_names_export(&file->names, scope));
  if (form != FORM_MODULE && form != FORM_BLOCK && !scope->is_device_code)
    cuf_write(file, "logical::" CUF_CONDITION);
  if (scope->flags & CUF_ON_DEVICE) {
    cuf_write(file, "!$acc routine seq");
    cuf_write(file, "call accord_cuda_mark_device()");
  }
  if (scope->flags & CUF_KERNEL)
    mark_kernel(file, scope);
  declare_data(file, scope);
  if (form == FORM_PROCEDURE && !scope->is_device_code)
    mark_shadows(file, scope);
}

void cuf_write_attributes(CufFile *file, ptrdiff_t position) {
  const CufScope *scope = file->statements[position].scope;
  if (scope && scope->last_specification != position && scope->header != position)
    scope = scope->parent; // an interface block or a type may end its host's specification
  if (!scope)
    return;
  Form form = scope->scope->form;
  if (form == FORM_TYPE || form == FORM_INTERFACE)
    return;
  if (scope->header == position && (form == FORM_PROCEDURE || form == FORM_MAIN))
    write_imports(file, scope);
  if (scope->last_specification == position)
    finish_specification(file, scope);
}
