// Infers how much of a bare pointer's target a construct uses, from the loops that index it.
//
// An extent holds all that the construct may touch through the pointer. That is so because the
// pointer is not handed on or mixed with another, so that every access through it is seen, and
// because one access that cannot be bounded leaves the pointer with no extent at all. The bounds
// are those of ranges.c, built again on the host from the construct's scalars. If their doubt holds
// there, the extent is empty, which the runtime takes for none. The one access that is overlooked
// is a stray, which runs only if a subscript leaves a private section.
//
// Where a guard cannot be followed an extent may hold more, so the part that is sure to be touched
// goes with it. The runtime takes the rest for a margin, which need not exist and may belong to
// something else.
#include "middle/loops/extents.h"

#include "middle/intrinsics.h"
#include "middle/loops/conditions.h"
#include "middle/loops/on_host.h"
#include "middle/loops/ranges.h"

#include <assert.h>

// A reduction of a section combines into all of it.
static Value bytes_of(const Access *access) {
  Value call = access->instruction;
  if (intrinsic_of(call) != INTRINSIC_FOLD_MEMORY)
    return access->bytes;
  Value steps = ir_subtract(LLVMGetOperand(call, ARRAY_COUNT), ir_int64(1));
  return ir_add(ir_multiply(steps, LLVMGetOperand(call, ARRAY_STRIDE)),
                ir_int64(ir_size_of(LLVMTypeOf(LLVMGetOperand(call, ARRAY_SAMPLE)))));
}

// Offsets from the pointer. It is empty unless `first` is below `end`.
typedef struct Stretch {
  Value first, end;
} Stretch;

// Built on the host, from the accesses so far.
typedef struct Inference {
  const Forest *forest;
  Capture *capture;
  ValueMap *built;
  Stretch possible, sure;
  Value doubt; // under which they are wrong
} Inference;

static void widen_if(Stretch *stretch, Value condition, Stretch other) {
  *stretch = (Stretch){ir_select(condition, ir_min(stretch->first, other.first), stretch->first),
                       ir_select(condition, ir_max(stretch->end, other.end), stretch->end)};
}

static void add_stretch(Inference *inference, Stretch stretch, Value is_sure) {
  ir_before(inference->forest->region->construct->enter);
  Value runs = ir_compare(LLVMIntSLT, stretch.first, stretch.end);
  widen_if(&inference->possible, runs, stretch);
  widen_if(&inference->sure, ir_and(runs, is_sure), stretch);
}

static bool add_extent(Inference *inference, const Access *access) {
  Affine affine = {inference->forest, .doubt = ir_bool(false)};
  Address address = affine_address(&affine, memory_unguarded(access->address), access->instruction);
  ir_before(access->instruction);
  Value bytes = bytes_of(access);
  if (address.base != inference->capture->value.parameter || !bytes ||
      !affine_is_invariant(&affine, bytes))
    return false;
  Range range = range_build(&affine, access->instruction, address.offset);
  if (!range.least)
    return false;
  bytes = ir_resize(bytes, ir_i64);
  Value end = ir_select(condition_positive(bytes), ir_add(range.greatest, bytes), range.least);
  Value parts[] = {range.least, end, range.is_reached, affine.doubt};
  for (size_t i = 0; i < COUNT_OF(parts); i++)
    if (!(parts[i] = on_host_build(inference->forest->region, parts[i], &inference->built)))
      return false;
  add_stretch(inference, (Stretch){parts[0], parts[1]}, parts[2]);
  inference->doubt = ir_or(inference->doubt, parts[3]);
  return true;
}

// As `s->cells[index[i]]` does. An array of at most one element may stand for a longer one.
static bool stays_in_first_record(const Capture *capture, Value address) {
  for (; address != capture->value.parameter; address = LLVMGetOperand(address, 0)) {
    if (!ir_is(address, LLVMGetElementPtr))
      return false;
    Type indexed = LLVMGetGEPSourceElementType(address);
    bool is_array = LLVMGetTypeKind(indexed) == LLVMArrayTypeKind;
    if (!LLVMIsNull(LLVMGetOperand(address, 1)) || (is_array && LLVMGetArrayLength2(indexed) <= 1))
      return false;
  }
  return true;
}

static bool add_record(Inference *inference, const Access *access) {
  const Capture *capture = inference->capture;
  if (capture->is_value)
    return false;
  Metadata record = type_element(capture->variable.type);
  if (type_class(record) != TYPE_RECORD || type_bytes(record) <= 0 ||
      !LLVMIsAConstantInt(access->bytes) || !stays_in_first_record(capture, access->address))
    return false;
  add_stretch(inference, (Stretch){ir_int64(0), ir_int64(type_bytes(record))}, ir_bool(false));
  return true;
}

// Whether every access through the pointer is known as such.
static bool is_followed(Value pointer, Access *accesses) {
  Set *users = NULL;
  FOR_EACH_OF (user, memory_users(pointer)) {
    if (memory_user_leaks(user, pointer) ||
        (ir_is(user, LLVMPtrToInt) && memory_user_writes(user, pointer)))
      return false;
    set_add(&users, user);
  }
  FOR_EACH (access, accesses) {
    if (!set_has(users, access.instruction) || !access.address)
      continue;
    Value base = memory_base(access.address);
    if (ir_is_choice(base))
      return false;
  }
  return true;
}

static void add_operands(Capture *capture, Stretch stretch, Value doubt) {
  Value is_empty = ir_or(doubt, ir_compare(LLVMIntSGE, stretch.first, stretch.end));
  arrput(capture->extents, ir_select(is_empty, ir_int64(0), stretch.first));
  arrput(capture->extents, ir_select(is_empty, ir_int64(0), stretch.end));
}

static void infer(const Forest *forest, Capture *capture, Access *accesses) {
  Stretch nothing = {ir_int64(INT64_MAX), ir_int64(INT64_MIN)};
  Inference inference = {forest, capture, NULL, nothing, nothing, ir_bool(false)};
  bool is_indexed = false;
  FOR_EACH (access, accesses) {
    if (!access.address || memory_base(access.address) != capture->value.parameter)
      continue;
    if (add_extent(&inference, &access) || add_record(&inference, &access))
      is_indexed = true;
    else if (!ir_has_tag(access.instruction, TAG_STRAY))
      return;
  }
  if (!is_indexed)
    return;
  ir_before(forest->region->construct->enter);
  add_operands(capture, inference.possible, inference.doubt);
  add_operands(capture, inference.sure, inference.doubt);
}

void extents_infer(const Forest *forest) {
  const Region *region = forest->region;
  assert(region->stage == REGION_SCHEDULED && forest_is_current(forest));
  Access *accesses = memory_accesses(ir_blocks(forest->function));
  for (Capture *capture = region->captures; capture < region->captures + arrlen(region->captures);
       capture++)
    if (capture->kind == CAPTURE_POINTER && capture->value.parameter && !capture->has_section &&
        !region->default_present && is_followed(capture->value.parameter, accesses))
      infer(forest, capture, accesses);
}
