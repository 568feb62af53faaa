// One access to memory, and how a report speaks of it.
#ifndef ACCORD_CHECKER_ACCESS_H
#define ACCORD_CHECKER_ACCESS_H

#include "checker/region.h"
#include "report/finding.h"

// A subscript that has left its dimension.
typedef struct Stray {
  int64_t steps, count; // from the lower bound, and in the dimension
  int64_t stride;       // in bytes
} Stray;

typedef struct Access {
  Actor actor;
  uint32_t flags; // ACCORD_CHECK_*
  char *address;
  size_t bytes;
  const char *origin, *holder; // as accord_check_read takes them
  const char *value;           // the bytes to be written, if they are known
  const void *caller;          // on the host: where the checker returns to
  bool is_release;             // the host frees the memory
  const Stray *stray;          // or null
  Region *region;
  size_t offset; // into the region
} Access;

// The checker's part of a site. All but `reported` holds for one launch.
typedef struct __attribute__((may_alias)) SiteState {
  uintptr_t low, span; // accesses that start here lie in the region, and in the site's own array
  Region *region;
  AccordCheckSite *next; // that the launch has run
  uint16_t reported;     // a bit for each kind
  uint8_t writer;        // its part of the region's marks
  uint8_t number;        // among the launch's sites; 0 if there are too many
  bool is_listed, is_fast, found_unset;
} SiteState;

static inline SiteState *site_state(const AccordCheckSite *site) {
  _Static_assert(sizeof(SiteState) <= sizeof site->state, "a site has room for its state");
  return (SiteState *)site->state;
}

static inline bool access_writes(const Access *access) {
  return access->flags & ACCORD_CHECK_WRITES;
}

static inline bool access_is_within(const Access *access, const char *start, size_t bytes) {
  size_t offset = access->address - start;
  return offset < bytes && access->bytes <= bytes - offset;
}

// Text that a report needs once.
typedef struct Phrase {
  char text[256];
} Phrase;

Phrase accord_phrase(const char *format, ...) ACCORD_PRINTF(1);
Phrase accord_phrase_place(AccordPlace place);

// ---- shape.c ----

// The bytes of the array that the access subscripts, if its size is known.
bool accord_shape_extent(const Access *access, const char **start, size_t *bytes);
// The bytes that all but the `outer` slowest dimensions span; 0 if that is not known.
int64_t accord_shape_row_bytes(const Access *access, uint32_t outer);
// The subscript to blame for an offset that lies outside such a row.
Stray accord_shape_blame(const Access *access, uint32_t outer, int64_t offset);
// As the user would write it: `mesh%u(3,41)`.
Phrase accord_shape_element(const Access *access);
// `mesh%u(1:6,1:40)`; empty if the bounds are not known.
Phrase accord_shape_bounds(const Access *access);

// ---- describe.c ----

AccordPlace accord_site_place(const AccordCheckSite *site);
AccordPlace accord_actor_place(const Actor *actor);
// Whether the access has yet to be reported as this kind. It says so only once.
bool accord_access_is_news(const Access *access, AccordFindingKind kind);
// The variable, without subscripts.
const char *accord_access_name(const Access *access);
// The same as a directive of the construct would name it.
const char *accord_access_clause_name(const Access *access);
// What to write in a clause for the access's data.
Phrase accord_access_operand(const Access *access);
const char *accord_access_sentinel(const Access *access);
// Starts an error whose headline is `the device reads `a[3]`` and then the rest, with the
// construct, the iteration and the calls that led there.
AccordFinding accord_access_finding(const Access *access, AccordFindingKind kind, const char *rest);
// A region's data as the directive that made it names it, in backquotes.
Phrase accord_region_title(const Region *region);
// These add nothing where the place is not known.
void accord_note_cause(AccordFinding *finding, const AccordCause *cause, const char *text);
void accord_note_allocation(AccordFinding *finding, const char *host);
// Where the region was allocated, mapped and last copied.
void accord_note_history(AccordFinding *finding, const Region *region);

#endif
