// Gathers short launches and library calls, and replays as graphs the sequences that repeat.
#ifndef ACCORD_RUNTIME_DEVICES_NVIDIA_REPLAY_H
#define ACCORD_RUNTIME_DEVICES_NVIDIA_REPLAY_H

#include "runtime/devices/sequences.h"

// Puts a step on a stream, now or at the next release. It goes at once unless it is given the queue
// that has the stream, as only short steps should be.
// Needs: the lock, and the context current.
void accord_replay_submit(AccordDevice *device, const AccordQueue *queue, void *stream,
                          const AccordStep *step);
// Gives the driver all that has been held back. It takes the lock if there is anything to do.
void accord_replay_release(AccordDevice *device);
// Releases if the steps so far were planned with other tables of globals than a launch would now
// be.
// Needs: the lock.
void accord_replay_keep_tables(AccordDevice *device);
// Releases, and drops all graphs, before code or memory that they may name is given up.
// Needs: the lock, and the context current.
void accord_replay_forget(AccordDevice *device);

#endif
