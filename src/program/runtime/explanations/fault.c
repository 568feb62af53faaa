// Follows a failed kernel's pointers as the device would have, to find those that were bad.
#include "runtime/explanations/fault.h"

#include "runtime/data/data.h"
#include "runtime/explanations/absence.h"
#include "runtime/explanations/fail.h"
#include "runtime/memory/heap.h"
#include "runtime/registry.h"

#include <stdlib.h>
#include <string.h>

enum { NULL_PAGE = 1 << 16, MOST_PENDING = 64, MOST_PENDING_SHOWN = 8, MOST_NOTED = 8 };
static const uintptr_t nearby = 1UL << 26;

typedef enum Verdict {
  UNKNOWN, // or not reached
  SOUND,
  NULL_POINTER,
  UNSET,   // its parent was created on the device, not copied
  DELETED, // it points at a device copy that is gone
  HOST_ADDRESS,
} Verdict;

// What one of the kernel's paths held.
typedef struct Step {
  const AccordPath *path;
  Verdict verdict;
  char *value;
  char *host_value;            // what the host has in its place
  const AccordMapping *parent; // that it is stored in
  bool is_in_managed_memory;
} Step;

static bool is_in_device(AccordDevice *device, const void *address) {
  if (device->operations->has_readable_memory)
    return device->operations->is_device_address(device, address);
  return accord_present_at_address(&device->present, address) ||
         accord_pool_owns(&device->pool, address) ||
         accord_pool_owns(&device->visible_pool, address);
}

static Verdict judge(AccordDevice *device, const char *value) {
  char byte;
  if ((uintptr_t)value < NULL_PAGE)
    return NULL_POINTER;
  if (is_in_device(device, value) || accord_heap_is_managed(value))
    return SOUND;
  return accord_host_read(&byte, value, 1) ? HOST_ADDRESS : UNKNOWN;
}

// The data of an asynchronous construct may have been unmapped while its kernel was still queued.
static const AccordMapping *mapping_behind(AccordDevice *device, const char *address,
                                           bool *has_lost_attachments) {
  const AccordMapping *mapping = accord_present_at_address(&device->present, address);
  const AccordPastMapping *past = mapping ? NULL : accord_present_past(&device->present, address);
  *has_lost_attachments = past && past->mapping.has_had_attachments;
  return past ? &past->mapping : mapping;
}

static bool is_deleted(AccordDevice *device, const char *address) {
  return !accord_present_at_address(&device->present, address) &&
         accord_present_past(&device->present, address);
}

static bool was_copied(const AccordMapping *mapping) {
  const AccordOperand *operand = mapping->cause.operand;
  return !operand || (operand->action != ACCORD_CREATE && operand->action != ACCORD_COPYOUT);
}

static void load(AccordDevice *device, Step *step, char *address) {
  bool is_unsure;
  const AccordMapping *parent = step->parent = mapping_behind(device, address, &is_unsure);
  if (!parent)
    return;
  char *holder = parent->start + (address - parent->address);
  const AccordAttachment *attachment = accord_data_attachment(parent, holder);
  bool is_known = accord_host_read((void *)&step->host_value, holder, sizeof(void *)) && !is_unsure;
  step->value = attachment ? attachment->image[0] : step->host_value;
  if (device->operations->has_readable_memory)
    is_known = accord_host_read((void *)&step->value, address, sizeof(void *));
  if (!is_known)
    return;
  step->verdict = judge(device, step->value);
  if (attachment && is_deleted(device, step->value))
    step->verdict = DELETED;
  else if (!attachment && step->verdict != SOUND && !was_copied(parent) &&
           (step->value != step->host_value || !device->operations->has_readable_memory))
    step->verdict = UNSET;
}

static void load_managed(AccordDevice *device, Step *step, char *address) {
  step->is_in_managed_memory = true;
  if (accord_host_read((void *)&step->value, address, sizeof(void *)))
    step->verdict = judge(device, step->host_value = step->value);
}

static void follow(const AccordFault *fault, Step *steps, uint32_t number) {
  const AccordKernel *kernel = fault->kernel;
  Step *step = &steps[number];
  if (step->path)
    return;
  const AccordPath *path = step->path = &kernel->paths[number];
  if (path->parent >= 0) {
    follow(fault, steps, path->parent);
    const Step *parent = &steps[path->parent];
    if (parent->verdict == SOUND)
      (accord_heap_is_managed(parent->value) ? load_managed : load)(fault->device, step,
                                                                    parent->value + path->offset);
  } else if (path->offset >= 0 && path->offset + sizeof(void *) <= kernel->parameter_bytes) {
    memcpy((void *)&step->value, fault->parameters + path->offset, sizeof(void *));
    step->host_value = step->value;
    step->verdict = judge(fault->device, step->value);
  }
}

static Step *follow_all(const AccordFault *fault) {
  Step *steps = accord_host_allocate(fault->kernel->path_count * sizeof *steps);
  for (uint32_t i = 0; i < fault->kernel->path_count; i++)
    follow(fault, steps, i);
  return steps;
}

// Lower is likelier, and UINTPTR_MAX rules the step out.
static uintptr_t doubt(const AccordFault *fault, const Step *step) {
  if (step->verdict <= SOUND)
    return UINTPTR_MAX;
  if (!fault->access)
    return step->verdict == NULL_POINTER ? UINTPTR_MAX : (uintptr_t)(HOST_ADDRESS - step->verdict);
  uintptr_t address = (uintptr_t)fault->address, value = (uintptr_t)step->value;
  uintptr_t distance = address >= value ? address - value : 64 * (value - address);
  bool is_same_side = is_in_device(fault->device, fault->address) == (step->verdict == DELETED);
  return is_same_side && distance < 1UL << 36 ? distance : UINTPTR_MAX;
}

static const Step *likeliest(const AccordFault *fault, const Step *steps) {
  const Step *best = NULL;
  for (uint32_t i = 0; i < fault->kernel->path_count; i++)
    if (doubt(fault, &steps[i]) < (best ? doubt(fault, best) : UINTPTR_MAX))
      best = &steps[i];
  return best;
}

static AccordPlace place_in(const AccordSite *site, const char *file, uint32_t line) {
  if (!file || !line)
    return accord_cause_place(&(AccordCause){.site = site});
  return (AccordPlace){file, site->folder, line, 0};
}

static AccordPlace place_of_use(const AccordFault *fault, const Step *step) {
  return place_in(fault->site, step->path->file, step->path->line);
}

static AccordPlace place_of_access(const AccordFault *fault) {
  const AccordAccess *access = fault->access;
  return place_in(fault->site, access ? access->file : NULL, access ? access->line : 0);
}

static const char *verb(const AccordFault *fault) {
  return !fault->access ? "uses" : fault->access->is_write ? "writes" : "reads";
}

static void add_construct(AccordFinding *finding, const AccordSite *site) {
  accord_finding_detail(finding, "in the %s construct at %s:%u", accord_site_name(site), site->file,
                        site->line);
}

static void add_check_help(AccordFinding *finding, const AccordSite *site) {
  accord_finding_help(finding,
                      "`accord check %s`, or a build with -acc=check, names the variable and the "
                      "iteration",
                      site ? site->file : "FILE");
}

// Members of `this` are written without it in clauses. The length of a section is the user's to
// give.
static void add_clause_operand(AccordText *text, const AccordSite *site, const Step *step) {
  const char *name = step->path->text;
  if (!strncmp(name, "this->", strlen("this->")))
    name += strlen("this->");
  accord_text_add(text, "%s%s", name, site->is_fortran ? "" : "[0:n]");
}

static void explain_parameter(AccordFinding *finding, const AccordFault *fault, const Step *step,
                              const char *operand) {
  if (accord_site_is_cuda(fault->site)) {
    accord_finding_help(finding, "pass `device` data for `%s`; a scalar may have `value` instead",
                        step->path->text);
    return;
  }
  const AccordPastMapping *past = accord_present_past(&fault->device->present, step->value);
  accord_finding_note(finding, place_in(fault->site, NULL, 0),
                      "nothing maps `%s` here, and its extent cannot be inferred",
                      step->path->text);
  if (past)
    accord_finding_note(finding, accord_cause_place(&past->remover),
                        "the mapping of `%s` ended here", accord_cause_text(&past->mapping.cause));
  accord_finding_help(finding, "give the construct a clause such as copy(%s)%s", operand,
                      fault->site->is_fortran ? "" : ", where n is the number of elements");
}

static void explain_member(AccordFinding *finding, const AccordFault *fault, const Step *step,
                           const char *operand) {
  const AccordMapping *parent = step->parent;
  const AccordMapping *target =
      accord_present_for_pointer(&fault->device->present, step->host_value);
  const char *name = accord_cause_name(&parent->cause),
             *sentinel = accord_site_sentinel(fault->site);
  bool is_early = target && target->serial < parent->serial;
  bool is_implicit = accord_cause_is_implicit(&parent->cause);
  if (is_early)
    accord_finding_note(finding, accord_cause_place(&target->cause),
                        "`%s` went to the device here, before `%s` did, so nothing attached it",
                        accord_cause_text(&target->cause), name);
  else if (target)
    accord_finding_note(finding, accord_cause_place(&target->cause),
                        "its target went to the device here as `%s`, which left `%s` unattached",
                        accord_cause_text(&target->cause), step->path->text);
  accord_finding_note(finding, accord_cause_place(&parent->cause),
                      step->verdict == UNSET
                          ? "`%s` was created here%s, with nothing in its pointers"
                          : "`%s` was copied here%s, with the host addresses in it",
                      name, is_implicit ? " implicitly" : "");
  if (is_early || (is_implicit && !target))
    accord_finding_help(finding, "map the object first: %s enter data copyin(%s, %s)", sentinel,
                        strcmp(name, "this") ? accord_cause_text(&parent->cause) : "this[0:1]",
                        target && target->cause.site && target->cause.site->file
                            ? accord_cause_text(&target->cause)
                            : operand);
  else if (target)
    accord_finding_help(finding, "attach it once both are present: %s enter data attach(%s)",
                        sentinel, step->path->text);
  else
    accord_finding_help(finding, "map what it points at after `%s`: %s enter data copyin(%s)", name,
                        sentinel, operand);
}

static void explain_deletion(AccordFinding *finding, const AccordPastMapping *past) {
  const char *text = accord_cause_text(&past->mapping.cause);
  accord_finding_note(finding, accord_cause_place(&past->mapping.cause), "`%s` was mapped here",
                      text);
  accord_finding_note(finding, accord_cause_place(&past->remover),
                      "its device copy was deleted here");
  accord_finding_help(finding, "keep `%s` on the device until after this construct", text);
}

static void note_others(AccordFinding *finding, const AccordFault *fault, const Step *steps,
                        const Step *culprit) {
  for (uint32_t i = 0, noted = 0; i < fault->kernel->path_count && noted < MOST_NOTED; i++) {
    if (&steps[i] == culprit || (steps[i].verdict != HOST_ADDRESS && steps[i].verdict != UNSET))
      continue;
    accord_finding_note(finding, place_of_use(fault, &steps[i]), "`%s`, used here, %s too",
                        steps[i].path->text,
                        steps[i].parent ? "was never attached" : "is a host address");
    noted++;
  }
}

static _Noreturn void blame(const AccordFault *fault, const Step *steps, const Step *step) {
  static const char *const ways[] = {[NULL_POINTER] = "a null pointer",
                                     [UNSET] = "a pointer that was never attached",
                                     [DELETED] = "a device copy that has been deleted",
                                     [HOST_ADDRESS] = "a host address"};
  AccordPlace use = place_of_use(fault, step), access = place_of_access(fault);
  AccordFinding finding = accord_finding_start(
      step->verdict == DELETED ? ACCORD_FINDING_USE_AFTER_FREE : ACCORD_FINDING_HOST_POINTER, use,
      "the device %s `%s` through %s", verb(fault), step->path->text, ways[step->verdict]);
  add_construct(&finding, fault->site);
  if (fault->access && fault->access->file &&
      (access.line != use.line || strcmp(access.file, use.file) != 0))
    accord_finding_note(&finding, access, "the access that failed is here");
  note_others(&finding, fault, steps, step);
  AccordText operand = {0};
  add_clause_operand(&operand, fault->site, step);
  if (step->verdict == DELETED)
    explain_deletion(&finding, accord_present_past(&fault->device->present, step->value));
  else if (step->verdict == NULL_POINTER && !step->host_value)
    accord_finding_help(&finding, "allocate `%s` and map it before the construct",
                        step->path->text);
  else if (step->is_in_managed_memory)
    accord_finding_help(
        &finding,
        "allocate what `%s` points at: only the heap is managed, not the stack or static data",
        step->path->text);
  else if (step->parent)
    explain_member(&finding, fault, step, accord_text_string(&operand));
  else
    explain_parameter(&finding, fault, step, accord_text_string(&operand));
  accord_text_free(&operand);
  accord_fail_with(&finding);
}

static const AccordMapping *nearest_mapping(const AccordPresent *present, uintptr_t address) {
  AccordNode *below = accord_tree_floor(present->by_address, address);
  AccordNode *above = accord_tree_ceiling(present->by_address, address);
  const AccordMapping *before = ACCORD_OWNER(below, AccordMapping, by_address);
  uintptr_t after_end = before ? address - below->key - (before->end - before->start) : UINTPTR_MAX;
  if (above && above->key - address < after_end)
    return above->key - address < nearby ? ACCORD_OWNER(above, AccordMapping, by_address) : NULL;
  return after_end < nearby ? before : NULL;
}

static _Noreturn void blame_gap(const AccordFault *fault) {
  const AccordPresent *present = &fault->device->present;
  const AccordPastMapping *past = accord_present_past(present, fault->address);
  const AccordMapping *mapping = nearest_mapping(present, (uintptr_t)fault->address);
  AccordFinding finding =
      accord_finding_start(past ? ACCORD_FINDING_USE_AFTER_FREE : ACCORD_FINDING_OUT_OF_BOUNDS,
                           place_of_access(fault), "the device %s ", verb(fault));
  add_construct(&finding, fault->site);
  if (past) {
    accord_text_add(&finding.headline, "`%s` after its device copy was deleted",
                    accord_cause_text(&past->mapping.cause));
    explain_deletion(&finding, past);
    accord_fail_with(&finding);
  }
  if (mapping) {
    accord_text_add(&finding.headline, "outside `%s`", accord_cause_text(&mapping->cause));
    accord_finding_note(&finding, accord_cause_place(&mapping->cause),
                        "%s of it were mapped here, and the access is at byte %td",
                        accord_text_size(mapping->end - mapping->start).text,
                        (const char *)fault->address - mapping->address);
  } else {
    accord_text_add(&finding.headline, "%p, which is in none of its data", fault->address);
  }
  add_check_help(&finding, fault->site);
  accord_fail_with(&finding);
}

// A device routine finds null in place of a global that has no device copy.
static void find_missing_global(AccordModule *module, void *context) {
  const AccordFault *fault = context;
  const AccordAccess *access = fault->access;
  if (module != fault->kernel->module && !(fault->kernel->module->flags & ACCORD_MODULE_IMPORTS &&
                                           module->flags & ACCORD_MODULE_EXPORTS))
    return;
  for (uint32_t i = 0; i < module->global_count; i++) {
    const AccordGlobal *global = &module->globals[i];
    bool is_here = access && access->file && global->file && !strcmp(access->file, global->file);
    if ((is_here || !access || !access->file) &&
        !accord_registry_translate_global(fault->device, global))
      accord_fail_undeclared(fault->site, global);
  }
}

static _Noreturn void blame_address(const AccordFault *fault) {
  bool is_null = (uintptr_t)fault->address < nearby;
  if (is_null)
    accord_registry_each_module(find_missing_global, (void *)fault);
  const AccordMapping *mapping = accord_present_find(&fault->device->present, fault->address);
  AccordFinding finding = accord_finding_start(
      ACCORD_FINDING_HOST_POINTER, place_of_access(fault), "the device %s through %s (%p)",
      verb(fault), is_null ? "a null pointer" : "a host address", fault->address);
  add_construct(&finding, fault->site);
  accord_finding_detail(&finding, "this build cannot tell which pointer held the address");
  if (mapping)
    accord_finding_note(&finding, accord_cause_place(&mapping->cause),
                        "the address is in the host's `%s`, which was mapped here",
                        accord_cause_text(&mapping->cause));
  add_check_help(&finding, fault->site);
  accord_fail_with(&finding);
}

static void blame_if_known(const AccordFault *fault) {
  Step *steps = follow_all(fault);
  const Step *step = likeliest(fault, steps);
  if (step)
    blame(fault, steps, step);
  free(steps);
}

void accord_fault_explain(const AccordFault *fault) {
  blame_if_known(fault);
  if (is_in_device(fault->device, fault->address))
    blame_gap(fault);
  blame_address(fault);
}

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
  Pending pending = {.device = device};
  accord_registry_each_kernel(device, add_if_pending, &pending);
  return pending;
}

const AccordSite *accord_fault_list_pending(AccordText *text, AccordDevice *device) {
  Pending pending = find_pending(device);
  for (int i = 0; i < pending.count && i < MOST_PENDING_SHOWN; i++) {
    const AccordKernelState *state = pending.states[i];
    accord_text_add(text, "%s the %s construct at %s:%u", i ? "\nor in" : "in",
                    accord_site_name(state->site), state->site->file, state->site->line);
    if (state->queue_number != acc_async_sync)
      accord_text_add(text, ", on queue %ld", state->queue_number);
  }
  return pending.count ? pending.states[0]->site : NULL;
}

static AccordFault fault_of(AccordDevice *device, const AccordKernelState *state) {
  return (AccordFault){device, state->kernel, state->site, state->parameters, NULL, NULL};
}

void accord_fault_explain_pending(AccordDevice *device, const char *complaint) {
  Pending pending = find_pending(device);
  for (int i = 0; i < pending.count; i++) {
    AccordFault fault = fault_of(device, pending.states[i]);
    blame_if_known(&fault);
  }
  AccordText constructs = {0};
  const AccordSite *site = accord_fault_list_pending(&constructs, device);
  AccordFinding finding =
      accord_finding_start(ACCORD_FINDING_OUT_OF_BOUNDS,
                           accord_cause_place(&(AccordCause){.site = site}), "%s", complaint);
  accord_finding_detail(&finding, "%s",
                        site ? accord_text_string(&constructs)
                             : "no construct was running, so the kernel was another library's");
  accord_finding_detail(&finding, "this build cannot tell which access it was: no pointer that it "
                                  "can follow is a host address, so suspect a subscript, a global "
                                  "with no declare, or a full stack (ACCORD_CUDA_STACKSIZE)");
  add_check_help(&finding, site);
  accord_text_free(&constructs);
  accord_fail_with(&finding);
}
