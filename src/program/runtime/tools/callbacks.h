// The standard's callbacks, which include/acc_callback.h declares.
#ifndef ACCORD_RUNTIME_TOOLS_CALLBACKS_H
#define ACCORD_RUNTIME_TOOLS_CALLBACKS_H

#include <stdbool.h>

// Lets each tool register. It takes their paths with semicolons between them, or null.
void accord_callbacks_start(const char *libraries);
// Whether the program or a tool has ever registered a callback.
bool accord_callbacks_exist(void);

#endif
