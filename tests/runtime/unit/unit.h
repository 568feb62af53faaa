// What the runtime's unit tests share. They run on sim, whose memory the host can read.
#ifndef ACCORD_TESTS_RUNTIME_UNIT_H
#define ACCORD_TESTS_RUNTIME_UNIT_H

#include "../Inputs/harness.h"
#include "runtime/choice.h"
#include "runtime/data/section.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)
#define ON_SIM(name) cmocka_unit_test_setup_teardown(name, use_sim, expect_no_mappings)
// The device's copy of an object.
#define ON_DEVICE(object) (*(__typeof__(object) *)acc_deviceptr(&(object)))

static inline int use_sim(__attribute__((unused)) void **state) {
  acc_set_device_num(0, acc_device_sim);
  return 0;
}

static inline int expect_no_mappings(__attribute__((unused)) void **state) {
  size_t count = accord_device_current()->present.count;
  acc_shutdown(acc_device_sim);
  return count != 0;
}

#endif
