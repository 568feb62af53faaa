// Recognises in the IR what the front has written into the source; see front/markers.h.
#ifndef ACCORD_MIDDLE_MARKERS_H
#define ACCORD_MIDDLE_MARKERS_H

#include "llvm/ir.h"

// Gives an attribute to each marker, and to each function that holds a global directive.
// Needs: the module as the front end made it.
// Spoils: nothing.
void markers_recognise(void);

// The marker that an instruction calls, as in "open"; null if it calls none.
const char *marker_name(Value instruction);
// Whether the front made the function for a directive that is to run as the program starts.
bool marker_is_startup(Value function);
// Whether the front declared the variable of this name, for the markers of C and C++.
bool marker_owns_variable(const char *name);

#endif
