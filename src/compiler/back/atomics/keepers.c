// Chooses where the gangs of each kernel combine their atomic updates.
//
//   Target                  On a GPU                            On the CPU
//   One fixed element       A register (registers.c)            The same
//   Any other               A table, if it is small (tables.c)  A window (windows.c), and then
//                                                               copies of pages (threads.c)
//
// An update whose result is used stays as it is. Where the lanes of a warp add to one integer,
// ptxas makes one update of them, and shares out the results.
#include "back/atomics/keepers.h"

#include "abi/abi.h"
#include "back/atomics/registers.h"
#include "back/atomics/tables.h"
#include "back/lowering/nests.h"
#include "middle/hooks.h"
#include "middle/info.h"

// A GPU runs about this many instructions of warps in the time of one update to a busy element.
enum { INSTRUCTIONS_PER_UPDATE = 500 };

static void tag_updates(const Candidate *candidate, const char *tag) {
  FOR_EACH (update, candidate->tally.updates)
    ir_tag(update, tag, LLVMValueAsMetadata(ir_int64(candidate->tally.number)));
}

static void tag_followers(const Candidate *candidate, Access *followers) {
  FOR_EACH (follower, followers)
    tally_set_following(follower.instruction, candidate->tally.number, true);
}

// The one update that ptxas leaves for each warp is then lost in the rest, and a reduction would
// only cost the kernel registers and gangs.
static bool is_cheap_on_gpu(const Candidate *candidate) {
  return candidate->is_fixed && reduction_kind(candidate->tally.code) != NUMBER_REAL &&
         candidate->tally.nest->inside == SCOPE_LANE &&
         arrlen(ir_instructions_of(nest_blocks(candidate->tally.nest))) >
             INSTRUCTIONS_PER_UPDATE * arrlen(candidate->tally.updates);
}

static bool may_have_table(const Candidate *candidate) {
  return candidate->suits_lanes && !candidate->is_fixed &&
         survey_is_from_parameters(candidate->anchor);
}

static const char *choose_for_gpu(const Candidate *candidate, Candidate **for_tables) {
  if (!(unit_options->devices & ACCORD_ON_GPU))
    return NULL;
  if (may_have_table(candidate)) {
    arrput(*for_tables, *candidate);
    return "in shared memory if it fits, which is tested at launch";
  }
  if (!candidate->suits_lanes || !candidate->is_fixed || is_cheap_on_gpu(candidate))
    return NULL;
  tag_updates(candidate, TAG_IN_LANE_REGISTER);
  return "in registers";
}

static const char *choose_for_cpu(const Candidate *candidate) {
  if (candidate->is_fixed) {
    tag_updates(candidate, TAG_IN_THREAD_REGISTER);
    return "in registers";
  }
  if (!candidate->may_outlast_nest)
    return NULL;
  tag_updates(candidate, TAG_IN_PAGES);
  tag_followers(candidate, candidate->late_followers);
  return "in each thread's own copy";
}

static void report(const Kernel *kernel, const Candidate *candidate, const char *where,
                   const char *how) {
  const char *name = candidate->name ? arena_format(" of `%s`", candidate->name) : "";
  if (how)
    info_add(kernel->region->function_name, location_of(candidate->tally.updates[0]),
             "Combining the atomic updates%s %s: %s", name, where, how);
}

// Gives the candidates for tables.
static Candidate *choose(const Kernel *kernel) {
  Candidate *for_tables = NULL;
  FOR_EACH_OF (candidate, survey_updates(kernel)) {
    if (!candidate.suits_thread)
      continue;
    tag_updates(&candidate, TAG_TALLY);
    tag_followers(&candidate, candidate.tally.followers);
    report(kernel, &candidate, "on a GPU", choose_for_gpu(&candidate, &for_tables));
    report(kernel, &candidate, "on the CPU", choose_for_cpu(&candidate));
  }
  return for_tables;
}

void keepers_choose(Kernel ***kernels) {
  if (!unit_hooks->may_tune)
    return;
  for (ptrdiff_t i = 0, count = arrlen(*kernels); i < count; i++) {
    const Candidate *for_tables = choose((*kernels)[i]);
    if (!for_tables)
      continue;
    Kernel *version = tables_add_version((*kernels)[i], for_tables);
    arrput(*kernels, version);
  }
}

void keepers_lower_for_lanes(Lowering *lowering) {
  tables_keep_tallies(lowering);
  registers_keep_tallies(lowering, TAG_IN_LANE_REGISTER);
}
