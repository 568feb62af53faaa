// A profiling tool that prints the number of each event.
#include "runtime/include/acc_prof.h"

#include <stdio.h>

static void print(acc_callback_info *general, acc_event_info *event, acc_api_info *api) {
  acc_event_t type = general->event_type;
  printf("%d ", api->device_api == acc_device_api_none ? (int)type : -1);
  if (type == acc_ev_enqueue_upload_start || type == acc_ev_enqueue_download_start)
    printf("%s:%zu ", event->data_event.var_name, event->data_event.bytes);
  if (type == acc_ev_enqueue_launch_start) {
    printf("%s:%zu ", event->launch_event.kernel_name, event->launch_event.num_gangs);
    event->launch_event.tool_info = "kept";
  }
  if (type == acc_ev_enqueue_launch_end)
    printf("%s ", (char *)event->launch_event.tool_info);
}

void acc_register_library(acc_prof_reg reg, acc_prof_reg unreg, acc_prof_lookup_func lookup) {
  (void)lookup;
  for (int type = acc_ev_device_init_start; type <= acc_ev_wait_end; type++)
    reg(type, print, acc_reg);
  reg(acc_ev_alloc, print, acc_reg);
  unreg(acc_ev_alloc, print, acc_reg);
  unreg(acc_ev_wait_start, NULL, acc_toggle);
  unreg(acc_ev_wait_end, print, acc_toggle);
}
