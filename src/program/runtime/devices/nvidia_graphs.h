// Gives the driver a sequence's steps, one by one or as a graph. All need the context to be
// current.
#ifndef ACCORD_RUNTIME_DEVICES_NVIDIA_GRAPHS_H
#define ACCORD_RUNTIME_DEVICES_NVIDIA_GRAPHS_H

#include "runtime/devices/sequences.h"

// A kernel that cannot be launched ends the program. False if a call fails.
bool accord_nvidia_send(AccordDevice *device, const AccordStep *step, void *stream);
// Runs nothing. The sequence is left with no graph if the driver or a library will not have one.
// Needs: an idle stream that is not the default one.
void accord_graph_build(AccordDevice *device, AccordSequence *sequence, void *spare_stream);
// Runs the steps of `latest` through the graph of the other, in which all are alike. If it cannot,
// it runs none, drops the graph, and returns false.
bool accord_graph_replay(AccordDevice *device, AccordSequence *kept, const AccordSequence *latest);
// Its work that has been launched still runs.
void accord_graph_drop(AccordDevice *device, AccordSequence *sequence);

#endif
