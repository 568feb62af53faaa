// The compiler's messages: located, with the source line quoted. Report, then go on.
#ifndef ACCORD_SUPPORT_DIAGNOSTIC_H
#define ACCORD_SUPPORT_DIAGNOSTIC_H

#include "report/finding.h"

typedef struct Location {
  const char *file; // as the user named it
  unsigned line;
  unsigned column; // 0 where it is not known to be right
} Location;

// The location of a message about the command line rather than a source file.
#define NOWHERE ((Location){0})

AccordPlace diagnostic_place(Location where);

// A message that was already given at the same place is not repeated, nor are its notes and help.
// This one prints a finding and frees it. A fault that has a kind is built whole, and given here.
void diagnose_finding(AccordFinding *finding);
// Short for a plain finding with no remarks.
ACCORD_PRINTF(2) void diagnose_error(Location where, const char *format, ...);
ACCORD_PRINTF(2) void diagnose_warning(Location where, const char *format, ...);
// These two add to the latest message.
ACCORD_PRINTF(2) void diagnose_note(Location where, const char *format, ...);
ACCORD_PRINTF(1) void diagnose_help(const char *format, ...);
// A fault of ours. Says so, says how to save a reproducer, and ends the process.
ACCORD_PRINTF(2) _Noreturn void diagnose_internal(Location where, const char *format, ...);

unsigned diagnostic_error_count(void);
// Whether any error so far had a kind of finding.
bool diagnostic_found_fault(void);
// Forgets the messages given so far and their count.
void diagnostic_reset(void);

typedef enum WarningMode { WARNINGS_SHOWN, WARNINGS_HIDDEN } WarningMode;
void diagnostic_set_warnings(WarningMode mode);

// The status with which diagnose_internal ends the process.
enum { DIAGNOSTIC_INTERNAL_STATUS = 4 };

#endif
