// Reports the reads that values.c has found stale. Each takes an access of one value, and needs the
// lock under which that was judged.
#ifndef ACCORD_CHECKER_RULES_STALE_H
#define ACCORD_CHECKER_RULES_STALE_H

#include "checker/state/incident.h"

// The device reads what the host has since replaced: a plain value, or an attached pointer.
void accord_stale_report_on_device(const Access *access, bool is_attached);
// The host reads what the device has since replaced.
void accord_stale_report_on_host(const Access *access);
// Either side reads an old value that an upload has put in the place of a result.
void accord_stale_report_lost(const Access *access);
// The host reads an old value that a download has put in the place of its own.
void accord_stale_report_reverted(const Access *access);
// The host reads a scalar of which a construct has set only its own copy.
// Needs: the ghost of that scalar.
void accord_stale_report_lost_store(const Access *access);

// Notes the value's last writer, if that was on this side.
void accord_stale_note_writer(AccordFinding *finding, const Access *access, bool is_on_host);
// The cure for a device that lacks the host's value.
void accord_stale_help_update(AccordFinding *finding, const Incident *incident);

#endif
