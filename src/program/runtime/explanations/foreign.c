// Explains how a host address came to the device, and how to keep it from doing so.
#include "runtime/explanations/foreign.h"

#include <assert.h>
#include <string.h>

// What follows this in a path lies inside a class of the C++ library.
static const char library_member[] = "._M_";
// Stands in a path for a subscript.
static const char ellipsis[] = "...";

AccordPhrase accord_foreign_name(const char *path) {
  const char *inside = strstr(path, library_member);
  if (inside)
    return accord_phrase("%.*s", (int)(inside - path), path);
  return accord_phrase("%s", path);
}

const char *accord_foreign_way(AccordForeignValue value) {
  static const char *const ways[] = {[ACCORD_FOREIGN_HOST] = " through a host address",
                                     [ACCORD_FOREIGN_NULL] = " through a null pointer",
                                     [ACCORD_FOREIGN_UNSET] =
                                         " through a pointer that was never attached"};
  return ways[value];
}

// The pointer as a clause names it, with `i` for any subscript on the way.
static AccordPhrase pointer_operand(const AccordForeignPointer *pointer) {
  AccordPhrase name = accord_foreign_name(accord_without_this(pointer->path));
  for (char *dots; (dots = strstr(name.text, ellipsis));) {
    const char *rest = dots + strlen(ellipsis);
    *dots = 'i';
    memmove(dots + 1, rest, strlen(rest) + 1);
  }
  return name;
}

static const char *for_each(const AccordForeignPointer *pointer) {
  return strstr(accord_foreign_name(pointer->path).text, ellipsis) ? ", for each `i`" : "";
}

// What it points at, as a clause names that.
static AccordPhrase target_operand(const AccordForeignPointer *pointer) {
  AccordPhrase name = pointer_operand(pointer);
  if (pointer->is_fortran)
    return name;
  return accord_phrase("%s[0:%s]", name.text, pointer->is_to_one_object ? "1" : "n");
}

static bool has_mapped_target(const AccordForeignPointer *pointer) {
  return pointer->target.serial;
}

// Mapping a target attaches its pointer only if the parent is present by then.
static bool is_target_early(const AccordForeignPointer *pointer) {
  return has_mapped_target(pointer) && pointer->target.serial < pointer->parent.serial;
}

static void note_target(AccordFinding *finding, const AccordForeignPointer *pointer) {
  const AccordHistory *target = &pointer->target;
  if (is_target_early(pointer))
    accord_note_cause(finding, &target->made,
                      "%s went to the device here, before `%s` did, so nothing attached it",
                      accord_history_title(target).text, accord_cause_name(&pointer->parent.made));
  else if (has_mapped_target(pointer))
    accord_note_cause(finding, &target->made,
                      "its target went to the device here as %s, which left `%s` unattached",
                      accord_history_title(target).text, accord_foreign_name(pointer->path).text);
  else
    accord_note_host_object(finding, &pointer->object);
}

static void note_parent(AccordFinding *finding, const AccordForeignPointer *pointer) {
  const AccordCause *made = &pointer->parent.made;
  const char *how = accord_implicitly(made);
  if (pointer->value == ACCORD_FOREIGN_UNSET)
    accord_note_cause(finding, made, "`%s` was created here%s, with nothing in its pointers",
                      accord_cause_name(made), how);
  else
    accord_note_cause(finding, made, "`%s` was copied here%s, with the host addresses in it",
                      accord_cause_name(made), how);
}

// The user's own operands are repeated, unless they would not do in a clause: `this` alone is a
// pointer, and a routine has given no section.
static void help_map_parent_first(AccordFinding *finding, const AccordForeignPointer *pointer) {
  const char *parent = accord_cause_text(&pointer->parent.made);
  if (!strcmp(parent, "this"))
    parent = "this[0:1]";
  AccordPhrase target = target_operand(pointer);
  if (accord_cause_is_directive(&pointer->target.made))
    target = accord_phrase("%s", accord_cause_text(&pointer->target.made));
  accord_finding_help(finding, "map the object first: %s enter data copyin(%s, %s)",
                      accord_sentinel(pointer->is_fortran), parent, target.text);
}

// An implicit parent is present only within the construct, so no directive can attach to it.
static void help_member(AccordFinding *finding, const AccordForeignPointer *pointer) {
  const char *sentinel = accord_sentinel(pointer->is_fortran);
  if (strstr(pointer->path, library_member))
    accord_finding_help(finding,
                        "a container's own pointer cannot be attached: take a plain pointer to the "
                        "data of `%s` on the host, map its section, and use it in the construct",
                        pointer_operand(pointer).text);
  else if (pointer->is_null_on_host)
    accord_finding_help(finding, "allocate `%s` and map it before the construct", pointer->path);
  else if (is_target_early(pointer) || accord_cause_is_implicit(&pointer->parent.made))
    help_map_parent_first(finding, pointer);
  else if (has_mapped_target(pointer))
    accord_finding_help(finding, "attach it once both are present%s: %s enter data attach(%s)",
                        for_each(pointer), sentinel, pointer_operand(pointer).text);
  else
    accord_finding_help(finding, "map what it points at, after `%s`%s: %s enter data copyin(%s)",
                        accord_cause_name(&pointer->parent.made), for_each(pointer), sentinel,
                        target_operand(pointer).text);
}

static void explain_member(AccordFinding *finding, const AccordForeignPointer *pointer) {
  assert(pointer->parent.serial);
  note_target(finding, pointer);
  note_parent(finding, pointer);
  help_member(finding, pointer);
}

static void note_bypassed_copy(AccordFinding *finding, const AccordForeignPointer *pointer) {
  if (has_mapped_target(pointer))
    accord_note_cause(finding, &pointer->target.made,
                      "%s has a device copy, made here, which this address bypasses",
                      accord_history_title(&pointer->target).text);
  else
    accord_note_host_object(finding, &pointer->object);
}

static void explain_argument(AccordFinding *finding, const AccordForeignPointer *pointer) {
  const char *sentinel = accord_sentinel(pointer->is_fortran);
  note_bypassed_copy(finding, pointer);
  if (has_mapped_target(pointer))
    accord_finding_help(finding, "pass its device address: %s host_data use_device(%s)", sentinel,
                        accord_cause_name(&pointer->target.made));
  else
    accord_finding_help(finding,
                        "map the data, and pass its device address: %s host_data use_device(%s)",
                        sentinel, accord_foreign_name(pointer->path).text);
}

static void help_allocate(AccordFinding *finding, const AccordForeignPointer *pointer) {
  accord_finding_help(finding, "allocate `%s` before the construct at %s",
                      accord_foreign_name(pointer->path).text,
                      accord_phrase_cause(&pointer->user).text);
}

static void explain_parameter(AccordFinding *finding, const AccordForeignPointer *pointer) {
  AccordPhrase construct = accord_phrase_cause(&pointer->user);
  note_bypassed_copy(finding, pointer);
  if (pointer->value == ACCORD_FOREIGN_NULL)
    help_allocate(finding, pointer);
  else if (accord_site_is_cuda(pointer->user.site))
    accord_finding_help(finding,
                        "pass `device` data at %s, or give a scalar dummy the `value` attribute",
                        construct.text);
  else if (has_mapped_target(pointer))
    accord_finding_help(finding, "give the construct at %s `present(%s)`, and no `deviceptr`",
                        construct.text, target_operand(pointer).text);
  else
    accord_finding_help(finding, "give the construct at %s a clause such as `%s(%s)`",
                        construct.text, pointer->is_only_read ? "copyin" : "copy",
                        target_operand(pointer).text);
}

static void explain_unmanaged(AccordFinding *finding, const AccordForeignPointer *pointer) {
  accord_note_host_object(finding, &pointer->object);
  if (pointer->value == ACCORD_FOREIGN_NULL)
    help_allocate(finding, pointer);
  else
    accord_finding_help(
        finding,
        "allocate what `%s` points at: only the heap is managed, not the stack or static data",
        accord_foreign_name(pointer->path).text);
}

void accord_explain_foreign(AccordFinding *finding, const AccordForeignPointer *pointer) {
  switch (pointer->source) {
  case ACCORD_FOREIGN_IN_KERNEL:
    explain_parameter(finding, pointer);
    break;
  case ACCORD_FOREIGN_IN_CALL:
    explain_argument(finding, pointer);
    break;
  case ACCORD_FOREIGN_IN_MAPPING:
    explain_member(finding, pointer);
    break;
  case ACCORD_FOREIGN_IN_MANAGED_MEMORY:
    explain_unmanaged(finding, pointer);
    break;
  }
}
