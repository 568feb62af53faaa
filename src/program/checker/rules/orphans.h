// Finds mappings that outlive their host memory, or the program.
#ifndef ACCORD_CHECKER_RULES_ORPHANS_H
#define ACCORD_CHECKER_RULES_ORPHANS_H

#include "checker/state/fate.h"
#include "runtime/constructs/construct.h"

// The host frees a mapping's memory at this site. Warns, unless the runtime follows the variable.
// Needs: a mapping that has a fate; its device's lock, or on sim all of the checker's.
void accord_orphans_note_free(const AccordMapping *mapping, const AccordCheckSite *site);
// Reports an operand that meets such a mapping, once for each mapping.
// Needs: the device's lock.
void accord_orphans_check(const AccordConstruct *construct, const AccordItem *item);
// Stops the program, which is about to download into such memory.
// Needs: the device's lock, and a mapping whose memory has been freed.
_Noreturn void accord_orphans_stop_download(const AccordMapping *mapping, const AccordCause *cause);
// At the end of the program, warns of the mappings that no exit has removed.
// Needs: the device's lock.
void accord_orphans_warn_of_leftovers(AccordDevice *device);

#endif
