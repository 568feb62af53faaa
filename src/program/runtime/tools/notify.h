// ACCORD_NOTIFY: a line on standard error for each event.
#ifndef ACCORD_RUNTIME_TOOLS_NOTIFY_H
#define ACCORD_RUNTIME_TOOLS_NOTIFY_H

void accord_notify_start(void);

#endif
