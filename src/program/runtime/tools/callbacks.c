// The standard's interface for profiling and error callbacks: OpenACC 3.3, chapter 5.
#include "runtime/tools/callbacks.h"

#include "runtime/constructs/construct.h"
#include "runtime/explanations/fail.h"
#include "runtime/tools/common.h"

#include <assert.h>
#include <dlfcn.h>
#include <string.h>

enum { OPENACC_VERSION = 202211 };

#define VALID_BYTES(Type, last) ((int)(offsetof(Type, last) + sizeof(((Type *)0)->last)))

typedef struct Callback {
  acc_callback function;
  int64_t serial; // rises along a list
  int registrations;
  bool is_off;
} Callback;

typedef struct Callbacks {
  bool is_off;
  int count;
  Callback *all;
} Callbacks;

// The tools' lock guards these. Those of acc_ev_none hold only the switch for all events.
static Callbacks callbacks[acc_ev_last];
static _Atomic int64_t last_serial;
static _Atomic bool has_shut_down;
static _Thread_local bool is_thread_off;
static _Thread_local const AccordConstruct *started;   // by its wait clause, and not yet entered
static _Thread_local void *tool_info[acc_ev_wait_end]; // from each start event to its end event

static bool is_end(acc_event_t type) {
  if (type <= acc_ev_device_shutdown_end)
    return type == acc_ev_device_init_end || type == acc_ev_device_shutdown_end;
  return type >= acc_ev_enter_data_end && type <= acc_ev_wait_end && type % 2;
}

static acc_construct_t construct_of(const AccordSite *site) {
  static const acc_construct_t constructs[] = {[ACCORD_SITE_PARALLEL] = acc_construct_parallel,
                                               [ACCORD_SITE_SERIAL] = acc_construct_serial,
                                               [ACCORD_SITE_KERNELS] = acc_construct_kernels,
                                               [ACCORD_SITE_DATA] = acc_construct_data,
                                               [ACCORD_SITE_ENTER_DATA] = acc_construct_enter_data,
                                               [ACCORD_SITE_EXIT_DATA] = acc_construct_exit_data,
                                               [ACCORD_SITE_HOST_DATA] = acc_construct_host_data,
                                               [ACCORD_SITE_UPDATE] = acc_construct_update,
                                               [ACCORD_SITE_WAIT] = acc_construct_wait,
                                               [ACCORD_SITE_DECLARE] = acc_construct_declare,
                                               [ACCORD_SITE_DECLARE_GLOBAL] = acc_construct_declare,
                                               [ACCORD_SITE_INIT] = acc_construct_init,
                                               [ACCORD_SITE_SHUTDOWN] = acc_construct_shutdown,
                                               [ACCORD_SITE_SET] = acc_construct_set};
  if (!site || !site->file)
    return acc_construct_runtime_api;
  return constructs[site->kind];
}

static acc_callback_info general_information(acc_event_t type, const AccordEvent *event) {
  acc_callback_info information = {.event_type = type,
                                   .valid_bytes = VALID_BYTES(acc_callback_info, func_end_line_no),
                                   .version = OPENACC_VERSION,
                                   .device_type = acc_device_none,
                                   .thread_id = accord_thread_number() - 1,
                                   .async = accord_event_queue(event),
                                   .async_queue = accord_event_queue(event)};
  if (event->device) {
    information.device_type = event->device->operations->type;
    information.device_number = event->device->number;
  }
  const AccordSite *site = event->cause.site;
  if (site) {
    information.src_file = site->file;
    information.func_name = site->function;
    information.line_no = (int)site->line;
    information.end_line_no = (int)site->end_line;
  }
  return information;
}

static void describe_data(acc_data_event_info *data, const AccordEvent *event) {
  const AccordTransfer *transfer = event->transfer;
  data->valid_bytes = VALID_BYTES(acc_data_event_info, device_ptr);
  data->var_name = event->cause.operand ? event->cause.operand->name : NULL;
  data->bytes = accord_event_bytes(event);
  if (!transfer) {
    data->host_ptr = event->host;
    data->device_ptr = event->address;
  } else if (transfer->direction == ACCORD_UPLOAD) {
    data->host_ptr = transfer->from;
    data->device_ptr = transfer->to;
  } else {
    data->host_ptr = transfer->to;
    data->device_ptr = transfer->from;
  }
}

static void describe_launch(acc_launch_event_info *information, const AccordLaunch *launch,
                            size_t gangs[4]) {
  gangs[0] = 1;
  for (size_t i = 1; i <= 3; i++)
    if ((gangs[i] = launch->geometry.gangs[i - 1]) > 1)
      gangs[0] = i;
  information->valid_bytes = VALID_BYTES(acc_launch_event_info, num_gangs_per_dim);
  information->kernel_name = launch->kernel->name;
  information->num_gangs = accord_geometry_gang_count(&launch->geometry);
  information->num_workers = launch->geometry.workers;
  information->vector_length = launch->geometry.lanes;
  information->num_gangs_per_dim = gangs;
}

static bool is_implicit(acc_event_t type, const AccordEvent *event) {
  if (type >= acc_ev_enter_data_start && type <= acc_ev_exit_data_end)
    return accord_site_computes(event->cause.site);
  if (type == acc_ev_wait_start || type == acc_ev_wait_end)
    return !accord_construct_waiting() &&
           (!event->cause.site || event->cause.site->kind != ACCORD_SITE_WAIT);
  return type == acc_ev_error || accord_cause_is_implicit(&event->cause) ||
         (type < acc_ev_runtime_shutdown && !event->cause.site);
}

static acc_event_info specific_information(acc_event_t type, const AccordEvent *event,
                                           size_t gangs[4]) {
  acc_event_info information = {.other_event = {type, VALID_BYTES(acc_other_event_info, tool_info),
                                                construct_of(event->cause.site),
                                                is_implicit(type, event),
                                                is_end(type) ? tool_info[type - 1] : NULL}};
  if (event->transfer || event->address) {
    describe_data(&information.data_event, event);
  } else if (event->launch) {
    describe_launch(&information.launch_event, event->launch, gangs);
  } else if (event->message) {
    information.error_event.valid_bytes = VALID_BYTES(acc_error_event_info, runtime_info);
    information.error_event.error_code = event->code;
    information.error_event.error_message = event->message;
    information.error_event.runtime_info = 0;
  }
  return information;
}

static acc_api_info api_information(const AccordEvent *event) {
  const AccordDevice *device = event->device;
  acc_api_info information = {.valid_bytes = VALID_BYTES(acc_api_info, async_handle),
                              .device_type = acc_device_none};
  if (!device)
    return information;
  const AccordOperations *operations = device->operations;
  information.device_type = operations->type;
  if (operations->cuda)
    information.device_api = acc_device_api_cuda;
  if (operations->cuda && device->is_started) {
    information.device_handle = operations->cuda->handle(device);
    information.context_handle = operations->cuda->context(device);
    if (event->queue)
      information.async_handle = operations->stream(event->queue);
  }
  return information;
}

// Those of an end event run in the reverse order of their registration.
static int64_t turn_of(const Callback *callback, acc_event_t type) {
  return is_end(type) ? -callback->serial : callback->serial;
}

// The callback that is due after this turn, which it replaces; null for none. The
// list is read anew each time, since a callback or another thread may have changed it.
static acc_callback next_callback(acc_event_t type, int64_t *turn) {
  const Callbacks *list = &callbacks[type];
  acc_callback found = NULL;
  accord_tools_lock();
  bool is_off = !type || list->is_off || callbacks[acc_ev_none].is_off || is_thread_off;
  for (int i = 0; i < list->count && !is_off && !found; i++) {
    const Callback *callback = &list->all[is_end(type) ? list->count - 1 - i : i];
    if (turn_of(callback, type) > *turn && !callback->is_off) {
      found = callback->function;
      *turn = turn_of(callback, type);
    }
  }
  accord_tools_unlock();
  return found;
}

// The callbacks run without the tools' lock, so that they may call the runtime.
static void dispatch(acc_event_t type, const AccordEvent *event) {
  assert(type < acc_ev_last);
  int64_t turn = INT64_MIN;
  acc_callback function = has_shut_down ? NULL : next_callback(type, &turn);
  if (type < acc_ev_wait_end)
    tool_info[type] = NULL;
  if (!function)
    return;
  size_t gangs[4];
  acc_callback_info general = general_information(type, event);
  acc_event_info specific = specific_information(type, event, gangs);
  acc_api_info api = api_information(event);
  for (; function; function = next_callback(type, &turn))
    function(&general, &specific, &api);
  if (type < acc_ev_wait_end)
    tool_info[type] = specific.other_event.tool_info;
}

static acc_event_t start_of_entry(const AccordSite *site) {
  if (site->kind == ACCORD_SITE_EXIT_DATA)
    return acc_ev_exit_data_start;
  return site->kind == ACCORD_SITE_UPDATE ? acc_ev_update_start : acc_ev_enter_data_start;
}

static void hear_directive(const AccordEvent *event) {
  const AccordSite *site = event->cause.site;
  if (site->kind == ACCORD_SITE_WAIT || site->kind == ACCORD_SITE_HOST_DATA)
    return;
  if (event->kind == ACCORD_EVENT_ENTER_BEGIN && accord_site_computes(site))
    dispatch(acc_ev_compute_construct_start, event);
  if (event->kind <= ACCORD_EVENT_ENTER_END)
    dispatch(start_of_entry(site) + (event->kind == ACCORD_EVENT_ENTER_END), event);
  else
    dispatch(acc_ev_exit_data_start + (event->kind == ACCORD_EVENT_EXIT_END), event);
  if (event->kind == ACCORD_EVENT_EXIT_END && accord_site_computes(site))
    dispatch(acc_ev_compute_construct_end, event);
}

// The runtime carries out a wait clause before it enters the directive, and tools expect it within.
static void start_before_wait(void) {
  const AccordConstruct *construct = accord_construct_waiting();
  if (!construct || construct == started)
    return;
  const AccordRequest *request = &construct->request;
  started = construct;
  hear_directive(&(AccordEvent){ACCORD_EVENT_ENTER_BEGIN, request->cause, .device = request->device,
                                .queue = request->queue});
}

static void hear(const AccordEvent *event) {
  static const acc_event_t types[ACCORD_EVENT_FINISH + 1] = {
      [ACCORD_EVENT_START_BEGIN] = acc_ev_device_init_start,
      [ACCORD_EVENT_START_END] = acc_ev_device_init_end,
      [ACCORD_EVENT_STOP_BEGIN] = acc_ev_device_shutdown_start,
      [ACCORD_EVENT_STOP_END] = acc_ev_device_shutdown_end,
      [ACCORD_EVENT_ALLOCATE] = acc_ev_alloc,
      [ACCORD_EVENT_FREE] = acc_ev_free,
      [ACCORD_EVENT_MAP] = acc_ev_create,
      [ACCORD_EVENT_UNMAP] = acc_ev_delete,
      [ACCORD_EVENT_UPLOAD_BEGIN] = acc_ev_enqueue_upload_start,
      [ACCORD_EVENT_UPLOAD_END] = acc_ev_enqueue_upload_end,
      [ACCORD_EVENT_DOWNLOAD_BEGIN] = acc_ev_enqueue_download_start,
      [ACCORD_EVENT_DOWNLOAD_END] = acc_ev_enqueue_download_end,
      [ACCORD_EVENT_LAUNCH_BEGIN] = acc_ev_enqueue_launch_start,
      [ACCORD_EVENT_LAUNCH_END] = acc_ev_enqueue_launch_end,
      [ACCORD_EVENT_WAIT_BEGIN] = acc_ev_wait_start,
      [ACCORD_EVENT_WAIT_END] = acc_ev_wait_end,
      [ACCORD_EVENT_ERROR] = acc_ev_error,
      [ACCORD_EVENT_FINISH] = acc_ev_runtime_shutdown};
  if (event->kind == ACCORD_EVENT_WAIT_BEGIN)
    start_before_wait();
  if (event->kind == ACCORD_EVENT_ENTER_BEGIN && event->construct == started)
    started = NULL;
  else if (event->kind >= ACCORD_EVENT_ENTER_BEGIN && event->kind <= ACCORD_EVENT_EXIT_END)
    hear_directive(event);
  else
    dispatch(types[event->kind], event);
  if (event->kind == ACCORD_EVENT_FINISH)
    has_shut_down = true;
}

static void add_callback(Callbacks *list, acc_callback function) {
  static AccordListener listener = {.hear = hear};
  if (!last_serial)
    accord_events_listen(&listener);
  list->all = accord_host_resize(list->all, (list->count + 1) * sizeof *list->all);
  list->all[list->count++] = (Callback){function, ++last_serial, 1, false};
}

bool accord_callbacks_exist(void) {
  return last_serial;
}

static void change_callback(Callbacks *list, acc_callback function, acc_register_t how,
                            bool is_on) {
  int index = 0;
  while (index < list->count && list->all[index].function != function)
    index++;
  if (index == list->count) {
    if (how == acc_reg && is_on)
      add_callback(list, function);
    return;
  }
  Callback *callback = &list->all[index];
  assert(callback->registrations > 0);
  if (how != acc_reg)
    callback->is_off = !is_on;
  else if (is_on)
    callback->registrations++;
  else if (--callback->registrations == 0)
    memmove(callback, callback + 1, (--list->count - index) * sizeof *callback);
}

static void change(acc_event_t type, acc_callback function, acc_register_t how, bool is_on) {
  if ((unsigned)type >= acc_ev_last)
    return;
  accord_tools_lock();
  if (how == acc_toggle_per_thread)
    is_thread_off = !is_on;
  else if (function)
    change_callback(&callbacks[type], function, how, is_on);
  else if (how == acc_toggle)
    callbacks[type].is_off = !is_on;
  accord_tools_unlock();
}

void acc_callback_register(acc_event_t event_type, acc_callback cb, acc_register_t info) {
  change(event_type, cb, info, true);
}

void acc_callback_unregister(acc_event_t event_type, acc_callback cb, acc_register_t info) {
  change(event_type, cb, info, false);
}

void acc_prof_register(acc_event_t event_type, acc_callback cb, acc_register_t info) {
  change(event_type, cb, info, true);
}

void acc_prof_unregister(acc_event_t event_type, acc_callback cb, acc_register_t info) {
  change(event_type, cb, info, false);
}

// The standard defines no routines to look up.
acc_query_fn acc_prof_lookup(const char *acc_query_fn_name) {
  (void)acc_query_fn_name;
  return NULL;
}

#pragma weak acc_register_library

typedef __typeof__(acc_register_library) Registration;

static void load_tool(const char *path) {
  void *library = dlopen(path, RTLD_NOW);
  Registration *registration = library ? dlsym(library, "acc_register_library") : NULL;
  if (!registration)
    accord_fail(NULL, acc_error_system, "ACC_PROFLIB: %s", dlerror());
  registration(acc_callback_register, acc_callback_unregister, acc_prof_lookup);
}

void accord_callbacks_start(const char *libraries) {
  // A tool may be linked into the program, or preloaded.
  Registration *linked = acc_register_library;
  if (linked || (linked = dlsym(RTLD_DEFAULT, "acc_register_library")))
    linked(acc_callback_register, acc_callback_unregister, acc_prof_lookup);
  while (libraries && *(libraries += strspn(libraries, ";"))) {
    AccordText path = {0};
    accord_text_add(&path, "%.*s", (int)strcspn(libraries, ";"), libraries);
    load_tool(accord_text_string(&path));
    libraries += strcspn(libraries, ";");
    accord_text_free(&path);
  }
}
