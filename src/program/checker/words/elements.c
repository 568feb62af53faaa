// Turns an address back into the subscripts that the user most likely wrote.
#include "checker/words/elements.h"

#include "checker/words/names.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static bool has_lower_bounds(const Shape *shape) {
  for (int i = 0; i < shape->rank; i++)
    if (shape->lower[i] == ACCORD_CHECK_UNKNOWN)
      return false;
  return true;
}

static void split_offset(const Shape *shape, int64_t offset, int64_t *subscripts) {
  for (int i = shape->rank - 1; i >= 0; i--) {
    assert(shape->stride[i] > 0);
    int64_t steps = floor_divide(offset, shape->stride[i]);
    subscripts[i] = shape->lower[i] + steps;
    offset -= steps * shape->stride[i];
  }
}

static int64_t distance_from_nearest_index(const Position *position, int64_t subscript) {
  int64_t least = INT32_MAX;
  for (uint32_t i = 0; i < position->count; i++) {
    const Iteration *iteration = &position->loops[i];
    for (uint32_t k = 0; k <= loop_last_index(iteration->loop); k++)
      least = MIN(least, labs(subscript - iteration->indices[k]));
  }
  return least;
}

static int64_t distance_from_indices(const Incident *incident, const int64_t *subscripts) {
  int64_t total = 0;
  for (int i = 0; i < incident->shape.rank; i++)
    total += distance_from_nearest_index(&incident->position, subscripts[i]);
  return total;
}

// a(n+1,m) and a(1,m+1) are one address. The likelier spelling is the closer to the loop indices.
static void guess_subscripts(const Incident *incident, int64_t offset, int64_t *subscripts) {
  const Shape *shape = &incident->shape;
  int last = shape->rank - 1;
  split_offset(shape, offset, subscripts);
  int64_t steps = subscripts[last] - shape->lower[last], other[ACCORD_MAX_RANK];
  if (!last || (steps != -1 && steps != shape->count[last]))
    return;
  int64_t shift = steps < 0 ? -1 : 1;
  for (int i = 0; i < last; i++) {
    split_offset(shape, offset - shift * shape->count[i] * shape->stride[i], other);
    other[i] += shift * shape->count[i];
    if (distance_from_indices(incident, other) < distance_from_indices(incident, subscripts))
      memcpy(subscripts, other, shape->rank * sizeof *other);
  }
}

// Says whether the stray's dimension is one of the shape's.
static bool place_stray(const Shape *shape, int64_t offset, const Stray *stray,
                        int64_t *subscripts) {
  split_offset(shape, offset - stray->steps * stray->stride, subscripts);
  for (int i = 0; i < shape->rank; i++)
    if (shape->stride[i] == stray->stride && shape->count[i] == stray->count) {
      subscripts[i] += stray->steps;
      return true;
    }
  return false;
}

static bool find_subscripts(const Incident *incident, int64_t *subscripts) {
  const Access *access = &incident->access;
  if (!incident->shape.rank || !has_lower_bounds(&incident->shape))
    return false;
  int64_t offset = access->address - access->origin;
  if (access->stray)
    return place_stray(&incident->shape, offset, access->stray, subscripts);
  guess_subscripts(incident, offset, subscripts);
  return true;
}

static AccordPhrase finish(AccordText *text) {
  AccordPhrase phrase = accord_phrase("%s", accord_text_string(text));
  accord_text_free(text);
  return phrase;
}

static char fortran_separator(int dimension) {
  return dimension ? ',' : '(';
}

static void add_subscripts(AccordText *text, const Incident *incident, const int64_t *subscripts) {
  if (!accord_incident_is_fortran(incident)) {
    for (int i = incident->shape.rank; i--;)
      accord_text_add(text, "[%ld]", subscripts[i]);
    return;
  }
  for (int i = 0; i < incident->shape.rank; i++)
    accord_text_add(text, "%c%ld", fortran_separator(i), subscripts[i]);
  accord_text_add(text, ")");
}

AccordPhrase accord_incident_element(const Incident *incident) {
  const AccordCheckSite *site = incident->access.actor.site;
  bool has_member = site && site->member && *site->member;
  AccordText text = {0};
  accord_text_add(&text, "%s", accord_incident_name(incident));
  int64_t subscripts[ACCORD_MAX_RANK];
  if (find_subscripts(incident, subscripts))
    add_subscripts(&text, incident, subscripts);
  else if (has_member)
    accord_text_add(&text, accord_incident_is_fortran(incident) ? "(...)" : "[...]");
  if (has_member)
    accord_text_add(&text, "%s", site->member);
  return finish(&text);
}

static void add_bounds(AccordText *text, const Incident *incident) {
  const Shape *shape = &incident->shape;
  if (!accord_incident_is_fortran(incident)) {
    for (int i = shape->rank; i--;)
      accord_text_add(text, "[0:%ld]", shape->count[i]);
    return;
  }
  for (int i = 0; i < shape->rank; i++)
    accord_text_add(text, "%c%ld:%ld", fortran_separator(i), shape->lower[i],
                    shape->lower[i] + shape->count[i] - 1);
  accord_text_add(text, ")");
}

AccordPhrase accord_incident_bounds(const Incident *incident) {
  const Shape *shape = &incident->shape;
  int64_t subscripts[ACCORD_MAX_RANK];
  if (!find_subscripts(incident, subscripts) || shape->count[shape->rank - 1] < 0)
    return (AccordPhrase){""};
  AccordText text = {0};
  accord_text_add(&text, "%s", accord_incident_name(incident));
  add_bounds(&text, incident);
  return finish(&text);
}
