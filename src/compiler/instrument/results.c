// Finds stores to firstprivate scalars whose value the host may go on to want.
#include "instrument/results.h"

#include "instrument/sites.h"

// The unit's. A region's list of captures is complete before any is a key, and so does not move.
static struct {
  const Capture *key;
  Location value;
} *stores;

void results_start(void) {
  stores = NULL;
}

// The uses of the scalar that paths from the end of the construct come to first, but for stores.
static Value *next_uses(const Construct *construct, Value root) {
  Block *pending = NULL;
  Set *using = NULL, *seen = NULL;
  Value *found = NULL;
  FOR_EACH_OF (user, ir_users(root))
    set_add(&using, user);
  arrput(pending, ir_block_of(construct->ends[0]));
  FOR_EACH (block, pending) {
    Value first = LLVMGetFirstInstruction(block);
    while (first && !set_has(using, first))
      first = LLVMGetNextInstruction(first);
    if (!first) {
      FOR_EACH_OF (next, ir_successors(block))
        if (set_add(&seen, next))
          arrput(pending, next);
    } else if (!ir_is(first, LLVMStore) && !ir_is_annotation(first)) {
      arrput(found, first);
    }
  }
  return found;
}

static bool sets(Value user, Value root) {
  return ir_operand_if(user, LLVMStore, 1) == root;
}

// A store to a local that the construct never reads can only be meant for the host.
static bool is_only_set(Span span, Value root) {
  FOR_EACH_OF (user, ir_users(root))
    if (!sets(user, root) && (span_has(span, user) || ir_is(user, LLVMStore)))
      return false;
  return LLVMIsAAllocaInst(root);
}

static void report(const Construct *construct, const char *name, Value store, Value read) {
  AccordFinding finding = accord_finding_start(
      ACCORD_FINDING_STALE_HOST, diagnostic_place(location_of(read)),
      "`%s` is read here, but what the device stored in it never comes back", name);
  accord_finding_note(&finding, diagnostic_place(location_of(store)),
                      "the device sets its own copy here");
  accord_finding_note(&finding, diagnostic_place(construct->directive->location),
                      "a scalar in no clause is firstprivate here");
  accord_finding_help(
      &finding,
      "add `copy(%s)` or a `reduction` clause to the construct, or `firstprivate(%s)` if "
      "the old value is meant",
      name, name);
  diagnose_finding(&finding);
}

static Value first_read(Value *uses) {
  FOR_EACH (use, uses)
    if (ir_is(use, LLVMLoad) && !ir_is_unused(use))
      return use;
  return NULL;
}

static void examine(const Construct *construct, Span span, const Capture *capture) {
  Value store = NULL, root = capture->root;
  FOR_EACH_OF (user, ir_users(root))
    if (sets(user, root) && span_has(span, user) &&
        (!store || location_of(user).line > location_of(store).line))
      store = user;
  if (!store)
    return;
  Value *uses = next_uses(construct, root), read = first_read(uses);
  if (read && is_only_set(span, root))
    report(construct, capture->variable.name, store, read);
  else if (uses || !LLVMIsAAllocaInst(root))
    hmput(stores, capture, location_of(store));
}

void results_find(const Region *region) {
  if (!region->construct->ends || region_is(region, DIRECTIVE_KERNELS))
    return;
  Span span = construct_span(region->construct);
  for (const Capture *capture = region->captures;
       capture < region->captures + arrlen(region->captures); capture++)
    if (capture->kind == CAPTURE_SCALAR && capture->is_written && variable_at(capture->root))
      examine(region->construct, span, capture);
}

void results_follow(const Region *region) {
  for (const Capture *capture = region->captures;
       capture < region->captures + arrlen(region->captures); capture++) {
    if (capture->is_reduced || hmgeti(stores, capture) < 0)
      continue;
    ir_after(region->call);
    ir_call("accord_check_lose", ir_void, site_at(hmget(stores, capture), capture->variable.name),
            capture->root, ir_int64(ir_size_of(capture->type)));
  }
}
