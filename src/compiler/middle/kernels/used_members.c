// Lists the members of an object that a region uses, since each may be mapped by itself.
#include "middle/kernels/used_members.h"

#include "middle/memory.h"

#include <stdlib.h>
#include <sys/param.h>

// Bit fields and the members of a union share bytes, and so make one range.
typedef struct MemberRange {
  int64_t first, end;
  bool is_used;
} MemberRange;

static void add_ranges(Metadata type, int64_t offset, MemberRange **ranges) {
  FOR_EACH_OF (member, type_members(type)) {
    int64_t first = offset + member.offset, bytes = type_bytes(member.type);
    if (type_class(member.type) == TYPE_RECORD)
      add_ranges(member.type, first, ranges);
    else if (bytes > 0)
      arrput(*ranges, ((MemberRange){first, first + bytes}));
  }
}

static int compare_ranges(const void *first, const void *second) {
  const MemberRange *a = first, *b = second;
  return (a->first > b->first) - (a->first < b->first);
}

static MemberRange *ranges_of(Metadata type) {
  MemberRange *all = NULL, *merged = NULL;
  add_ranges(type, 0, &all);
  if (all)
    qsort(all, arrlen(all), sizeof *all, compare_ranges);
  int64_t bytes = type_bytes(type);
  FOR_EACH (range, all) {
    range.end = MIN(range.end, bytes);
    if (!merged || range.first >= arrlast(merged).end)
      arrput(merged, range);
    else if (range.end > arrlast(merged).end)
      arrlast(merged).end = range.end;
  }
  return merged;
}

static Metadata record_of(const Capture *capture) {
  Metadata type = capture->variable.type;
  if (capture->kind == CAPTURE_DESCRIPTOR && descriptor_rank(capture->type) > 0)
    return NULL;
  bool is_indirect = capture->kind == CAPTURE_DESCRIPTOR ||
                     (capture->kind == CAPTURE_POINTER && !capture->is_value);
  if (is_indirect && type_class(type) != TYPE_RECORD)
    type = type_element(type);
  return type_class(type) == TYPE_RECORD ? type : NULL;
}

// As `p[i].x` does, and `p->x[i]` does not.
static bool steps_over_objects(Value pointer) {
  if (unit_is_fortran())
    return false;
  FOR_EACH_OF (user, ir_users(pointer))
    if (ir_is(user, LLVMGetElementPtr) && !LLVMIsAConstant(LLVMGetOperand(user, 1)) &&
        LLVMGetTypeKind(LLVMGetGEPSourceElementType(user)) == LLVMStructTypeKind)
      return true;
  return false;
}

// A subscript stays within its member. Any use but a plain access may reach all of them.
static void mark(MemberRange *ranges, Value user, Value pointer) {
  Value address = ir_address_of(user);
  bool is_indexed = false;
  int64_t first = 0, end = INT64_MAX;
  if (address && ir_base_of(address) == pointer && !memory_user_leaks(user, pointer)) {
    first = memory_member_offset(address, &is_indexed);
    end = first + ir_accessed_bytes(user);
  }
  for (ptrdiff_t i = 0; !ir_is(user, LLVMICmp) && i < arrlen(ranges); i++)
    ranges[i].is_used |= ranges[i].first < end && first < ranges[i].end;
}

Value *used_members(const Capture *capture, Value pointer) {
  Metadata record = record_of(capture);
  if (!record || steps_over_objects(pointer))
    return NULL;
  MemberRange *ranges = ranges_of(record);
  FOR_EACH_OF (user, memory_users(pointer))
    mark(ranges, user, pointer);
  Value *used = NULL;
  FOR_EACH (range, ranges)
    if (range.is_used)
      arrput(used, ir_struct(ir_int64(range.first), ir_int64(range.end)));
  return used;
}
