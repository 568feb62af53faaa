// Hands each event to every listener.
#include "runtime/events.h"

#include <stdatomic.h>

AccordListener *_Atomic accord_listeners;

void accord_events_listen(AccordListener *listener) {
  listener->next = accord_listeners;
  while (!atomic_compare_exchange_weak(&accord_listeners, &listener->next, listener)) {
  }
}

void accord_events_send(const AccordEvent *event) {
  for (AccordListener *listener = accord_listeners; listener; listener = listener->next)
    listener->hear(event);
}
