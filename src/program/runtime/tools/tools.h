// The listeners that environment variables switch on.
#ifndef ACCORD_RUNTIME_TOOLS_TOOLS_H
#define ACCORD_RUNTIME_TOOLS_TOOLS_H

// Starts those that are asked for, the first time.
void accord_tools_start(void);

#endif
