// Makes the sum in `matmul` the innermost loop.
//
// Flang's nest has it outermost, and adds to every element of the result in each of its iterations.
// Turned, the loops over the result are parallel, and each element's sum is a scalar. The nest
// writes nothing but the result, and reads of that only the element that it adds to. So each
// element gets the same terms as before, in the same order, since a statement names it only once.
// Loops that the user wrote on one line may name it again, as with `c(i + j)`, so only sums turn.
#include "middle/loops/statements.h"

#include "middle/loops/conditions.h"
#include "middle/loops/copies.h"
#include "middle/loops/invariants.h"
#include "middle/loops/sites.h"

#include <llvm-c/DebugInfo.h>

typedef struct Product {
  const Loop **loops; // list: the sum, and those over the result
  Value load, store;  // of an element
} Product;

// A perfect nest of two or three loops that come from one line.
static const Loop **find_loops(const Forest *forest, const Loop *sum) {
  enum { MOST_LOOPS = 3 };
  const Loop **loops = NULL;
  for (const Loop *loop = sum; loop; loop = loop->children ? loop->children[0] : NULL) {
    if (arrlen(loop->children) > 1 || loop->location.line != sum->location.line ||
        !loop_can_be_pinned(loop) ||
        (loop != sum && (!loop_always_runs(forest, loop->parent, loop->preheader) ||
                         !loop_make_invariant(sum, loop->trips, false))))
      return NULL;
    arrput(loops, loop);
  }
  return arrlen(loops) > 1 && arrlen(loops) <= MOST_LOOPS ? loops : NULL;
}

static bool tests_truth(Value value) {
  return ir_is(value, LLVMICmp) && LLVMGetICmpPredicate(value) == LLVMIntNE &&
         LLVMIsNull(LLVMGetOperand(value, 1));
}

// Whether a scalar is used once on each step of its way to the store, and by one kind of addition,
// so that the order of the terms does not matter. A complex number's `part` returns to its place.
static bool is_summed(Value value, Value store, unsigned part) {
  bool adds = false, is_logical = false;
  while (value != store) {
    LLVMUseRef use = LLVMGetFirstUse(value);
    if (!use || LLVMGetNextUse(use))
      return false;
    Value user = LLVMGetUser(use);
    if (ir_is(user, LLVMFAdd) || ir_is(user, LLVMAdd))
      adds = true;
    else if (ir_is(user, LLVMOr) || ir_is(user, LLVMZExt) || tests_truth(user))
      is_logical = true;
    else if (user != store &&
             !(ir_is(user, LLVMInsertValue) &&
               (LLVMGetOperand(user, 0) == value) != (*LLVMGetIndices(user) == part)))
      return false;
    value = user;
  }
  return !(adds && is_logical);
}

// Whether a number, a complex number or a logical is only added to on its way to the store.
static bool is_only_added_to(Value load, Value store) {
  if (LLVMGetTypeKind(LLVMTypeOf(load)) != LLVMStructTypeKind)
    return is_summed(load, store, 0);
  bool is_taken[2] = {false, false};
  FOR_EACH_OF (user, ir_users(load)) {
    if (!ir_is(user, LLVMExtractValue))
      return false;
    unsigned part = *LLVMGetIndices(user);
    if (part > 1 || is_taken[part] || !is_summed(user, store, part))
      return false;
    is_taken[part] = true;
  }
  return true;
}

static bool find_accesses(const Forest *forest, Product *product) {
  const Loop *innermost = arrlast(product->loops);
  Access *accesses = memory_accesses(product->loops[0]->blocks), write = {0};
  FOR_EACH (access, accesses)
    if (access.writes && (write.writes || !ir_is(access.instruction, LLVMStore)))
      return false;
    else if (access.writes)
      write = access;
  product->store = write.instruction;
  if (!product->store || !loop_has(innermost, product->store) ||
      !loop_always_runs(forest, innermost, ir_block_of(product->store)))
    return false;
  FOR_EACH (access, accesses)
    if (!access.writes && access.address == write.address && !product->load)
      product->load = access.instruction;
    else if (!access.writes && memory_may_overlap(forest->region, &write, &access))
      return false;
  return product->load && LLVMTypeOf(product->load) == ir_accessed_type(product->store) &&
         shim_comes_first(forest->analyses, product->load, product->store) &&
         is_only_added_to(product->load, product->store);
}

static bool steps_through_result(const Forest *forest, const Product *product, Site *site) {
  Affine affine = {forest, product->loops[0], NULL};
  *site = site_describe(&affine, (Access){product->store, ir_address_of(product->store)});
  FOR_EACH (loop, product->loops)
    if (!arrlen(shape_coefficient(&site->shape, loop)) != !loop_index)
      return false;
  return !site_is_irregular(site) && affine_is_invariant(&affine, site->address.base);
}

static Value build_element(Value access, Value address, Value value) {
  Value copy = ir_clone(access);
  LLVMSetOperand(copy, ir_address_position(copy), address);
  if (value)
    LLVMSetOperand(copy, 0, value);
  return copy;
}

static void turn(const Product *product, const Site *site) {
  const Loop *sum = product->loops[0];
  Value after, end = ir_terminator(shim_split_edge(sum->preheader, sum->header));
  Pin *pins = NULL;
  ir_before(end);
  LLVMSetCurrentDebugLocation2(ir_builder, LLVMInstructionGetDebugLoc(product->store));
  Value offset = polynomial_build(site->shape.rest), *strides = NULL;
  FOR_EACH (loop, product->loops)
    arrput(strides, polynomial_build(shape_coefficient(&site->shape, loop)));
  // With no terms, the nest touches no element.
  Value has_terms = condition_positive(sum->trips);
  for (ptrdiff_t i = 1; i < arrlen(product->loops); i++) {
    Value trips = product->loops[i]->trips;
    if (i == 1 && !memory_is_local(site->address.base))
      trips = ir_select(has_terms, trips, ir_int64(0));
    arrput(pins, ((Pin){product->loops[i], ir_begin_loop(trips, &after)}));
    offset = ir_add(offset, ir_multiply(arrlast(pins).iteration, strides[i]));
  }
  Value address = ir_offset(site->address.base, offset);
  Value total = ir_alloca(LLVMTypeOf(product->load));
  ir_store(build_element(product->load, address, NULL), total);
  Value term = ir_begin_loop(sum->trips, &after);
  arrput(pins, ((Pin){sum, term}));
  ValueMap *copies = loop_copy(sum, pins, LLVMGetFirstInstruction(LLVMGetInsertBlock(ir_builder)));
  LLVMSetOperand(map_get(copies, product->load), 0, total);
  LLVMSetOperand(map_get(copies, product->store), 1, total);
  ir_before(after);
  LLVMSetCurrentDebugLocation2(ir_builder, LLVMInstructionGetDebugLoc(product->store));
  build_element(product->store, address, ir_load(LLVMTypeOf(product->load), total));
  loop_skip(sum);
}

bool products_turn(const Forest *forest) {
  Product *products = NULL;
  Site *sites = NULL, site;
  FOR_EACH (loop, forest->loops) {
    Product product = {find_loops(forest, loop)};
    if (product.loops && find_accesses(forest, &product) &&
        steps_through_result(forest, &product, &site)) {
      arrput(products, product);
      arrput(sites, site);
    }
  }
  FOR_EACH (product, products)
    turn(&product, &sites[product_index]);
  return products;
}
