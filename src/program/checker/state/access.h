// One access to memory, who makes it, and what the checker keeps in its site.
#ifndef ACCORD_CHECKER_STATE_ACCESS_H
#define ACCORD_CHECKER_STATE_ACCESS_H

#include "abi/check.h"
#include "report/finding.h"
#include "runtime/explanations/cause.h"

typedef struct Shadow Shadow;

// Whatever touches memory: the program's code, a directive, or a library.
typedef struct Actor {
  const AccordCheckSite *site;
  AccordCause cause;
  const char *routine, *operand; // of a library
  bool is_on_host;
} Actor;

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
  Shadow *shadow;              // once it is found; a GPU has none
  size_t offset;               // into the shadow
} Access;

// The checker's part of a site. All but `reported` holds for one launch.
typedef struct __attribute__((may_alias)) SiteState {
  uintptr_t low, span; // accesses that start here lie in the shadow, and in the site's own array
  Shadow *shadow;
  AccordCheckSite *next; // that the launch has run
  uint16_t reported;     // a bit for each kind, and one more
  uint8_t writer;        // its part of the shadow's marks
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

// The array that it subscripts, or null.
static inline const AccordCheckArray *access_array(const Access *access) {
  return access->actor.site ? access->actor.site->array : NULL;
}

// The line of a site, which may be null.
AccordPlace accord_source_place(const AccordCheckSite *site);
// The same for frame 0, and for the later ones that of each call that was inlined.
// Needs: a frame that the site has.
AccordPlace accord_frame_place(const AccordCheckSite *site, int64_t number);
AccordPlace accord_actor_place(const Actor *actor);
// Whether the access has yet to be reported as this kind.
// Spoils: the answer, for any access of the same site.
bool accord_access_is_news(const Access *access, AccordFindingKind kind);

#endif
