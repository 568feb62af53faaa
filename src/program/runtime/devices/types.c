// Lists the types of device.
#include "runtime/devices/types.h"

#include "runtime/devices/cpu.h"
#include "runtime/devices/nvidia.h"
#include "runtime/devices/sim.h"

const AccordOperations *const accord_types[] = {&accord_nvidia, &accord_multicore, &accord_host,
                                                &accord_sim};
const AccordOperations *const accord_accelerator_type = &accord_nvidia;
const AccordOperations *const accord_local_type = &accord_host;
const AccordOperations *const accord_checking_type = &accord_sim;

// The last that a directive acts on becomes current, so a GPU comes after the CPU. The word
// `nvidia` sets sim's bit too, and means one type: whichever of the two is in use.
acc_device_t accord_types_take(uint32_t *bits) {
  static const struct {
    uint32_t bits;
    acc_device_t type;
  } names[] = {{ACCORD_ON_HOST, acc_device_host},
               {ACCORD_ON_MULTICORE, acc_device_multicore},
               {ACCORD_ON_GPU, acc_device_nvidia},
               {ACCORD_ON_NVIDIA, acc_device_nvidia},
               {ACCORD_ON_SIM, acc_device_sim}};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    if ((*bits & names[i].bits) == names[i].bits) {
      *bits &= ~names[i].bits;
      return names[i].type;
    }
  return acc_device_none;
}
