// The constants by which host code tells the runtime where it is, and what it names.
#include "middle/constructs/host_records.h"

#include "abi/abi.h"

#include <stdlib.h>
#include <unistd.h>

static const AccordSiteKind site_kinds[DIRECTIVE_KIND_COUNT] = {
    [DIRECTIVE_PARALLEL] = ACCORD_SITE_PARALLEL,
    [DIRECTIVE_SERIAL] = ACCORD_SITE_SERIAL,
    [DIRECTIVE_KERNELS] = ACCORD_SITE_KERNELS,
    [DIRECTIVE_DATA] = ACCORD_SITE_DATA,
    [DIRECTIVE_ENTER_DATA] = ACCORD_SITE_ENTER_DATA,
    [DIRECTIVE_EXIT_DATA] = ACCORD_SITE_EXIT_DATA,
    [DIRECTIVE_HOST_DATA] = ACCORD_SITE_HOST_DATA,
    [DIRECTIVE_UPDATE] = ACCORD_SITE_UPDATE,
    [DIRECTIVE_WAIT] = ACCORD_SITE_WAIT,
    [DIRECTIVE_DECLARE] = ACCORD_SITE_DECLARE,
    [DIRECTIVE_INIT] = ACCORD_SITE_INIT,
    [DIRECTIVE_SHUTDOWN] = ACCORD_SITE_SHUTDOWN,
    [DIRECTIVE_SET] = ACCORD_SITE_SET,
};

static Value make_site(Location where, unsigned end_line, const char *function, const char *text,
                       AccordSiteKind kind) {
  char *folder = getcwd(NULL, 0);
  Value site = ir_struct(ir_string(where.file), ir_string(folder ? folder : "."),
                         ir_string(function), ir_string(text), ir_int32(where.line),
                         ir_int32(end_line), ir_int32(kind), ir_int32(unit_is_fortran()));
  free(folder);
  return ir_global("accord.site", site, true);
}

Value host_site(Location where, const char *function, const char *text, unsigned kind) {
  return make_site(where, where.line, function, text, kind);
}

Value host_site_of_directive(const Directive *directive, Value function) {
  AccordSiteKind kind =
      directive->global ? ACCORD_SITE_DECLARE_GLOBAL : site_kinds[directive->kind];
  return make_site(directive->location, directive->end_line, function_name(function),
                   directive->text, kind);
}

Value host_site_of_declare(Location where) {
  return make_site(where, where.line, "", "declare", ACCORD_SITE_DECLARE_GLOBAL);
}

Value host_operand(const char *text, const char *name, unsigned action, unsigned flags) {
  return ir_global("accord.operand",
                   ir_struct(ir_string(text), ir_string(name), ir_int32(action), ir_int32(flags)),
                   true);
}
