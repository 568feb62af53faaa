// The private folder in which everything is made, and the one way that results leave it.
#ifndef ACCORD_DRIVER_WORKSPACE_H
#define ACCORD_DRIVER_WORKSPACE_H

#include <stdbool.h>

// The folder is made on first use, and removed when the process that made it exits.
const char *workspace_folder(void);
const char *workspace_path(const char *name);
// A new, empty folder inside it.
const char *workspace_new_folder(void);
// Removes it now. Does nothing in a forked child.
void workspace_remove(void);

// Replaces `destination` with a finished file in one step, or leaves it as it was and reports why.
// "-" is standard output.
// Needs: a file in the workspace.
// Spoils: that file, which may be moved.
bool workspace_publish(const char *finished, const char *destination);

#endif
