// What the runtime tells its listeners: the checker, the profiler, the trace and acc_prof tools.
//
// A listener runs on the thread that caused the event, perhaps holding that device's lock, which
// is recursive. So it may read the present table, but must guard its own state against other
// threads, and must not take the device's lock while it holds one of its own.
#ifndef ACCORD_RUNTIME_EVENTS_H
#define ACCORD_RUNTIME_EVENTS_H

#include "runtime/explanations/cause.h"

// Each _END follows its _BEGIN on the same thread. The fields that are set are given on the right,
// beside `cause`, `device` and `queue`, which are set wherever they apply.
typedef enum AccordEventKind {
  ACCORD_EVENT_START_BEGIN, // a device starts
  ACCORD_EVENT_START_END,
  ACCORD_EVENT_STOP_BEGIN,
  ACCORD_EVENT_STOP_END,
  // Directives, and the routines that do the same, have these around accord_enter: construct.
  ACCORD_EVENT_ENTER_BEGIN,
  ACCORD_EVENT_ENTER_END,
  // Constructs with a body also have these around accord_close: construct.
  ACCORD_EVENT_EXIT_BEGIN,
  ACCORD_EVENT_EXIT_END,
  ACCORD_EVENT_ALLOCATE, // any device memory, scratch and acc_malloc included: address, bytes
  ACCORD_EVENT_FREE,     // queued work may still use it: address, bytes
  ACCORD_EVENT_MAP,      // mapping, host, address, bytes
  ACCORD_EVENT_UNMAP,    // the same, while the mapping is still in the table
  ACCORD_EVENT_MOVE,     // a mapping's device copy has a new address: mapping, host, address, bytes
  // The pointer or descriptor at `host` changes on the device: mapping, host, address, bytes.
  ACCORD_EVENT_ATTACH,
  ACCORD_EVENT_DETACH,
  // These six are around the queueing, not the work: transfer.
  ACCORD_EVENT_UPLOAD_BEGIN,
  ACCORD_EVENT_UPLOAD_END,
  ACCORD_EVENT_DOWNLOAD_BEGIN,
  ACCORD_EVENT_DOWNLOAD_END,
  ACCORD_EVENT_COPY_BEGIN, // within the device
  ACCORD_EVENT_COPY_END,
  ACCORD_EVENT_LAUNCH_BEGIN, // construct, launch
  ACCORD_EVENT_LAUNCH_END,
  ACCORD_EVENT_WAIT_BEGIN, // the host waits for `queue`, or a test has found it idle
  ACCORD_EVENT_WAIT_END,
  ACCORD_EVENT_JOIN, // later work on `queue` follows the work so far on `other`
  // Only sim sends these three, when queued work really runs.
  ACCORD_EVENT_RUN_BEGIN, // launch
  ACCORD_EVENT_RUN_END,
  ACCORD_EVENT_TRANSFERRED, // transfer
  ACCORD_EVENT_CALL,        // the program calls a routine that works on data or queues
  ACCORD_EVENT_ERROR,       // the program is about to stop: message, code (an acc_error_t)
  ACCORD_EVENT_FINISH,      // the program is ending, and all queues are empty
} AccordEventKind;

typedef struct AccordEvent {
  AccordEventKind kind;
  AccordCause cause;
  struct AccordDevice *device;
  struct AccordQueue *queue, *other;
  const struct AccordConstruct *construct;
  struct AccordMapping *mapping;
  const struct AccordTransfer *transfer;
  const struct AccordLaunch *launch;
  const void *host;
  const void *address; // on the device
  size_t bytes;
  const char *message;
  int code;
} AccordEvent;

// Owned by whoever listens, and never removed.
typedef struct AccordListener {
  void (*hear)(const AccordEvent *event);
  struct AccordListener *next;
} AccordListener;

extern AccordListener *_Atomic accord_listeners;

// The listener added last hears each event first.
void accord_events_listen(AccordListener *listener);
void accord_events_send(const AccordEvent *event);

// Takes the kind and then designated initialisers, which are not evaluated if nobody listens.
#define ACCORD_EMIT(...)                                                                           \
  (__builtin_expect(accord_listeners != NULL, 0)                                                   \
       ? accord_events_send(&(AccordEvent){.kind = __VA_ARGS__})                                   \
       : (void)0)

#endif
