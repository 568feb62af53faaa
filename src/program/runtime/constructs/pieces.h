// An implicit operand whose members, or sections, have been mapped one by one.
// Everything here needs the device's lock.
#ifndef ACCORD_RUNTIME_CONSTRUCTS_PIECES_H
#define ACCORD_RUNTIME_CONSTRUCTS_PIECES_H

#include "runtime/constructs/construct.h"

typedef struct AccordPiece {
  char *start, *end;
  AccordMapping *mapping; // null for members that the construct uses and nothing has mapped
} AccordPiece;

typedef struct AccordPieces {
  AccordPiece *all;
  size_t count;
  const AccordMapping *sample; // one that holds a part of the object
} AccordPieces;

// False if the mapping that was found for the item, which may be null, is all that there is to it.
bool accord_pieces_find(const AccordConstruct *construct, const AccordItem *item,
                        AccordMapping *found, AccordPieces *pieces);
// Brings the pieces together, and returns the mapping of one of them.
// Needs: a mapping for each piece.
// Spoils: the list, and every address that was translated through those mappings.
AccordMapping *accord_pieces_join(const AccordRequest *request, AccordPieces *pieces);

#endif
