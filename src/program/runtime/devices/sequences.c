// Sequences of work for one stream, and a catalogue of those that have come often enough to keep.
//
// Where a sequence ends depends only on its steps, so a loop of the program's soon yields the same
// one again and again. Nothing here depends on time, and no result depends on anything here.
#include "runtime/devices/sequences.h"

#include "runtime/explanations/fail.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
  // A graph costs a GPU about as much as one more short kernel, and each step that is held back
  // leaves it idle for a third of that, once.
  ENOUGH_STEPS = 24,
  // To build a graph costs about what this many replays of it save.
  SIGHTINGS_TO_KEEP = 3,
  // The first one also starts a part of the driver, which costs as much as this many launches.
  STEPS_BEFORE_FIRST_GRAPH = 100,
};

// ---- Sequences ----

static bool have_same_record(const AccordStep *first, const AccordStep *second) {
  return first->bytes == second->bytes && !memcmp(first->record, second->record, first->bytes);
}

static bool are_alike(const AccordStep *first, const AccordStep *second) {
  return first->kernel == second->kernel && first->call == second->call &&
         (first->kernel || have_same_record(first, second));
}

// A long one ends where its first step comes round again, and so holds whole rounds of a loop.
bool accord_sequence_is_complete(const AccordSequence *sequence, const AccordStep *next) {
  return sequence->count == ACCORD_MOST_STEPS ||
         (sequence->count >= ENOUGH_STEPS && are_alike(&sequence->steps[0], next));
}

static uint64_t mix(uint64_t digest, uint64_t word) {
  digest = (digest ^ word) * 0x9E3779B97F4A7C15;
  return digest ^ digest >> 32;
}

static uint64_t digest_step(uint64_t digest, const AccordStep *step) {
  digest = mix(digest + 1, (uintptr_t)step->kernel);
  for (size_t offset = 0; step->call && offset + sizeof digest <= step->bytes;
       offset += sizeof digest) {
    uint64_t word;
    memcpy(&word, (const char *)step->record + offset, sizeof word);
    digest = mix(digest, word);
  }
  return digest;
}

static void set_step(AccordSequence *sequence, int number, const AccordStep *step) {
  void *record = sequence->steps[number].record;
  if (step->bytes > sequence->capacities[number])
    record = accord_host_resize(record, sequence->capacities[number] = step->bytes);
  sequence->steps[number] = *step;
  sequence->steps[number].record = memcpy(record, step->record, step->bytes);
}

void accord_sequence_add(AccordSequence *sequence, const AccordStep *step) {
  assert(sequence->count < ACCORD_MOST_STEPS);
  int number = sequence->count++;
  uint64_t earlier = number ? sequence->digests[number - 1] : mix(0, (uintptr_t)sequence->stream);
  sequence->digests[number] = digest_step(earlier, step);
  set_step(sequence, number, step);
}

bool accord_sequence_update(AccordSequence *sequence, int number, const AccordStep *step) {
  const AccordStep *old = &sequence->steps[number];
  if (have_same_record(old, step) && old->layers == step->layers &&
      old->shared_bytes == step->shared_bytes &&
      !memcmp(&old->geometry, &step->geometry, sizeof step->geometry))
    return false;
  set_step(sequence, number, step);
  return true;
}

void accord_sequence_free(AccordSequence *sequence) {
  for (int i = 0; i < ACCORD_MOST_STEPS; i++)
    free(sequence->steps[i].record);
  free(sequence);
}

// ---- The catalogue ----

static bool seems_to_start_with(const AccordSequence *whole, const AccordSequence *start) {
  int last = start->count - 1;
  return last < whole->count && whole->digests[last] == start->digests[last];
}

bool accord_catalogue_expects(const AccordCatalogue *catalogue, const AccordSequence *sequence) {
  for (int i = catalogue->kept_count - 1; i >= 0; i--)
    if (catalogue->kept[i]->graph && seems_to_start_with(catalogue->kept[i], sequence))
      return true;
  return false;
}

static bool are_all_alike(const AccordSequence *first, const AccordSequence *second) {
  if (first->count != second->count || first->stream != second->stream ||
      !seems_to_start_with(first, second))
    return false;
  for (int i = 0; i < first->count; i++)
    if (!are_alike(&first->steps[i], &second->steps[i]))
      return false;
  return true;
}

AccordSequence *accord_catalogue_find(const AccordCatalogue *catalogue,
                                      const AccordSequence *sequence) {
  for (int i = catalogue->kept_count - 1; i >= 0; i--)
    if (are_all_alike(catalogue->kept[i], sequence))
      return catalogue->kept[i];
  return NULL;
}

// A program that has filled the catalogue must show more before it gets another graph.
bool accord_catalogue_notes(AccordCatalogue *catalogue, const AccordSequence *sequence) {
  enum { MOST_DOUBLINGS = 16 };
  uint64_t digest = sequence->digests[sequence->count - 1];
  int number = 0;
  while (number < ACCORD_MOST_SEQUENCES && catalogue->sightings[number].digest != digest)
    number++;
  if (number == ACCORD_MOST_SEQUENCES) {
    number = catalogue->next_sighting;
    catalogue->next_sighting = (number + 1) % ACCORD_MOST_SEQUENCES;
    catalogue->sightings[number].digest = digest;
    catalogue->sightings[number].count = 0;
  }
  int *count = &catalogue->sightings[number].count;
  catalogue->steps_noted = MIN(catalogue->steps_noted + sequence->count, STEPS_BEFORE_FIRST_GRAPH);
  if (++*count < SIGHTINGS_TO_KEEP << MIN(catalogue->overflows, MOST_DOUBLINGS) ||
      catalogue->steps_noted < STEPS_BEFORE_FIRST_GRAPH)
    return false;
  *count = 0;
  return true;
}
