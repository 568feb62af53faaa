// The first part of the pipeline, which works on the user's functions one at a time.
#include "pipeline/outlining.h"

#include "instrument/instrument.h"
#include "middle/constructs/atomics.h"
#include "middle/constructs/globals.h"
#include "middle/constructs/host_calls.h"
#include "middle/constructs/prepare.h"
#include "middle/constructs/privatize.h"
#include "middle/constructs/reference.h"
#include "middle/hooks.h"
#include "middle/markers.h"
#include "middle/memory.h"

static void lower_directives(Construct **constructs) {
  FOR_EACH (construct, constructs) {
    DirectiveKind kind = construct->directive->kind;
    if (kind == DIRECTIVE_ATOMIC)
      continue;
    if (kind != DIRECTIVE_LOOP)
      host_calls_lower(construct);
    if (kind == DIRECTIVE_LOOP || construct_is_compute(construct))
      privatize_construct(construct);
  }
  FOR_EACH (construct, constructs)
    if (construct->directive->kind == DIRECTIVE_ATOMIC)
      atomic_lower(construct);
    else
      privatize_drop_unread_indices(construct);
}

static void outline_function(Value function, Region ***regions) {
  unsigned errors = diagnostic_error_count();
  Construct **constructs = prepare_function(function);
  FOR_EACH (construct, constructs)
    references_warn_of_typos(construct);
  advise_on_clauses(constructs);
  RUN_HOOK(function_prepared, function, constructs);
  if (diagnostic_error_count() == errors)
    lower_directives(constructs);
  if (diagnostic_error_count() > errors)
    return;
  ptrdiff_t first = arrlen(*regions);
  FOR_EACH (construct, constructs)
    if (construct_is_compute(construct))
      arrput(*regions, region_capture(construct));
  for (ptrdiff_t i = first; i < arrlen(*regions); i++) {
    memory_note_restricted((*regions)[i]);
    RUN_HOOK(region_captured, (*regions)[i], constructs);
  }
  prepare_finish(function);
  for (ptrdiff_t i = first; i < arrlen(*regions); i++)
    region_outline((*regions)[i]);
}

static bool needs_preparing(Value function) {
  return function_has_markers(function) ||
         (unit_hooks->wants_function && unit_hooks->wants_function(function));
}

Region **outline_all(void) {
  Region **regions = NULL;
  Value *functions = ir_functions();
  FOR_EACH (function, functions)
    prepare_early(function);
  // Global declare directives hold for the whole file.
  FOR_EACH (function, functions)
    if (marker_is_startup(function)) {
      outline_function(function, &regions);
      ir_make_internal(function);
      ir_run_at("llvm.global_ctors", function, PRIORITY_DECLARE);
    }
  FOR_EACH (function, functions)
    if (needs_preparing(function))
      outline_function(function, &regions);
  variables_erase_stated_bytes();
  RUN_HOOK(regions_outlined, regions);
  return regions;
}
