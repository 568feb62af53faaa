// The arithmetic of the reduction operators, built as IR.
#ifndef ACCORD_MIDDLE_OPERATORS_H
#define ACCORD_MIDDLE_OPERATORS_H

#include "front/directives/directive.h"
#include "middle/types.h"

// Beyond the front's operators.
enum {
  REDUCTION_LAST = REDUCTION_NEQV + 1, // of two pairs {iteration, bits}, the later
  REDUCTION_PLACE, // of two vectors of words, the one that starts with the greater key
};
// A key is one part as the device library takes it, and so is each further pair of words.
enum { PLACE_KEY_WORDS = 2 };

// A code is a constant that says how to reduce, as an intrinsic takes it.
Value reduction_code(unsigned operation, NumberKind kind);
// For an integer of so many bits, which is kept extended to its type; 0 stands for all of them.
Value reduction_code_of_width(unsigned operation, NumberKind kind, unsigned bits);
// The same maximum or minimum, for a loop that keeps a running value of NaN or else replaces it.
Value reduction_code_keeping_nan(Value code, bool keeps);
unsigned reduction_operator(Value code);
NumberKind reduction_kind(Value code);
const char *reduction_spelling(unsigned operation);
Value reduction_identity(Value code, Type type);
// Commutative to the bit, so that lanes which combine in different orders agree.
Value reduction_apply(Value code, Value first, Value second);
// For a maximum or minimum of floats or doubles: a signed integer that the same operator picks
// alike, in fewer steps. Null for any other reduction.
Value reduction_rank(Value code, Value number);
Value reduction_unrank(Value code, Value rank, Type type);
// For a maximum or minimum of numbers that fit a word: an unsigned word that is greater for the
// better number. The zeroes are equal, and a NaN is the worst.
Value reduction_place_rank(Value code, Value number);
// Of two keys, as their words.
Value reduction_key_exceeds(const Value *first, const Value *second);
// Gives a load or store of a reduction's number the alignment that it has in memory.
Value reduction_access(Value access);
// A value of at most 16 bytes as the device library takes it, and back.
Type bits_type(void);
Value bits_pack(Value value);
Value bits_unpack(Value bits, Type type);

#endif
