// Explains how a host address came to the device, and how to keep it from doing so.
#include "checker/strays.h"

#include "runtime/data/data.h"
#include "runtime/memory/heap.h"

#include <string.h>

enum { NULL_PAGES = 1 << 16 };

// What follows this in a pointer's name lies inside a class of the C++ library.
static const char library_member[] = "._M_";

static Phrase pointer_name(const Access *access) {
  const AccordCheckSite *site = access->actor.site;
  const char *name = site && site->pointer ? site->pointer : accord_access_name(access);
  const char *inside = strstr(name, library_member);
  return accord_phrase("%.*s", (int)(inside ? (size_t)(inside - name) : strlen(name)), name);
}

static bool is_in_container(const Access *access) {
  const AccordCheckSite *site = access->actor.site;
  return site && site->pointer && strstr(site->pointer, library_member);
}

static const char *without_this(const char *name) {
  return name + (strncmp(name, "this->", strlen("this->")) ? 0 : strlen("this->"));
}

// With `i` for any subscript on the way.
static Phrase pointer_operand(const Access *access) {
  Phrase name = accord_phrase("%s", without_this(pointer_name(access).text));
  for (char *dots; (dots = strstr(name.text, "..."));) {
    *dots = 'i';
    memmove(dots + 1, dots + 3, strlen(dots + 3) + 1);
  }
  return name;
}

static const char *for_each(const Access *access) {
  return strstr(pointer_name(access).text, "...") ? ", for each `i`" : "";
}

static Phrase target_operand(const Access *access) {
  const AccordCheckSite *site = access->actor.site;
  bool is_fortran = !strcmp(accord_access_sentinel(access), "!$acc");
  bool is_one = site && !site->array && !(site->flags & ACCORD_CHECK_CONTAINER);
  return accord_phrase("%s%s", pointer_operand(access).text,
                       is_fortran ? ""
                       : is_one   ? "[0:1]"
                                  : "[0:n]");
}

static void remember_twin(Region *region, size_t offset, size_t bytes, void *found) {
  (void)offset, (void)bytes;
  if (region->mapping)
    *(Region **)found = region;
}

static const Region *mapping_of(const char *host) {
  Region *found = NULL;
  accord_lock_share();
  accord_region_each_twin(host, 1, remember_twin, &found);
  accord_unlock_share();
  return found;
}

static void explain_member(AccordFinding *finding, const Access *access, const Region *parent) {
  char *host_value = NULL;
  if (parent->host)
    memcpy((void *)&host_value, parent->host + (access->holder - parent->address), sizeof(char *));
  const Region *target = mapping_of(host_value);
  const char *name = accord_cause_name(&parent->made), *sentinel = accord_access_sentinel(access);
  bool is_early = target && parent->mapping && target->mapping->serial < parent->mapping->serial;
  bool is_implicit = accord_cause_is_implicit(&parent->made);
  if (target)
    accord_note_cause(finding, &target->made,
                      accord_phrase(is_early ? "%s went to the device here, before `%s` did, so "
                                               "nothing attached it"
                                             : "%s went to the device here, which left the pointer "
                                               "in `%s` as it was",
                                    accord_region_title(target).text, name)
                          .text);
  else
    accord_note_allocation(finding, host_value);
  accord_note_cause(finding, &parent->made,
                    accord_phrase(accord_is_junk(access->holder, sizeof(char *))
                                      ? "`%s` was created here%s, with nothing in its pointers"
                                      : "`%s` was copied here%s, with the host addresses in it",
                                  name, is_implicit ? " implicitly" : "")
                        .text);
  if (is_in_container(access))
    accord_finding_help(finding,
                        "a container's own pointer cannot be attached: take a plain pointer to the "
                        "data of `%s` on the host, map its section, and use it in the construct",
                        pointer_operand(access).text);
  else if (!host_value && parent->host)
    accord_finding_help(finding, "allocate `%s` and map it before the construct",
                        pointer_name(access).text);
  else if (is_early || is_implicit)
    accord_finding_help(finding, "map the object first: %s enter data copyin(%s, %s)", sentinel,
                        accord_cause_text(&parent->made),
                        target ? accord_cause_text(&target->made) : target_operand(access).text);
  else if (target)
    accord_finding_help(finding, "attach it once both are present%s: %s enter data attach(%s)",
                        for_each(access), sentinel, pointer_operand(access).text);
  else
    accord_finding_help(finding, "map what it points at, after `%s`%s: %s enter data copyin(%s)",
                        name, for_each(access), sentinel, target_operand(access).text);
}

static void explain_argument(AccordFinding *finding, const Access *access) {
  const Region *twin = mapping_of(access->address);
  const char *sentinel = accord_access_sentinel(access);
  if (twin)
    accord_note_cause(finding, &twin->made,
                      accord_phrase("%s has a device copy, made here, which this address bypasses",
                                    accord_region_title(twin).text)
                          .text);
  else
    accord_note_allocation(finding, access->address);
  Phrase name = twin ? accord_phrase("%s", accord_cause_name(&twin->made)) : pointer_name(access);
  Phrase construct = accord_phrase_place(accord_cause_place(&access->actor.cause));
  if (!access->actor.site)
    accord_finding_help(finding, "%spass its device address: %s host_data use_device(%s)",
                        twin ? "" : "map the data, and ", sentinel, name.text);
  else if ((uintptr_t)access->address < NULL_PAGES)
    accord_finding_help(finding, "allocate `%s` before the construct at %s", name.text,
                        construct.text);
  else if (accord_site_is_cuda(access->actor.cause.site))
    accord_finding_help(finding,
                        "pass `device` data at %s, or give a scalar dummy the `value` attribute",
                        construct.text);
  else if (twin)
    accord_finding_help(finding, "give the construct at %s `present(%s)`, and no `deviceptr`",
                        construct.text, target_operand(access).text);
  else
    accord_finding_help(finding, "give the construct at %s a clause such as `%s(%s)`",
                        construct.text, access_writes(access) ? "copy" : "copyin",
                        target_operand(access).text);
}

static void explain_unmanaged(AccordFinding *finding, const Access *access) {
  accord_note_allocation(finding, access->address);
  accord_finding_help(
      finding,
      "allocate what `%s` points at: only the heap is managed, not the stack or static data",
      pointer_name(access).text);
}

AccordFinding accord_describe_foreign(const Access *access) {
  const char *pointer = access->origin ? access->origin : access->address;
  const Region *parent = access->holder ? accord_region_at(access->holder) : NULL;
  const char *way = (uintptr_t)pointer < NULL_PAGES ? " through a null pointer"
                    : parent && accord_is_junk(access->holder, sizeof pointer)
                        ? " through a pointer that was never attached"
                        : " through a host address";
  Access plain = *access;
  Phrase name = pointer_name(access);
  AccordCheckSite site = access->actor.site ? *access->actor.site : (AccordCheckSite){0};
  if (access->actor.site) {
    site.array = NULL;
    site.member = NULL;
    site.name = name.text;
    site.pointer = NULL;
    plain.actor.site = &site;
  } else {
    plain.region = (Region *)mapping_of(access->address);
  }
  AccordFinding finding = accord_access_finding(&plain, ACCORD_FINDING_HOST_POINTER, way);
  if (access->actor.site && !strstr(site.name, accord_access_name(access)))
    accord_finding_detail(&finding, "the access is to `%s`", accord_access_name(access));
  if (parent && parent->mapping)
    explain_member(&finding, access, parent);
  else if (accord_heap_is_managed(access->holder))
    explain_unmanaged(&finding, access);
  else
    explain_argument(&finding, access);
  return finding;
}

AccordFinding accord_describe_undeclared(const Access *access, const AccordGlobal *global) {
  const char *sentinel = accord_access_sentinel(access);
  AccordFinding finding = accord_access_finding(access, ACCORD_FINDING_UNDECLARED_GLOBAL,
                                                ", a global that has no copy on the device");
  accord_finding_help(&finding,
                      "add `%s declare create(%s)` where it is defined, and `%s update device(%s)` "
                      "after setting it",
                      sentinel, global->name, sentinel, global->name);
  return finding;
}
