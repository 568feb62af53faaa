// Sends each access to a partly private object to the copy or to the original.
//
// The overlay has the original's address, so arithmetic on it, comparisons and differences need no
// change. Only where a pointer that comes from it is put to use does it matter which memory is
// meant. There its distance from the section decides, as a constant if the subscripts tell and else
// by a test. That is exact for an access that lies wholly inside the section or wholly outside it.
// A block copy that straddles its edge goes to the original alone. A pointer that is stored, or
// passed to a routine that was not inlined, is sent one way for good, by the place that it then
// points to.
#include "middle/overlay.h"

#include "middle/intrinsics.h"
#include "middle/loops/affine.h"

#include <assert.h>
#include <string.h>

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
  Value distance; // from the section's lowest address, if it is a constant
  bool is_update; // a store to what was just read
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

static Value known_distance(Affine *affine, const Overlay *overlay, Value pointer, Value user) {
  int64_t distance;
  Address address = affine_address(affine, pointer, user);
  Polynomial first = affine_operand(affine, overlay->call, FIRST);
  if (address.base != overlay->call ||
      !polynomial_is_constant(polynomial_difference(address.offset, first), &distance))
    return NULL;
  return ir_int64(distance);
}

static bool is_read(Value address) {
  FOR_EACH_OF (user, ir_users(address))
    if (ir_is(user, LLVMLoad))
      return true;
  return false;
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
      if (ir_derives_address(user) && set_add(&seen, user))
        arrput(pointers, user);
      if (ir_derives_address(user) || ir_is(user, LLVMICmp) || ir_is(user, LLVMPtrToInt))
        continue;
      FOR_EACH_OF (operand, ir_operands(user))
        if (operand == pointer)
          arrput(uses, ((Use){user, operand_index, known_distance(&affine, overlay, pointer, user),
                              ir_is(user, LLVMStore) && is_read(pointer)}));
    }
  forest_free(forest);
  return uses;
}

static bool is_access(const Use *use) {
  return ir_address_of(use->user) && use->operand == ir_address_position(use->user);
}

// As far as it is known. A member function says how much of `this` there is.
static Value bytes_reached(const Use *use) {
  if (is_access(use))
    return ir_int64((int64_t)LLVMStoreSizeOfType(LLVMGetModuleDataLayout(ir_module),
                                                 ir_accessed_type(use->user)));
  if (LLVMIsAMemIntrinsic(use->user))
    return ir_resize(LLVMGetOperand(use->user, 2), ir_i64);
  if (!ir_is(use->user, LLVMCall))
    return ir_int64(1);
  LLVMAttributeRef stated = LLVMGetCallSiteEnumAttribute(use->user, use->operand + 1,
                                                         ir_attribute_kind("dereferenceable"));
  return ir_int64(stated ? (int64_t)LLVMGetEnumAttributeValue(stated) : 1);
}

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
  Value bytes = bytes_reached(use), distance = use->distance;
  if (!distance)
    distance = ir_subtract(section_build_distance(pointer, overlay->call), overlay->section.first);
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
  for (ptrdiff_t i = arrlen(calls) - 1; i >= 0; i--) {
    Overlay overlay = overlay_read(calls[i]);
    FOR_EACH_OF (use, find_uses(&overlay))
      resolve_use(&overlay, &use);
    ir_replace(overlay.call, LLVMGetOperand(overlay.call, ORIGIN));
  }
}
