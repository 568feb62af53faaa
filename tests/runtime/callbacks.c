// Callbacks that change the list during their event, the events of a wait clause and of acc_init,
// and questions about a type of device that there is not: OpenACC 3.3, 5.5.1, 5.1.6, 5.1.10 and 3.2.
// RUN: accord-cc %s -o %t && %t | grep -x ok
#include <acc_callback.h>
#include <assert.h>
#include <openacc.h>
#include <stdio.h>
#include <string.h>

static char heard[32];

#define CALLBACK(name, letter, ...)                                                                \
  static void name(acc_callback_info *general, acc_event_info *event, acc_api_info *api) {         \
    acc_event_t type = general->event_type;                                                        \
    heard[strlen(heard)] = letter;                                                                 \
    __VA_ARGS__;                                                                                   \
  }

CALLBACK(removed, 'r')
CALLBACK(added, 'a')
CALLBACK(enabled, 'e')
CALLBACK(changes, 'c', acc_callback_unregister(type, changes, acc_reg),
         acc_callback_unregister(type, removed, acc_reg), acc_callback_register(type, added, acc_reg),
         acc_callback_register(type, enabled, acc_toggle))
CALLBACK(silences, 's', acc_callback_unregister(type, NULL, acc_toggle))
CALLBACK(begins, '(')
CALLBACK(ends, ')')
CALLBACK(says_if_implicit, event->other_event.implicit ? 'i' : 'x')

static void expect(const char *letters) {
  assert(!strcmp(heard, letters));
  memset(heard, 0, sizeof heard);
}

static void compute(void) {
  int x = 0;
#pragma acc serial copy(x)
  x = 1;
}

static void change_lists(void) {
  acc_event_t start = acc_ev_compute_construct_start, end = acc_ev_compute_construct_end;
  acc_callback order[] = {changes, removed, enabled};
  for (int i = 0; i < 3; i++) {
    acc_callback_register(start, order[i], acc_reg);
    acc_callback_register(end, order[2 - i], acc_reg);
  }
  acc_callback_unregister(start, enabled, acc_toggle);
  acc_callback_unregister(end, enabled, acc_toggle);
  compute();
  expect("cea" "ce");
  acc_callback_register(end, silences, acc_reg);
  acc_callback_unregister(start, NULL, acc_toggle);
  compute();
  expect("s");
}

static void wait_in_clause(void) {
  int x = 0;
#pragma acc data copyin(x)
  {
#pragma acc serial present(x) async(1)
    x = 1;
    acc_callback_register(acc_ev_update_start, begins, acc_reg);
    acc_callback_register(acc_ev_update_end, ends, acc_reg);
    acc_callback_register(acc_ev_wait_start, says_if_implicit, acc_reg);
#pragma acc update self(x) wait(1)
#pragma acc update self(x)
    expect("(xi)(i)");
  }
}

int main(void) {
  acc_callback_register(acc_ev_device_init_start, says_if_implicit, acc_reg);
  acc_init(acc_device_default);
  expect("x");
  change_lists();
  wait_in_clause();
  assert(!acc_get_num_devices(acc_device_radeon) && acc_get_device_num((acc_device_t)15) == -1);
  assert(!acc_get_property_string(0, acc_device_radeon, acc_property_name));
  acc_set_device_type(acc_device_nvidia);
  assert(acc_get_device_type() == acc_device_nvidia);
  puts("ok");
}
