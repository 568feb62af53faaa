// The record that registers a unit's kernels with the runtime.
#ifndef ACCORD_BACK_OBJECT_H
#define ACCORD_BACK_OBJECT_H

#include "back/device_code.h"

typedef struct Object {
  Value record; // its AccordModule, which is blank until object_finish
  EntryPoint *entries;
  unsigned flags; // ACCORD_MODULE_*
  Value table;    // of addresses, for images of functions
  Value *images;  // list of AccordImage
} Object;

// Also starts `unit_tag`.
Object object_start(void);
// Notes what the code shares and uses, and makes its table.
// Needs: the code in a module of its own.
// Spoils: the versions of kernels that the code has taken over, which leave the host's module.
void object_take_device_code(Object *object, const DeviceCode *code);
// Fills in the record, and registers it for as long as the object is loaded.
// Needs: the table, and all images.
// Spoils: nothing.
void object_finish(const Object *object);

#endif
