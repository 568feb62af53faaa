// The items of a construct. abi.h has the calls that add its operands.
#ifndef ACCORD_RUNTIME_CONSTRUCTS_OPERANDS_H
#define ACCORD_RUNTIME_CONSTRUCTS_OPERANDS_H

#include "runtime/constructs/construct.h"

// Adds a row for some bytes of an implicit operand.
// Spoils: pointers to the other rows.
AccordItem *accord_operands_add_piece(AccordConstruct *construct, const AccordItem *whole,
                                      char *start, char *end);

#endif
