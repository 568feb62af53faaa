// Child processes. A signal that ends the driver ends its children first, then clears the
// workspace.
#ifndef ACCORD_DRIVER_PROCESS_H
#define ACCORD_DRIVER_PROCESS_H

#include "driver/words.h"

// A status is the child's exit status, or this plus the signal that ended it.
enum { STATUS_SIGNALLED = 128 };

typedef struct Outcome {
  int status;
  const char *messages; // what the tool wrote to standard error
} Outcome;

// One that runs beside the driver.
typedef struct Child {
  const char *name;
  int id;       // of the process; 0 if it could not be started
  int error;    // why not
  int messages; // the file that is its standard error
} Child;

void process_start(void);
// Ends the driver with that status, or by the signal that interrupted it.
_Noreturn void process_finish(int status);
void process_print_commands(void);

// Runs clang or flang, with its own temporary files in the workspace. `input` is a file for its
// standard input, or null.
// Needs: process_start.
// Spoils: `command`, which loses its first word if it is long.
Outcome process_run_tool(Words command, const char *input);
// The same without the wait.
Child process_start_tool(Words command, const char *input);
// Waits for a child. One that could not be started has failed, and its messages say why.
Outcome process_await(Child child);
// Shows the tool's messages and gives its status.
int process_show(Outcome outcome);
// Runs the user's program with the driver's own streams and environment.
int process_run_program(Words command);
// Runs `work` in a copy of this process, so that the driver outlives a crash in it.
// Needs: the workspace made already, since the copy would not remove one of its own.
// Spoils: nothing here; what `work` changes in memory, such as the count of errors, is lost.
int process_isolate(int (*work)(void *), void *argument);
// The same without the wait. Its messages are kept, as a tool's are.
Child process_start_isolated(int (*work)(void *), void *argument);

#endif
