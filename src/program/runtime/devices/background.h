// Work that is done ahead of need, on threads of the runtime's own.
#ifndef ACCORD_RUNTIME_DEVICES_BACKGROUND_H
#define ACCORD_RUNTIME_DEVICES_BACKGROUND_H

#include <stdbool.h>

// A task may never run: those that wait are dropped at a fork and at exit. Whoever needs the result
// withdraws the task, and looks at what it has left.
typedef struct AccordTask {
  void (*run)(void *argument); // takes no lock of the runtime's, and never fails
  void *argument;
  bool is_running;
  struct AccordTask *next;
} AccordTask;

// Needs: the libraries that it uses loaded already.
void accord_task_submit(AccordTask *task);
// Waits for it if it is running, and otherwise sees that it never starts. It need not have been
// submitted.
void accord_task_withdraw(AccordTask *task);

#endif
