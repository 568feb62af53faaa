// Sequences of work for one stream, and a catalogue of those that have come often enough to keep.
#ifndef ACCORD_RUNTIME_DEVICES_SEQUENCES_H
#define ACCORD_RUNTIME_DEVICES_SEQUENCES_H

#include "runtime/device.h"

enum { ACCORD_MOST_STEPS = 64, ACCORD_MOST_SEQUENCES = 256 };

// A kernel's launch, or a library's call. Two steps are *alike* if they launch one kernel, however
// they differ otherwise, or make the very same call.
typedef struct AccordStep {
  void *kernel; // the driver's; null for a call
  AccordCudaCall *call;
  const AccordSite *site;
  AccordGeometry geometry;
  uint32_t layers, shared_bytes; // see AccordShape
  void *record;                  // the kernel's parameters, or the call's argument
  size_t bytes;
} AccordStep;

typedef struct AccordSequence {
  void *stream;
  int count;
  AccordStep steps[ACCORD_MOST_STEPS];  // each with a copy of its record
  size_t capacities[ACCORD_MOST_STEPS]; // of those copies
  // Of the stream and the steps so far; equal if they are alike.
  uint64_t digests[ACCORD_MOST_STEPS];
  struct AccordGraph *graph; // null unless it can be replayed
} AccordSequence;

typedef struct AccordCatalogue {
  AccordSequence *kept[ACCORD_MOST_SEQUENCES];
  int kept_count;
  int steps_noted; // up to a limit
  int overflows;   // how often it has been full
  // The latest that have not been kept.
  struct {
    uint64_t digest;
    int count;
  } sightings[ACCORD_MOST_SEQUENCES];
  int next_sighting;
} AccordCatalogue;

// Whether the sequence had better end before this step.
bool accord_sequence_is_complete(const AccordSequence *sequence, const AccordStep *next);
// Needs: a sequence that is not complete.
void accord_sequence_add(AccordSequence *sequence, const AccordStep *step);
// Makes one of its steps the same as another that is alike, and says whether that was a change.
bool accord_sequence_update(AccordSequence *sequence, int number, const AccordStep *step);
void accord_sequence_free(AccordSequence *sequence);

// Whether some sequence that can be replayed seems to start like this one.
bool accord_catalogue_expects(const AccordCatalogue *catalogue, const AccordSequence *sequence);
// The one whose steps are all alike, or null.
AccordSequence *accord_catalogue_find(const AccordCatalogue *catalogue,
                                      const AccordSequence *sequence);
// Counts a sequence that was not found, and says whether it is now worth keeping.
bool accord_catalogue_notes(AccordCatalogue *catalogue, const AccordSequence *sequence);

#endif
