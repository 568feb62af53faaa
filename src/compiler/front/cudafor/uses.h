// Finds the device data in the expressions of host code, and what each use needs.
#ifndef ACCORD_FRONT_CUDAFOR_USES_H
#define ACCORD_FRONT_CUDAFOR_USES_H

#include "front/cudafor/file.h"

// name (group | "%" name)*
typedef struct CufDesignator {
  Span whole;
  Span base;    // up to the name of the device variable or component; empty for host data
  CufName last; // of the last part
  bool is_device;
} CufDesignator;

CufDesignator cuf_designator(CufFile *file, const CufScope *scope, const Token *name);
// The same for a span that is nothing but a designator; all zero for any other.
CufDesignator cuf_designator_of(CufFile *file, const CufScope *scope, Span span);

// What a host statement does with device data. All are lists of text.
typedef struct CufUses {
  CufFile *file;
  const CufScope *scope;
  bool reads_whole;     // subscripts may mean nothing outside the statement, as in an implied `do`
  const char **fetched; // whose values it needs
  const char **lent;    // whose device addresses it passes on
} CufUses;

void cuf_scan_expression(CufUses *uses, Span span);
void cuf_scan_subscripts(CufUses *uses, Span designator);
void cuf_scan_call(CufUses *uses, const Token *name, Span arguments, bool is_subroutine);

#endif
