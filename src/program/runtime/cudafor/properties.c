// CUDA Fortran's choice of a device, and what it may ask about one.
#include "abi/machine.h"
#include "runtime/choice.h"
#include "runtime/cudafor/calls.h"

#include <string.h>

typedef struct Property {
  int attribute;    // the driver's number for it
  int32_t imitated; // on a device that CUDA does not drive
} Property;

// The fields of cudaDeviceProp in their order, after the name and the size of the memory.
// clang-format off
static const Property wide_properties[] = {
    {8, ACCORD_CUDA_SHARED_BYTES}, {9, 65536}, {11, INT32_MAX}, {14, 512}, // to textureAlignment
    {81, ACCORD_CUDA_SHARED_BYTES}};
static const Property narrow_properties[] = {
    {1, ACCORD_MOST_LANES}, {2, ACCORD_MOST_LANES},      // the limits of a block
    {3, ACCORD_MOST_LANES}, {4, ACCORD_MOST_LAYERS},
    {5, ACCORD_MOST_GANGS_IN_X},                         // and of a grid
    {6, ACCORD_MOST_GANGS_IN_Y_OR_Z}, {7, ACCORD_MOST_GANGS_IN_Y_OR_Z},
    {10, ACCORD_WARP}, {12, 65536},                      // warpSize to deviceOverlap
    {13, 1000000}, {15, 0},
    {16, 1}, {17, 0}, {18, 0}, {19, 0}, {20, 0},         // multiProcessorCount to computeMode
    {31, 0}, {32, 0}, {33, 0}, {34, 0},                  // concurrentKernels to pciDeviceID
    {36, 1000000}, {37, 64}, {38, 1 << 20},              // memoryClockRate to the threads
    {39, ACCORD_MOST_LANES},
    {40, 0}, {41, 1}, {50, 0}, {75, 7}, {76, 0},         // asyncEngineCount to minor
    {82, 65536}, {83, 0}, {87, 2}, {95, 0}, {106, 1}};   // regsPerMultiprocessor to the end
// clang-format on

enum {
  WIDE_COUNT = sizeof wide_properties / sizeof(Property),
  NARROW_COUNT = sizeof narrow_properties / sizeof(Property),
  IMITATED_VERSION = 12000,
};

typedef struct Properties {
  char name[256];
  int64_t memory, wide[WIDE_COUNT];
  int32_t narrow[NARROW_COUNT];
} Properties;

static const AccordOperations *current_type(void) {
  return accord_device_current()->operations;
}

static bool exists(int32_t number) {
  return number >= 0 && number < accord_device_count(current_type());
}

static int32_t read_property(Property property, int number) {
  const AccordCudaAccess *cuda = current_type()->cuda;
  return cuda ? cuda->attribute(number, property.attribute) : property.imitated;
}

ACCORD_EXPORT int32_t accord_cuda_properties_(Properties *properties, int32_t number) {
  if (!exists(number))
    return accord_cuda_error(ACCORD_CUF_INVALID_DEVICE);
  AccordProperties own = {0};
  current_type()->describe(number, &own);
  memset(properties->name, ' ', sizeof properties->name);
  memcpy(properties->name, own.name, strnlen(own.name, sizeof own.name));
  properties->memory = (int64_t)own.memory;
  for (int i = 0; i < WIDE_COUNT; i++)
    properties->wide[i] = read_property(wide_properties[i], number);
  for (int i = 0; i < NARROW_COUNT; i++)
    properties->narrow[i] = read_property(narrow_properties[i], number);
  return ACCORD_CUF_OK;
}

ACCORD_EXPORT int32_t accord_cuda_attribute_(int32_t *value, int32_t attribute, int32_t number) {
  if (!exists(number))
    return accord_cuda_error(ACCORD_CUF_INVALID_DEVICE);
  for (int i = 0; i < WIDE_COUNT + NARROW_COUNT; i++) {
    Property property = i < WIDE_COUNT ? wide_properties[i] : narrow_properties[i - WIDE_COUNT];
    if (property.attribute == attribute) {
      *value = read_property(property, number);
      return ACCORD_CUF_OK;
    }
  }
  return accord_cuda_error(ACCORD_CUF_INVALID_VALUE);
}

ACCORD_EXPORT int32_t accord_cuda_version_(int32_t *version) {
  *version = IMITATED_VERSION;
  const AccordCudaAccess *cuda = current_type()->cuda;
  if (cuda)
    cuda->version(version);
  return ACCORD_CUF_OK;
}

ACCORD_EXPORT int32_t accord_cuda_device_count_(int32_t *count) {
  *count = accord_device_count(current_type());
  return ACCORD_CUF_OK;
}

ACCORD_EXPORT int32_t accord_cuda_get_device_(int32_t *number) {
  *number = accord_device_current()->number;
  return ACCORD_CUF_OK;
}

ACCORD_EXPORT int32_t accord_cuda_set_device_(int32_t number) {
  if (!exists(number))
    return accord_cuda_error(ACCORD_CUF_INVALID_DEVICE);
  acc_set_device_num(number, current_type()->type);
  return ACCORD_CUF_OK;
}

ACCORD_EXPORT int32_t accord_cuda_memory_info_(int64_t *free_bytes, int64_t *total_bytes) {
  const AccordDevice *device = accord_device_current();
  acc_device_t type = device->operations->type;
  *free_bytes = (int64_t)acc_get_property(device->number, type, acc_property_free_memory);
  *total_bytes = (int64_t)acc_get_property(device->number, type, acc_property_memory);
  return ACCORD_CUF_OK;
}
