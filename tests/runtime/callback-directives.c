// A callback may run a directive on the data that it is told of, before any construct holds that.
// RUN: accord-cc -O2 %s -o %t && %t | grep -x ok
#include <acc_callback.h>
#include <openacc.h>
#include <stdio.h>

static void look_at(acc_callback_info *callback, acc_event_info *event, acc_api_info *api) {
  const char *start = event->data_event.host_ptr;
#pragma acc data present(start[0 : 1])
  {}
}

int main(void) {
  static double values[32];
  acc_callback_register(acc_ev_create, look_at, acc_reg);
#pragma acc data create(values)
  puts(acc_is_present(values, sizeof values) ? "ok" : "the mapping is gone");
}
