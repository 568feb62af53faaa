// Chooses the likeliest reason for a kernel's illegal address, and reports it.
#include "runtime/explanations/fault.h"

#include "runtime/explanations/absence.h"
#include "runtime/explanations/fail.h"
#include "runtime/explanations/foreign.h"
#include "runtime/explanations/paths.h"
#include "runtime/lifetime.h"
#include "runtime/registry.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PENDING = 64, MOST_PENDING_SHOWN = 8, MOST_NOTED = 8 };
// How much less likely an access is to lie before its pointer than as far after it.
enum { BACKWARD_WEIGHT = 64 };
static const uintptr_t nearby = 1UL << 26;            // to a mapping, or to null
static const uintptr_t largest_subscript = 1UL << 36; // in bytes
static const uintptr_t ruled_out = UINTPTR_MAX;

// ---- What every such finding says ----

static AccordPlace place_in(const AccordSite *site, const char *file, uint32_t line) {
  if (!file || !line)
    return accord_site_place(site);
  return (AccordPlace){file, site->folder, line, 0};
}

static AccordPlace place_of_use(const AccordFault *fault, const AccordStep *step) {
  return place_in(fault->site, step->path->file, step->path->line);
}

static AccordPlace place_of_access(const AccordFault *fault) {
  return place_in(fault->site, fault->access->file, fault->access->line);
}

static const char *verb(const AccordFault *fault) {
  if (!fault->access)
    return "uses";
  return accord_verb(fault->access->is_write);
}

// The caller goes on with the headline.
static AccordFinding start_finding(const AccordFault *fault, AccordFindingKind kind,
                                   AccordPlace place) {
  AccordFinding finding = accord_finding_start(kind, place, "the device %s", verb(fault));
  accord_detail_construct(&finding, fault->site, "");
  return finding;
}

static void help_check(AccordFinding *finding, const AccordSite *site) {
  accord_finding_help(finding,
                      "`accord check %s`, or a build with -acc=check, names the variable and the "
                      "iteration",
                      site ? site->file : "FILE");
}

static AccordHistory history_of_past(const AccordPastMapping *past) {
  AccordHistory history = accord_history_of_mapping(&past->mapping);
  history.ended = past->remover;
  return history;
}

// ---- A pointer that the host can follow ----

// Lower is likelier. With an address, the bad pointer nearest to it on the same side is blamed.
// Without one, a null pointer is not, since a kernel may well test it and never follow it.
static uintptr_t doubt(const AccordFault *fault, const AccordStep *step) {
  if (step->verdict <= ACCORD_STEP_SOUND || (!fault->access && step->verdict == ACCORD_STEP_NULL))
    return ruled_out;
  if (!fault->access)
    return ACCORD_STEP_HOST_ADDRESS - step->verdict;
  if (accord_paths_is_in_device(fault->device, fault->address) !=
      (step->verdict == ACCORD_STEP_DELETED))
    return ruled_out;
  uintptr_t address = (uintptr_t)fault->address, value = (uintptr_t)step->value;
  uintptr_t distance = address >= value ? address - value : BACKWARD_WEIGHT * (value - address);
  return distance < largest_subscript ? distance : ruled_out;
}

static const AccordStep *likeliest(const AccordFault *fault, const AccordStep *steps) {
  const AccordStep *best = NULL;
  uintptr_t least = ruled_out;
  for (uint32_t i = 0; i < fault->kernel->path_count; i++) {
    uintptr_t own = doubt(fault, &steps[i]);
    if (own < least) {
      least = own;
      best = &steps[i];
    }
  }
  return best;
}

static void note_others(AccordFinding *finding, const AccordFault *fault, const AccordStep *steps,
                        const AccordStep *culprit) {
  for (uint32_t i = 0, noted = 0; i < fault->kernel->path_count && noted < MOST_NOTED; i++) {
    const AccordStep *step = &steps[i];
    if (step == culprit ||
        (step->verdict != ACCORD_STEP_HOST_ADDRESS && step->verdict != ACCORD_STEP_UNSET))
      continue;
    accord_finding_note(finding, place_of_use(fault, step), "`%s`, used here, %s too",
                        accord_foreign_name(step->path->text).text,
                        step->parent ? "was never attached" : "is a host address");
    noted++;
  }
}

static AccordFinding accuse(const AccordFault *fault, const AccordStep *steps,
                            const AccordStep *step, AccordFindingKind kind, const char *way) {
  AccordPlace use = place_of_use(fault, step);
  AccordFinding finding = start_finding(fault, kind, use);
  accord_text_add(&finding.headline, " `%s`%s", accord_foreign_name(step->path->text).text, way);
  if (fault->access && fault->access->file) {
    AccordPlace access = place_of_access(fault);
    if (access.line != use.line || strcmp(access.file, use.file) != 0)
      accord_finding_note(&finding, access, "the access that failed is here");
  }
  note_others(&finding, fault, steps, step);
  return finding;
}

static _Noreturn void blame_deleted(const AccordFault *fault, const AccordStep *steps,
                                    const AccordStep *step) {
  const AccordPastMapping *past = accord_present_past(&fault->device->present, step->value);
  assert(past && step->attachment);
  AccordHistory history = history_of_past(past), parent = accord_history_of_mapping(step->parent);
  parent.attached = step->attachment->cause;
  AccordFinding finding =
      accuse(fault, steps, step, ACCORD_FINDING_USE_AFTER_FREE, ACCORD_AFTER_DELETION);
  accord_explain_deletion(&finding, &history, &parent);
  accord_fail_with(&finding);
}

static AccordForeignSource source_of(const AccordStep *step) {
  if (step->is_in_managed_memory)
    return ACCORD_FOREIGN_IN_MANAGED_MEMORY;
  return step->parent ? ACCORD_FOREIGN_IN_MAPPING : ACCORD_FOREIGN_IN_KERNEL;
}

// A member is judged by the mapping that it would have been attached to.
static const AccordMapping *target_of(AccordPresent *present, const AccordStep *step) {
  if (step->parent)
    return accord_present_for_pointer(present, step->host_value);
  return accord_present_find(present, step->host_value);
}

// A read is no sign that the kernel only reads, as it has stopped at its first bad access.
static AccordForeignPointer describe_foreign(const AccordFault *fault, const AccordStep *step) {
  static const AccordForeignValue values[] = {[ACCORD_STEP_NULL] = ACCORD_FOREIGN_NULL,
                                              [ACCORD_STEP_UNSET] = ACCORD_FOREIGN_UNSET,
                                              [ACCORD_STEP_HOST_ADDRESS] = ACCORD_FOREIGN_HOST};
  const AccordMapping *target = target_of(&fault->device->present, step);
  return (AccordForeignPointer){.path = step->path->text,
                                .value = values[step->verdict],
                                .source = source_of(step),
                                .user.site = fault->site,
                                .is_fortran = fault->site->is_fortran,
                                .is_null_on_host = step->has_host_value && !step->host_value,
                                .parent = accord_history_of_mapping(step->parent),
                                .target = accord_history_of_mapping(target)};
}

// Whether the construct left a parameter as it was because it found nothing to translate it by.
static bool is_unmapped(const AccordForeignPointer *pointer) {
  return pointer->source == ACCORD_FOREIGN_IN_KERNEL && pointer->value == ACCORD_FOREIGN_HOST &&
         !pointer->target.serial && !accord_site_is_cuda(pointer->user.site);
}

static void note_unmapped(AccordFinding *finding, const AccordFault *fault,
                          const AccordStep *step) {
  const AccordPastMapping *past = accord_present_past(&fault->device->present, step->value);
  accord_finding_note(finding, accord_site_place(fault->site),
                      "nothing maps `%s` here, and its extent cannot be inferred",
                      accord_foreign_name(step->path->text).text);
  if (past)
    accord_finding_note(finding, accord_cause_place(&past->remover),
                        "the mapping of `%s` ended here", accord_cause_text(&past->mapping.cause));
}

static _Noreturn void blame_foreign(const AccordFault *fault, const AccordStep *steps,
                                    const AccordStep *step) {
  AccordForeignPointer pointer = describe_foreign(fault, step);
  AccordFinding finding =
      accuse(fault, steps, step, ACCORD_FINDING_HOST_POINTER, accord_foreign_way(pointer.value));
  if (is_unmapped(&pointer))
    note_unmapped(&finding, fault, step);
  accord_explain_foreign(&finding, &pointer);
  accord_fail_with(&finding);
}

static void blame_pointer_if_known(const AccordFault *fault) {
  AccordStep *steps = accord_paths_follow(fault->device, fault->kernel, fault->parameters);
  const AccordStep *step = likeliest(fault, steps);
  if (step && step->verdict == ACCORD_STEP_DELETED)
    blame_deleted(fault, steps, step);
  if (step)
    blame_foreign(fault, steps, step);
  free(steps);
}

// ---- An address that no such pointer explains ----

static _Noreturn void blame_past(const AccordFault *fault, const AccordPastMapping *past) {
  AccordHistory history = history_of_past(past);
  AccordFinding finding =
      start_finding(fault, ACCORD_FINDING_USE_AFTER_FREE, place_of_access(fault));
  accord_text_add(&finding.headline, " %s" ACCORD_AFTER_DELETION,
                  accord_history_title(&history).text);
  accord_explain_deletion(&finding, &history, NULL);
  accord_fail_with(&finding);
}

static const AccordMapping *nearest_mapping(const AccordPresent *present, uintptr_t address) {
  const AccordMapping *before =
      ACCORD_OWNER(accord_tree_floor(present->by_address, address), AccordMapping, by_address);
  const AccordMapping *after =
      ACCORD_OWNER(accord_tree_ceiling(present->by_address, address), AccordMapping, by_address);
  uintptr_t past_end = UINTPTR_MAX, short_of_start = UINTPTR_MAX;
  if (before)
    past_end = address - (uintptr_t)accord_mapping_translate(before, before->end);
  if (after)
    short_of_start = (uintptr_t)after->address - address;
  if (past_end >= nearby && short_of_start >= nearby)
    return NULL;
  return short_of_start < past_end ? after : before;
}

static _Noreturn void blame_gap(const AccordFault *fault) {
  const AccordMapping *mapping =
      nearest_mapping(&fault->device->present, (uintptr_t)fault->address);
  AccordFinding finding =
      start_finding(fault, ACCORD_FINDING_OUT_OF_BOUNDS, place_of_access(fault));
  if (mapping) {
    accord_text_add(&finding.headline, " outside `%s`", accord_cause_text(&mapping->cause));
    accord_finding_note(&finding, accord_cause_place(&mapping->cause),
                        "%s of it were mapped here, and the access is at byte %td",
                        accord_text_size(mapping->end - mapping->start).text,
                        (const char *)fault->address - mapping->address);
  } else {
    accord_text_add(&finding.headline, " %p, which is in none of its data", fault->address);
  }
  help_check(&finding, fault->site);
  accord_fail_with(&finding);
}

static bool may_call_into(const AccordModule *caller, const AccordModule *callee) {
  return caller == callee ||
         (caller->flags & ACCORD_MODULE_IMPORTS && callee->flags & ACCORD_MODULE_EXPORTS);
}

static bool may_use(const AccordAccess *access, const AccordGlobal *global) {
  return !access->file || (global->file && !strcmp(access->file, global->file));
}

// A device routine finds null in place of a global that has no device copy.
static void blame_missing_global(AccordModule *module, void *context) {
  const AccordFault *fault = context;
  if (!may_call_into(fault->kernel->module, module))
    return;
  for (uint32_t i = 0; i < module->global_count; i++) {
    const AccordGlobal *global = &module->globals[i];
    if (may_use(fault->access, global) && !accord_registry_translate_global(fault->device, global))
      accord_fail_undeclared(fault->site, global);
  }
}

static _Noreturn void blame_address(const AccordFault *fault) {
  AccordForeignValue value = ACCORD_FOREIGN_HOST;
  if ((uintptr_t)fault->address < nearby) {
    accord_registry_each_module(blame_missing_global, (void *)fault);
    value = ACCORD_FOREIGN_NULL;
  }
  const AccordMapping *mapping = accord_present_find(&fault->device->present, fault->address);
  AccordFinding finding = start_finding(fault, ACCORD_FINDING_HOST_POINTER, place_of_access(fault));
  accord_text_add(&finding.headline, "%s (%p)", accord_foreign_way(value), fault->address);
  accord_finding_detail(&finding, "this build cannot tell which pointer held the address");
  if (mapping)
    accord_finding_note(&finding, accord_cause_place(&mapping->cause),
                        "the address is in the host's `%s`, which was mapped here",
                        accord_cause_text(&mapping->cause));
  help_check(&finding, fault->site);
  accord_fail_with(&finding);
}

void accord_fault_explain(const AccordFault *fault) {
  assert(fault->access);
  blame_pointer_if_known(fault);
  if (!accord_paths_is_in_device(fault->device, fault->address))
    blame_address(fault);
  const AccordPastMapping *past = accord_present_past(&fault->device->present, fault->address);
  if (past)
    blame_past(fault, past);
  blame_gap(fault);
}

// ---- A fault that comes back later, with no address ----

// The kernels whose latest launch has not been waited for, oldest first.
typedef struct Pending {
  AccordDevice *device;
  const AccordKernelState *states[MOST_PENDING];
  int count;
} Pending;

static void add_if_pending(AccordKernelState *state, void *context) {
  Pending *pending = context;
  const AccordQueue *queue = accord_queue_find(pending->device, state->queue_number);
  if (!state->site || !queue || state->ticket <= queue->completed)
    return;
  const AccordKernelState *moving = state;
  for (int i = 0; i < pending->count; i++) {
    if (pending->states[i]->serial < moving->serial)
      continue;
    const AccordKernelState *displaced = pending->states[i];
    pending->states[i] = moving;
    moving = displaced;
  }
  if (pending->count < MOST_PENDING)
    pending->states[pending->count++] = moving;
}

static Pending find_pending(AccordDevice *device) {
  assert(accord_device_is_locked(device));
  Pending pending = {.device = device};
  accord_registry_each_kernel(device, add_if_pending, &pending);
  return pending;
}

const AccordSite *accord_fault_list_pending(AccordText *text, AccordDevice *device) {
  Pending pending = find_pending(device);
  for (int i = 0; i < pending.count && i < MOST_PENDING_SHOWN; i++) {
    const AccordKernelState *state = pending.states[i];
    if (i)
      accord_text_add(text, "\nor ");
    accord_add_construct(text, state->site);
    if (state->queue_number != acc_async_sync)
      accord_text_add(text, ", on queue %ld", state->queue_number);
  }
  return pending.count ? pending.states[0]->site : NULL;
}

void accord_fault_explain_pending(AccordDevice *device, const char *complaint) {
  Pending pending = find_pending(device);
  for (int i = 0; i < pending.count; i++) {
    const AccordKernelState *state = pending.states[i];
    blame_pointer_if_known(
        &(AccordFault){device, state->kernel, state->site, state->parameters, NULL, NULL});
  }
  AccordText constructs = {0};
  const AccordSite *site = accord_fault_list_pending(&constructs, device);
  if (!site)
    accord_text_add(&constructs, "no construct was running, so the kernel was another library's");
  AccordFinding finding =
      accord_finding_start(ACCORD_FINDING_OUT_OF_BOUNDS, accord_site_place(site), "%s", complaint);
  accord_finding_detail(&finding, "%s", accord_text_string(&constructs));
  accord_finding_detail(&finding, "this build cannot tell which access it was: no pointer that it "
                                  "can follow is a host address, so suspect a subscript, a global "
                                  "with no declare, or a full stack (ACCORD_CUDA_STACKSIZE)");
  help_check(&finding, site);
  accord_text_free(&constructs);
  accord_fail_with(&finding);
}
