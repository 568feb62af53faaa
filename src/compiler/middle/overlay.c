// Sends each access to a partly private object to the copy or to the original.
//
// The overlay has the original's address, so arithmetic on it, comparisons and differences need no
// change. Only where a pointer that comes from it is put to use does it matter which memory is
// meant. There its distance from the section decides, as a constant if the subscripts tell and else
// by a test. That is exact for an access that lies wholly inside the section or wholly outside it.
// So an access that may straddle an edge is first cut into pieces that do not. A pointer that is
// stored, or passed to a routine that was not inlined, is sent one way for good, by the place that
// it then points to.
#include "middle/overlay.h"

#include "middle/intrinsics.h"
#include "middle/loops/affine.h"
#include "middle/unit.h"

#include <assert.h>
#include <string.h>
#include <sys/param.h>

// The arguments of the intrinsic.
enum { ORIGIN, COPY, FIRST, ELEMENT_BYTES, ALIGNMENT, FLAGS, DIMENSIONS };

typedef struct Overlay {
  Value call, copy;
  Section section;
  unsigned alignment, flags;
} Overlay;

// An operand that points into the object.
typedef struct Use {
  Value user;
  unsigned operand;
  bool is_update;    // a store to what was just read
  bool is_followed;  // its subscripts lead back to the overlay, and give the offset
  Polynomial offset; // from the section's lowest address
} Use;

Value overlay_build(Value origin, Value copy, const Section *section, unsigned alignment,
                    unsigned flags) {
  Value fixed[] = {
      origin, copy, section->first, section->element_bytes, ir_int32(alignment), ir_int32(flags)};
  Value *arguments = NULL;
  memcpy((void *)arraddnptr(arguments, DIMENSIONS), (void *)fixed, sizeof fixed);
  section_pass_dimensions(section, &arguments);
  return intrinsic_build_with(INTRINSIC_OVERLAY, ir_pointer, arguments, arrlen(arguments));
}

static Overlay overlay_read(Value call) {
  assert(intrinsic_of(call) == INTRINSIC_OVERLAY);
  Section section = {LLVMGetOperand(call, FIRST), LLVMGetOperand(call, ELEMENT_BYTES),
                     section_read_dimensions(call, DIMENSIONS)};
  return (Overlay){call, LLVMGetOperand(call, COPY), section,
                   (unsigned)ir_constant_operand(call, ALIGNMENT),
                   (unsigned)ir_constant_operand(call, FLAGS)};
}

void access_limit_alignment(Value access, unsigned alignment) {
  if (LLVMIsAMemIntrinsic(access))
    for (unsigned i = 0; i < 2; i++)
      LLVMRemoveCallSiteEnumAttribute(access, i + 1, ir_attribute_kind("align"));
  else if (ir_address_of(access) && LLVMGetAlignment(access) > alignment)
    LLVMSetAlignment(access, alignment);
}

// ---- Uses ----

// Null unless the offset is a constant.
static Value known_distance(const Use *use) {
  int64_t distance;
  if (!use->is_followed || !polynomial_is_constant(use->offset, &distance))
    return NULL;
  return ir_int64(distance);
}

static Value build_distance(const Overlay *overlay, const Use *use) {
  if (known_distance(use))
    return known_distance(use);
  Value pointer = LLVMGetOperand(use->user, use->operand);
  return ir_subtract(section_build_distance(pointer, overlay->call), overlay->section.first);
}

static bool is_read(Value address) {
  FOR_EACH_OF (user, ir_users(address))
    if (ir_is(user, LLVMLoad))
      return true;
  return false;
}

static Use describe_use(Affine *affine, const Overlay *overlay, Value user, unsigned operand) {
  Value pointer = LLVMGetOperand(user, operand);
  Address address = affine_address(affine, pointer, user);
  Polynomial offset =
      polynomial_difference(address.offset, affine_operand(affine, overlay->call, FIRST));
  while (address.base != overlay->call && intrinsic_of(address.base) == INTRINSIC_OVERLAY) {
    address = affine_address(affine, LLVMGetOperand(address.base, ORIGIN), user);
    polynomial_add_multiple(&offset, address.offset, 1);
  }
  return (Use){user, operand, ir_is(user, LLVMStore) && is_read(pointer),
               address.base == overlay->call, offset};
}

// An overlay within this one has the same addresses.
static bool passes_address_on(Value user, Value pointer) {
  return ir_derives_address(user) ||
         (intrinsic_of(user) == INTRINSIC_OVERLAY && LLVMGetOperand(user, ORIGIN) == pointer);
}

// Comparisons and differences of addresses stay with the original, so that they agree.
static Use *find_uses(const Overlay *overlay) {
  Forest *forest = forest_build(NULL, ir_function_of(overlay->call));
  Affine affine = {forest, NULL, NULL};
  Value *pointers = NULL;
  Set *seen = NULL;
  Use *uses = NULL;
  arrput(pointers, overlay->call);
  FOR_EACH (pointer, pointers)
    FOR_EACH_OF (user, ir_users(pointer)) {
      if (passes_address_on(user, pointer) && set_add(&seen, user))
        arrput(pointers, user);
      if (passes_address_on(user, pointer) || ir_is(user, LLVMICmp) || ir_is(user, LLVMPtrToInt))
        continue;
      FOR_EACH_OF (operand, ir_operands(user))
        if (operand == pointer)
          arrput(uses, describe_use(&affine, overlay, user, operand_index));
    }
  forest_free(forest);
  return uses;
}

static bool is_access(const Use *use) {
  return ir_address_of(use->user) && use->operand == ir_address_position(use->user);
}

// The type of a record that a call passes in memory, by value; or null.
static Type passed_type(const Use *use) {
  if (!ir_is(use->user, LLVMCall))
    return NULL;
  LLVMAttributeRef stated =
      LLVMGetCallSiteEnumAttribute(use->user, use->operand + 1, ir_attribute_kind("byval"));
  return stated ? LLVMGetTypeAttributeValue(stated) : NULL;
}

// As far as it is known. A member function says how much of `this` there is.
static Value bytes_reached(const Use *use) {
  if (is_access(use))
    return ir_int64((int64_t)LLVMStoreSizeOfType(LLVMGetModuleDataLayout(ir_module),
                                                 ir_accessed_type(use->user)));
  if (LLVMIsAMemIntrinsic(use->user))
    return ir_resize(LLVMGetOperand(use->user, 2), ir_i64);
  if (passed_type(use))
    return ir_int64(ir_size_of(passed_type(use)));
  if (!ir_is(use->user, LLVMCall))
    return ir_int64(1);
  LLVMAttributeRef stated = LLVMGetCallSiteEnumAttribute(use->user, use->operand + 1,
                                                         ir_attribute_kind("dereferenceable"));
  return ir_int64(stated ? (int64_t)LLVMGetEnumAttributeValue(stated) : 1);
}

// ---- Accesses that straddle an edge ----

// An operand of an access, and an overlay whose edge that may cross.
typedef struct Crossing {
  Overlay overlay;
  Use use;
} Crossing;

static bool has_gaps(const Section *section) {
  return arrlen(section->dimensions) > section_has_rows(section);
}

// Whether so many bytes lie before the section, after it, or in one unbroken run of it.
static Value build_is_whole(const Section *section, Value distance, Value bytes) {
  Value run = section->element_bytes, place = distance;
  if (section_has_rows(section))
    run = ir_multiply(section->dimensions[0].count, run);
  for (ptrdiff_t rank = arrlen(section->dimensions) - 1; rank >= section_has_rows(section); rank--)
    place =
        LLVMBuildURem(ir_builder, place, ir_max(section->dimensions[rank].stride, ir_int64(1)), "");
  Value starts_inside = section_build_contains(section, distance, ir_int64(1));
  Value is_inside = ir_and(starts_inside, ir_compare(LLVMIntSLE, ir_add(place, bytes), run));
  Value is_before = ir_compare(LLVMIntSLE, ir_add(distance, bytes), ir_int64(0));
  Value is_after = ir_compare(LLVMIntSGE, distance, section_build_span(section));
  return ir_or(is_inside, ir_or(is_before, is_after));
}

// Each edge lies a whole number of elements from the lowest address, unless the section takes a
// member from each of several records.
static bool stays_in_element(const Section *section, const Use *use, Value reached) {
  int64_t element, bytes, stride, start = 0;
  if (!use->is_followed || !ir_constant_of(section->element_bytes, &element) || element <= 0 ||
      !ir_constant_of(reached, &bytes))
    return false;
  FOR_EACH (dimension, section->dimensions)
    if (ir_constant_of(dimension.stride, &stride) && stride % element)
      return false;
  FOR_EACH (term, use->offset)
    if (!term.count)
      start = (term.factor % element + element) % element;
    else if (term.factor % element)
      return false;
  return start + bytes <= element;
}

// An integer or a vector may stand for several members, where a record is copied or passed. A real
// or a pointer is one.
static bool is_one_number(const Overlay *overlay, const Use *use) {
  if (!is_access(use))
    return false;
  Type type = ir_accessed_type(use->user);
  if (type == ir_float || type == ir_double || type == ir_pointer)
    return true;
  return ir_size_of(type) <= MIN(LLVMGetAlignment(use->user), overlay->alignment);
}

// Fortran's subscripts may go by a descriptor's strides, which hide that they name an element.
static bool may_straddle(const Overlay *overlay, const Use *use) {
  bool is_plain = is_access(use) && !LLVMIsAtomic(use->user);
  if (!is_plain && !LLVMIsAMemIntrinsic(use->user) && !passed_type(use))
    return false;
  const Section *section = &overlay->section;
  ir_before(use->user);
  Value bytes = bytes_reached(use), distance = known_distance(use);
  if (bytes == ir_int64(1) || stays_in_element(section, use, bytes) || is_one_number(overlay, use))
    return false;
  if (distance)
    return build_is_whole(section, distance, bytes) != ir_bool(true);
  return !unit_is_fortran() || bytes != section->element_bytes;
}

// Makes a load, a store or an argument go through a temporary, and gives the use by that copy.
static Use copy_through_temporary(Use use) {
  Value user = use.user, pointer = LLVMGetOperand(user, use.operand), bytes = bytes_reached(&use);
  bool writes = ir_is(user, LLVMStore);
  ir_before(user);
  Value temporary = ir_alloca(is_access(&use) ? ir_accessed_type(user) : passed_type(&use));
  LLVMSetAlignment(temporary, MAX(LLVMGetAlignment(temporary), LEAST_STORAGE_ALIGNMENT));
  LLVMSetOperand(user, use.operand, temporary);
  access_limit_alignment(user, LEAST_STORAGE_ALIGNMENT);
  if (writes) {
    ir_after(user);
    use.user = LLVMBuildMemCpy(ir_builder, pointer, 1, temporary, 1, bytes);
  } else {
    use.user = LLVMBuildMemCpy(ir_builder, temporary, 1, pointer, 1, bytes);
  }
  use.operand = !writes;
  return use;
}

static void build_piece(Value block, Value start, Value bytes) {
  if (bytes == ir_int64(0))
    return;
  Value to = ir_offset(LLVMGetOperand(block, 0), start), from = LLVMGetOperand(block, 1);
  if (LLVMIsAMemSetInst(block))
    LLVMBuildMemSet(ir_builder, to, from, bytes, 1);
  else if (LLVMIsAMemCpyInst(block))
    ir_copy(to, ir_offset(from, start), bytes);
  else
    LLVMBuildMemMove(ir_builder, to, 1, ir_offset(from, start), 1, bytes);
}

// A move to a higher address must take its last piece first.
static Value build_goes_backward(Value block) {
  if (!LLVMIsAMemMoveInst(block))
    return ir_bool(false);
  return ir_compare(LLVMIntUGT, LLVMGetOperand(block, 0), LLVMGetOperand(block, 1));
}

// The list rises from 0 to the length, and stays so. A cut beyond either end falls on that end.
static void insert_cut(Value **cuts, Value cut) {
  Value length = arrpop(*cuts);
  cut = ir_min(ir_max(cut, ir_int64(0)), length);
  for (ptrdiff_t i = 1; i < arrlen(*cuts); i++) {
    Value lower = ir_min((*cuts)[i], cut);
    cut = ir_max((*cuts)[i], cut);
    (*cuts)[i] = lower;
  }
  arrput(*cuts, cut);
  arrput(*cuts, length);
}

static void cut_at_edges(Value block, Crossing *crossings) {
  Value *cuts = NULL;
  arrput(cuts, ir_int64(0));
  arrput(cuts, bytes_reached(&crossings->use));
  FOR_EACH (crossing, crossings) {
    Value start = ir_subtract(ir_int64(0), build_distance(&crossing.overlay, &crossing.use));
    insert_cut(&cuts, start);
    insert_cut(&cuts, ir_add(start, section_build_span(&crossing.overlay.section)));
  }
  Value is_backward = build_goes_backward(block);
  for (ptrdiff_t i = 0, j = arrlen(cuts) - 2; j >= 0; i++, j--) {
    Value start = ir_select(is_backward, cuts[j], cuts[i]);
    Value end = ir_select(is_backward, cuts[j + 1], cuts[i + 1]);
    if (start != end)
      build_piece(block, start, ir_subtract(end, start));
  }
}

// A section with gaps has any number of edges. What does cross one goes a byte at a time.
static void cut_into_bytes(Value block, Crossing *crossings) {
  Value length = bytes_reached(&crossings->use), is_whole = ir_bool(true), after;
  FOR_EACH (crossing, crossings) {
    Value distance = build_distance(&crossing.overlay, &crossing.use);
    is_whole = ir_and(is_whole, build_is_whole(&crossing.overlay.section, distance, length));
  }
  Value count = ir_select(is_whole, ir_int64(1), length);
  Value bytes = ir_select(is_whole, length, ir_int64(1)), is_backward = build_goes_backward(block);
  Value index = ir_begin_loop(count, &after);
  Value from_end = ir_subtract(ir_subtract(count, ir_int64(1)), index);
  build_piece(block, ir_select(is_backward, from_end, index), bytes);
}

// For all the crossings of one block copy or fill, or of one operand of anything else.
static void cut_access(Crossing *crossings) {
  Use copy = crossings->use;
  if (!LLVMIsAMemIntrinsic(copy.user)) {
    copy = copy_through_temporary(copy);
    for (Crossing *crossing = crossings; crossing < crossings + arrlen(crossings); crossing++) {
      crossing->use.user = copy.user;
      crossing->use.operand = copy.operand;
    }
  }
  bool any_has_gaps = false;
  FOR_EACH (crossing, crossings)
    any_has_gaps |= has_gaps(&crossing.overlay.section);
  ir_before(copy.user);
  if (any_has_gaps)
    cut_into_bytes(copy.user, crossings);
  else
    cut_at_edges(copy.user, crossings);
  ir_erase(copy.user);
}

// The pieces still have the original's addresses, by which a move can tell its direction. So this
// comes before any overlay is resolved, and cuts each access once, at the edges of them all.
static void cut_straddling_accesses(Value *calls) {
  struct {
    const void *key;
    Crossing *value;
  } *accesses = NULL;
  FOR_EACH (call, calls) {
    Overlay overlay = overlay_read(call);
    FOR_EACH_OF (use, find_uses(&overlay)) {
      if (!may_straddle(&overlay, &use))
        continue;
      const void *key = use.user;
      if (!LLVMIsAMemIntrinsic(use.user))
        key = LLVMGetOperandUse(use.user, use.operand);
      Crossing *crossings = hmget(accesses, key);
      arrput(crossings, ((Crossing){overlay, use}));
      hmput(accesses, key, crossings);
    }
  }
  for (ptrdiff_t i = 0; i < hmlen(accesses); i++)
    cut_access(accesses[i].value);
}

// ---- Resolving ----

// The whole array is handed to code that cannot be seen, which is taken to work on the section. One
// element is more likely to be passed by itself.
static bool hands_on_array(const Overlay *overlay, const Use *use) {
  if (LLVMGetOperand(use->user, use->operand) != overlay->call || is_access(use) ||
      intrinsic_of(use->user) != INTRINSIC_NONE || LLVMIsAIntrinsicInst(use->user))
    return false;
  return overlay->section.dimensions ||
         (!ir_is(use->user, LLVMCall) && (overlay->flags & OVERLAY_REDUCES));
}

static void hand_on_array(const Overlay *overlay, const Use *use) {
  if (overlay->flags & OVERLAY_HAS_SIBLING && !ir_is_annotation(use->user)) {
    diagnose_error(location_of(use->user),
                   "an array with several private parts is handed on as a whole");
    diagnose_help("name one section that holds them all, or pass each part by itself");
  }
  LLVMSetOperand(use->user, use->operand,
                 ir_offset(overlay->copy, ir_subtract(ir_int64(0), overlay->section.first)));
}

// A clause that names a section promises that iterations update it apart from each other. So a
// store that cannot be told from those is taken for one, and keeps no loop sequential.
static void tag_stray(const Overlay *overlay, const Use *use) {
  if (!overlay->section.dimensions)
    return;
  ir_tag(use->user, TAG_STRAY, NULL);
  if (ir_is(use->user, LLVMStore) && (use->is_update || !(overlay->flags & OVERLAY_REDUCES)))
    ir_tag(use->user, TAG_APART, NULL);
}

// A branch, not a choice of addresses, so that later passes still see whose memory each one is.
static void branch(const Overlay *overlay, const Use *use, Value inside, Value own) {
  Value access = use->user, next = LLVMGetNextInstruction(access), *users = ir_users(access);
  ir_begin_if(inside);
  Value twin = ir_clone(access);
  LLVMSetOperand(twin, use->operand, own);
  access_limit_alignment(twin, overlay->alignment);
  Block rest = ir_block_of(access), joint = shim_split_block(next);
  LLVMSetSuccessor(ir_terminator(ir_block_of(twin)), 0, joint);
  tag_stray(overlay, use);
  if (!users)
    return;
  Value result = ir_phi(joint, LLVMTypeOf(access));
  LLVMReplaceAllUsesWith(access, result);
  ir_add_incoming(result, twin, ir_block_of(twin));
  ir_add_incoming(result, access, rest);
}

static void resolve_use(const Overlay *overlay, const Use *use) {
  Value pointer = LLVMGetOperand(use->user, use->operand);
  ir_before(use->user);
  if (hands_on_array(overlay, use)) {
    hand_on_array(overlay, use);
    return;
  }
  Value bytes = bytes_reached(use), distance = build_distance(overlay, use);
  Value inside = section_build_contains(&overlay->section, distance, bytes);
  // A constant address lets a single element live in a register.
  bool is_all = bytes == section_build_span(&overlay->section);
  Value own = is_all ? overlay->copy : ir_offset(overlay->copy, distance);
  if (is_access(use) && !LLVMIsAConstant(inside)) {
    branch(overlay, use, inside, own);
  } else if (inside != ir_bool(false)) {
    LLVMSetOperand(use->user, use->operand, ir_select(inside, own, pointer));
    access_limit_alignment(use->user, overlay->alignment);
  }
}

// The last first: what it leaves to its original may then fall in an overlay around it.
void overlays_resolve(Value function) {
  if (!intrinsics_in(function, INTRINSIC_OVERLAY))
    return;
  // A pointer that passes through a descriptor comes out of memory in the first round, and out of
  // the aggregate in the second.
  for (int round = 0; round < 2; round++) {
    ir_fold_extractions(function);
    ir_run_passes(function, "sroa,early-cse,instsimplify,adce,simplifycfg,loop-simplify");
  }
  Value *calls = NULL;
  FOR_EACH_OF (instruction, ir_instructions_of(ir_blocks_in_order(function)))
    if (intrinsic_of(instruction) == INTRINSIC_OVERLAY)
      arrput(calls, instruction);
  cut_straddling_accesses(calls);
  for (ptrdiff_t i = arrlen(calls) - 1; i >= 0; i--) {
    Overlay overlay = overlay_read(calls[i]);
    FOR_EACH_OF (use, find_uses(&overlay))
      resolve_use(&overlay, &use);
    ir_replace(overlay.call, LLVMGetOperand(overlay.call, ORIGIN));
  }
}
