// Builds the records that checked code hands to the checker.
#ifndef ACCORD_INSTRUMENT_SITES_H
#define ACCORD_INSTRUMENT_SITES_H

#include "instrument/naming.h"

// An access with all that the checker's calls take.
typedef struct Probe {
  Value instruction, address;
  const Naming *naming; // may be null
  unsigned flags;       // ACCORD_CHECK_*
  int64_t bytes;        // 0 if they are not constant
  Value source;         // the site of the read that a write copies
  Value site, origin, holder;
} Probe;

// Sites share their texts and tables, which any pass over the module may delete. So each pass that
// builds sites calls this first, and nothing is shared with the passes before it.
void sites_start(void);
Value site_text(const char *text);
// Builds the site, the origin and the holder, before the instruction.
void probe_build(Probe *probe);
// For anything but an access. The name may be null.
Value site_of(Value instruction, const char *name);
Value site_with_notes(Value instruction, const char *name, Note *notes);
Value site_at(Location where, const char *name);
// Calls the checker with the site before a call, and with null after it.
void site_announce(Value call, const char *callee, Value site);
// Whether a load's value is only stored, and if so where.
Value probe_copying_store(Value load);
// A function that is always inlined and still empty, with the builder in it.
Value helper_start(const char *name, Type result, Type *parameters, unsigned count);

#endif
