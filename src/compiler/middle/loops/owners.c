// Tells apart the memory of different allocatable arrays.
//
// At any time each has memory of its own, so it is enough that they are not the same array. A
// distinct variable is no other, and no member. Two records of one type are the same or lie apart,
// so different members of them are never the same.
#include "middle/loops/owners.h"

#include "middle/memory.h"

typedef struct Owner {
  const Capture *variable; // or else:
  Metadata record;
  int64_t offset; // within it
} Owner;

static Owner variable_owner(const Region *region, Value descriptor) {
  const Capture *capture = region_capture_of(region, descriptor);
  if (!capture || !capture->is_distinct || !type_is_allocatable(capture->variable.type))
    return (Owner){0};
  return (Owner){capture};
}

// The record that an address lies in, at a constant offset: a variable or what a member leads to,
// or an element of an array of records.
static Metadata record_around(const Region *region, Value address, int64_t *offset) {
  Value start = ir_split_offset(address, offset);
  Metadata record = memory_path(region, memory_base(start)).type;
  if (type_class(record) == TYPE_ARRAY)
    record = type_element(record);
  if (type_class(record) != TYPE_RECORD || *offset < 0 || *offset >= type_bytes(record))
    return NULL;
  bool is_element = ir_is(start, LLVMGetElementPtr) && LLVMGetNumOperands(start) == 2 &&
                    LLVMGetOperand(start, 0) == memory_base(start) &&
                    ir_size_of(LLVMGetGEPSourceElementType(start)) == type_bytes(record);
  return start == memory_base(start) || is_element ? type_plain(record) : NULL;
}

static Owner member_owner(const Region *region, Value address) {
  Owner owner = {0};
  Metadata member = NULL;
  owner.record = record_around(region, address, &owner.offset);
  if (owner.record)
    type_path_at(owner.record, owner.offset, &member);
  return member && type_is_allocatable(member) ? owner : (Owner){0};
}

static Owner owner_of(const Region *region, Value base) {
  if (ir_is(base, LLVMLoad))
    return member_owner(region, memory_unguarded(ir_address_of(base)));
  Value descriptor = ir_operand_if(base, LLVMExtractValue, 0);
  return descriptor && LLVMIsAArgument(descriptor) ? variable_owner(region, descriptor)
                                                   : (Owner){0};
}

bool owners_differ(const Region *region, Value first, Value second) {
  if (!region)
    return false;
  Owner own = owner_of(region, first), other = owner_of(region, second);
  if (own.record && other.record)
    return own.record == other.record && own.offset != other.offset;
  return (own.variable || own.record) && (other.variable || other.record) &&
         own.variable != other.variable;
}
