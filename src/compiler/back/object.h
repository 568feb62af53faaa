// Puts the code for every device into the host's module, with the record that registers it.
#ifndef ACCORD_BACK_OBJECT_H
#define ACCORD_BACK_OBJECT_H

#include "back/launch.h"

// The unit's AccordModule, still empty.
Value object_start(void);
void object_finish(Value record, EntryPoint *entries);

#endif
