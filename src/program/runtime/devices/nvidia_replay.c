// Gathers short launches and library calls, and replays as graphs the sequences that repeat.
//
// The host takes longer to launch a short kernel than the GPU takes to run it, while a graph is
// launched in less time than one kernel. Steps are gathered into a sequence, and go to the driver
// at once unless a graph starts with the same ones. Then they are held back until the sequence is
// complete, takes another course, or is released.
//
// To hold steps back keeps their order, since any other use of one of the device's streams releases
// them first. Nor can the program wait for them, or miss the overlap: they are gathered only while
// queues/deferral.c vouches that the host does nothing but run constructs, and it releases them as
// soon as that ends. So only one thread ever has any.
#include "runtime/devices/nvidia_replay.h"

#include "runtime/devices/nvidia.h"
#include "runtime/devices/nvidia_graphs.h"
#include "runtime/explanations/fail.h"
#include "runtime/queues/deferral.h"

#include <assert.h>
#include <stdlib.h>

typedef struct AccordReplay {
  AccordSequence *latest;
  bool is_held;             // none of its steps has gone to the driver; otherwise all have
  uint64_t globals_version; // when it began
  void *spare_stream;       // for capturing
  AccordCatalogue catalogue;
} AccordReplay;

static AccordReplay *replay_of(AccordDevice *device) {
  AccordGpu *gpu = device->native;
  if (!gpu->replay) {
    gpu->replay = accord_host_allocate(sizeof(AccordReplay));
    gpu->replay->latest = accord_host_allocate(sizeof(AccordSequence));
  }
  return gpu->replay;
}

// The program has been told that each call succeeded, as it did before with the same arguments.
static void send_held(AccordDevice *device, AccordReplay *replay, int count) {
  const AccordSequence *sequence = replay->latest;
  replay->is_held = false;
  for (const AccordStep *step = sequence->steps; step < sequence->steps + count; step++)
    if (!accord_nvidia_send(device, step, sequence->stream))
      accord_fail(NULL, acc_error_execution, "%s failed on the GPU", step->site->text);
}

static void empty_catalogue(AccordDevice *device, AccordCatalogue *catalogue) {
  while (catalogue->kept_count) {
    AccordSequence *sequence = catalogue->kept[--catalogue->kept_count];
    accord_graph_drop(device, sequence);
    accord_sequence_free(sequence);
  }
}

// One that gets no graph is kept too, so that it is not tried again.
static void keep_latest(AccordDevice *device, AccordReplay *replay) {
  AccordCatalogue *catalogue = &replay->catalogue;
  if (catalogue->kept_count == ACCORD_MOST_SEQUENCES) {
    empty_catalogue(device, catalogue);
    catalogue->overflows++;
  }
  if (!replay->spare_stream)
    ACCORD_CUDA(device, cuStreamCreate, &replay->spare_stream, ACCORD_CU_STREAM_NON_BLOCKING);
  accord_graph_build(device, replay->latest, replay->spare_stream);
  catalogue->kept[catalogue->kept_count++] = replay->latest;
  replay->latest = accord_host_allocate(sizeof(AccordSequence));
}

// A failure ends the program by way of waits, which must find nothing more to release.
static void end_sequence(AccordDevice *device, AccordReplay *replay) {
  AccordSequence *latest = replay->latest;
  AccordSequence *kept = accord_catalogue_find(&replay->catalogue, latest);
  ((AccordGpu *)device->native)->is_gathering = false;
  if (replay->is_held && !(kept && kept->graph && accord_graph_replay(device, kept, latest)))
    send_held(device, replay, latest->count);
  if (!kept && accord_catalogue_notes(&replay->catalogue, latest))
    keep_latest(device, replay);
}

void accord_replay_release(AccordDevice *device) {
  AccordGpu *gpu = device->native;
  if (!gpu->is_gathering)
    return;
  accord_device_lock(device);
  if (gpu->is_gathering) {
    ACCORD_VISIT(device);
    end_sequence(device, gpu->replay);
  }
  accord_device_unlock(device);
}

void accord_replay_keep_tables(AccordDevice *device) {
  const AccordGpu *gpu = device->native;
  if (gpu->is_gathering && gpu->replay->globals_version != device->globals_version)
    accord_replay_release(device);
}

static void begin_sequence(AccordDevice *device, AccordReplay *replay, void *stream) {
  replay->latest->stream = stream;
  replay->latest->count = 0;
  replay->is_held = true;
  replay->globals_version = device->globals_version;
  ((AccordGpu *)device->native)->is_gathering = true;
}

// A call that fails is no part of any sequence, and nor are the steps before it.
static void gather(AccordDevice *device, AccordReplay *replay, const AccordStep *step) {
  AccordGpu *gpu = device->native;
  AccordSequence *latest = replay->latest;
  accord_sequence_add(latest, step);
  if (replay->is_held && accord_catalogue_expects(&replay->catalogue, latest))
    return;
  gpu->is_gathering = false;
  if (replay->is_held)
    send_held(device, replay, latest->count - 1);
  gpu->is_gathering = accord_nvidia_send(device, step, latest->stream);
}

void accord_replay_submit(AccordDevice *device, const AccordQueue *queue, void *stream,
                          const AccordStep *step) {
  const AccordGpu *gpu = device->native;
  assert(accord_device_is_locked(device));
  if (!queue || !accord_deferral_lets_gather(queue)) {
    accord_replay_release(device);
    accord_nvidia_send(device, step, stream);
    return;
  }
  AccordReplay *replay = replay_of(device);
  if (gpu->is_gathering &&
      (replay->latest->stream != stream || accord_sequence_is_complete(replay->latest, step)))
    end_sequence(device, replay);
  if (!gpu->is_gathering)
    begin_sequence(device, replay, stream);
  gather(device, replay, step);
}

void accord_replay_forget(AccordDevice *device) {
  AccordGpu *gpu = device->native;
  accord_replay_release(device);
  AccordReplay *replay = gpu->replay;
  if (!replay)
    return;
  empty_catalogue(device, &replay->catalogue);
  if (replay->spare_stream)
    ACCORD_CUDA_UNLESS_ENDED(device, cuStreamDestroy, replay->spare_stream);
  accord_sequence_free(replay->latest);
  free(replay);
  gpu->replay = NULL;
}
