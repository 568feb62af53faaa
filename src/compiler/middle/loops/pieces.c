// Makes one loop of those in which `cshift` or `eoshift` fills a column of its temporary.
//
// Flang gives each piece a loop: the elements that move, and those that wrap round or come from the
// boundary. Between them they store each element of the column once, since a result has no gaps.
// So one loop over the column can ask which piece an element lies in, and run that iteration. The
// pieces write nothing else and do not read the temporary, so their order does not matter. The
// temporary is then filled as any other is, and can be merged away.
#include "middle/loops/statements.h"

#include "middle/array_syntax.h"
#include "middle/loops/canonical.h"
#include "middle/loops/chains.h"
#include "middle/loops/copies.h"
#include "middle/loops/sites.h"

#include <llvm-c/DebugInfo.h>

typedef struct Piece {
  const Loop *loop;
  Value store;
  Shape shape;
} Piece;

typedef struct Column {
  Value temporary;
  Piece pieces[2]; // in the order in which they run
} Column;

static bool only_fills(const Piece *piece, Value temporary) {
  FOR_EACH_OF (access, memory_accesses(piece->loop->blocks))
    if (access.instruction != piece->store &&
        (access.writes || !access.address || memory_base(access.address) == temporary))
      return false;
  return true;
}

static bool describe_piece(const Forest *forest, Value temporary, Piece *piece) {
  const Loop *nest = chain_nest_of(forest, piece->store, temporary);
  const Loop *loop = piece->loop = loop_around_value(forest, piece->store);
  if (!nest || loop->children || !loop_can_be_pinned(loop) ||
      !loop_always_runs(forest, loop, ir_block_of(piece->store)) || !only_fills(piece, temporary))
    return false;
  Affine affine = {forest, nest, NULL};
  Site site = site_describe(&affine, (Access){piece->store, ir_address_of(piece->store)});
  int64_t step;
  piece->shape = site.shape;
  return !site_is_irregular(&site) &&
         polynomial_is_constant(shape_coefficient(&site.shape, loop), &step) &&
         step == ir_accessed_bytes(piece->store);
}

static bool are_neighbours(const Forest *forest, const Piece *first, const Piece *second) {
  Block *between = NULL;
  if (chain_next_nest(forest, first->loop, &between) != second->loop ||
      ir_accessed_type(first->store) != ir_accessed_type(second->store))
    return false;
  FOR_EACH_OF (instruction, ir_instructions_of(between))
    if (shim_has_effects(instruction))
      return false;
  for (const Loop *outer = first->loop->parent; outer; outer = outer->parent)
    if (!polynomials_are_equal(shape_coefficient(&first->shape, outer),
                               shape_coefficient(&second->shape, outer)))
      return false;
  return true;
}

// An array constructor with two implied loops has the same form, and the same meaning.
static bool find_column(const Forest *forest, Column *column) {
  Piece *pieces = column->pieces;
  size_t count = 0;
  FOR_EACH_OF (access, temporary_accesses(column->temporary))
    if (ir_is(access, LLVMStore) && count++ < COUNT_OF(column->pieces))
      pieces[count - 1].store = access;
  if (count != COUNT_OF(column->pieces) || !describe_piece(forest, column->temporary, &pieces[0]) ||
      !describe_piece(forest, column->temporary, &pieces[1]))
    return false;
  if (pieces[0].loop->number > pieces[1].loop->number) {
    Piece later = pieces[0];
    pieces[0] = pieces[1];
    pieces[1] = later;
  }
  return are_neighbours(forest, &pieces[0], &pieces[1]);
}

static Value build_column_address(const Column *column, Value position) {
  Value address = column->temporary;
  FOR_EACH (stride, column->pieces[0].shape.strides) {
    const Loop *outer = stride.loop;
    if (outer == column->pieces[0].loop)
      continue;
    Value counter = counter_build(outer->header, outer->preheader, outer->latch);
    ir_before(position);
    address = ir_offset(address, ir_multiply(counter, polynomial_build(stride.coefficient)));
  }
  return address;
}

static void run_piece(const Piece *piece, Value index, Value element, Value position) {
  ir_before(position);
  Value bytes = ir_int64(ir_accessed_bytes(piece->store));
  Value first = LLVMBuildSDiv(ir_builder, polynomial_build(piece->shape.rest), bytes, "");
  ir_begin_if(ir_and(ir_compare(LLVMIntSGE, index, first),
                     ir_compare(LLVMIntSLT, index, ir_add(first, piece->loop->trips))));
  Pin *pins = NULL;
  arrput(pins, ((Pin){piece->loop, ir_subtract(index, first)}));
  ValueMap *copies = loop_copy(piece->loop, pins, ir_current_end());
  LLVMSetOperand(map_get(copies, piece->store), 1, element);
}

static void join(const Column *column) {
  const Piece *pieces = column->pieces;
  Type type = ir_accessed_type(pieces[0].store);
  Value end = ir_terminator(shim_split_edge(pieces[1].loop->preheader, pieces[1].loop->header));
  LLVMInstructionSetDebugLoc(end, LLVMInstructionGetDebugLoc(pieces[0].store));
  Value address = build_column_address(column, end), after;
  ir_before(end);
  Value index = ir_begin_loop(ir_add(pieces[0].loop->trips, pieces[1].loop->trips), &after);
  Value element = ir_variable(LLVMConstNull(type));
  address = ir_offset(address, ir_multiply(index, ir_int64(ir_size_of(type))));
  Value value = ir_load(type, element);
  Value store = ir_clone(pieces[0].store);
  LLVMSetOperand(store, 0, value);
  LLVMSetOperand(store, 1, address);
  for (size_t i = 0; i < COUNT_OF(column->pieces); i++) {
    run_piece(&pieces[i], index, element, value);
    loop_skip(pieces[i].loop);
  }
}

bool pieces_join(const Forest *forest) {
  Column *columns = NULL;
  FOR_EACH_OF (temporary, temporaries_in(forest->function)) {
    Column column = {temporary};
    if (find_column(forest, &column))
      arrput(columns, column);
  }
  FOR_EACH (column, columns)
    join(&column);
  return columns;
}
