// Which device a thread uses. None of these needs a lock.
#ifndef ACCORD_RUNTIME_CHOICE_H
#define ACCORD_RUNTIME_CHOICE_H

#include "runtime/device.h"

// The operations that a program means by a type, or null for none or an unknown one. While a
// stand-in is in use, it answers for the type that it stands in for.
const AccordOperations *accord_device_type(acc_device_t type);
// 0 for null.
int accord_device_count(const AccordOperations *operations);
// In place of a number: the one that this thread last chose of a type, or the one it began with.
enum { ACCORD_LAST_CHOICE = -1, ACCORD_FIRST_CHOICE = -2 };
// A device that does not exist is an error. This does not start it.
AccordDevice *accord_device_get(const AccordOperations *operations, int64_t number,
                                const AccordCause *cause);
// The one that runs a construct on the calling thread, for a false `if` or for `self`.
AccordDevice *accord_device_local(void);
// If it has been started, this also makes it current for the libraries that this thread calls.
AccordDevice *accord_device_current(void);
// The current one, or null once the program is failing and leaves devices alone.
AccordDevice *accord_device_usable(void);
void accord_device_choose(AccordDevice *device);
// Notes the name by which the program chooses a type, which is the one that it is then told.
// Needs: a type that accord_device_type knows, or acc_device_none.
void accord_device_note_type(acc_device_t type);
// Notes that the program has named a device of this type by its number, or has taken that back.
// Until it does, this thread follows the choices that it makes through CUDA.
void accord_device_note_number(const AccordOperations *operations, bool is_named);
// Makes this thread's last choice of every other type the device with this number, if there is one.
void accord_device_share_number(int64_t number);
// Whether more than one thread has used a device.
bool accord_device_is_contended(void);

// Lists the devices and libraries found, and why one is missing.
__attribute__((visibility("default"))) void accord_describe_devices(FILE *output);

#endif
