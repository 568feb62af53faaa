// The accesses that the dependence test compares, and how far each of them reaches.
#include "middle/loops/sites.h"

#include "middle/intrinsics.h"
#include "middle/loops/conditions.h"
#include "middle/loops/ranges.h"

#include <assert.h>

bool site_has_fixed_size(const Affine *affine, const Site *site) {
  return site->access.bytes && affine_is_invariant(affine, site->access.bytes);
}

bool site_is_irregular(const Site *site) {
  return shape_coefficient(&site->shape, NULL);
}

static void set_shape(Affine *affine, Site *site, Polynomial offset) {
  site->shape = affine_shape(affine, offset);
  // A loop's condition runs once more than its body.
  FOR_EACH (stride, site->shape.strides)
    if (stride.loop && stride.loop->header == ir_block_of(site->access.instruction))
      site->shape.strides[stride_index].loop = NULL;
}

Site site_describe(Affine *affine, Access access) {
  Site site = {access, affine_address(affine, access.address, access.instruction)};
  set_shape(affine, &site, site.address.offset);
  return site;
}

void site_unwrap(Affine *affine, Site *site) {
  if (!site->is_unwrapped && site_is_irregular(site))
    set_shape(affine, site, range_unwrap(affine, site->access.instruction, site->address.offset));
  site->is_unwrapped = true;
}

Value site_build_address(const Site *site, Value offset) {
  Value base = ir_resize(site->address.base, ir_i64);
  if (LLVMIsAInstruction(base))
    ir_tag(base, TAG_SAFE, NULL);
  return ir_add(base, offset);
}

bool site_build_range(Affine *affine, Site *site) {
  if (site->range[0])
    return true;
  if (!affine_is_invariant(affine, site->address.base) || !site_has_fixed_size(affine, site))
    return false;
  Range range = range_build(affine, site->access.instruction, site->address.offset);
  if (!range.least)
    return false;
  site->range[0] = site_build_address(site, range.least);
  site->range[1] =
      site_build_address(site, ir_add(range.greatest, ir_resize(site->access.bytes, ir_i64)));
  return true;
}

static bool starts_from_mapped_capture(const Region *region, const Site *site) {
  if (!LLVMIsAArgument(site->address.base))
    return false;
  const Capture *capture = region_capture_of(region, site->address.base);
  return capture && (capture->kind == CAPTURE_POINTER || capture->kind == CAPTURE_OBJECT);
}

// Whatever its subscripts, an access stays within the mapping of the pointer that it starts from.
// Only the host can ask for that.
bool site_build_mapping(const Affine *affine, Site *site) {
  const Region *region = affine->forest->region;
  assert(region_is(region, DIRECTIVE_KERNELS));
  if (!starts_from_mapped_capture(region, site))
    return false;
  if (site->mapping[0])
    return true;
  ir_at_entry(region->function);
  condition_build_mapping(region->handle.parameter, site_build_address(site, ir_int64(0)),
                          site->mapping);
  ir_at_end(affine->scope->preheader);
  return true;
}
