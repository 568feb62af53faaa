// Finds the runs of nests that hand each other array temporaries, element by element.
//
// A chain starts with the nest that first stores to a temporary. It takes in the nests that follow,
// until no temporary that it has started is used any further. Each access to such a temporary must
// step through it with the levels of its nest, by the strides that all the others have. Subscripts
// stay within their dimensions (array_syntax.h), so two accesses then meet just where their levels
// have the same counters. Flang reads all of a temporary that it reads in a statement with effects,
// so the links run the same iterations, unless the earlier ones only fill temporaries.
//
// The rest of what is asked here lets the earlier links wait until the last one starts, and lets an
// iteration of each be put within the last one's levels. Whether the iterations may then run in
// that order is left to merging.c.
#include "middle/loops/chains.h"

#include "middle/array_syntax.h"
#include "middle/callees.h"
#include "middle/loops/copies.h"
#include "middle/loops/invariants.h"
#include "middle/loops/sites.h"

typedef struct Temporary {
  Value memory, *accesses;
  const Loop *first, *last; // the nests that use it, which stand beside each other
} Temporary;

// Where the elements of a temporary lie, by the levels of the chain.
typedef struct Layout {
  Polynomial rest, *strides;
  Value sample; // an access
} Layout;

typedef struct Finder {
  const Forest *forest;
  Temporary *all, *own; // lists
  Layout *layouts;      // parallel to `own`
  Chain chain;
} Finder;

// ---- The nests ----

const Loop *chain_nest_of(const Forest *forest, Value access, Value memory) {
  const Loop *nest = NULL;
  for (const Loop *loop = loop_around_value(forest, access); loop && !loop_has(loop, memory);
       loop = loop->parent)
    nest = loop;
  return nest;
}

static bool describe(const Forest *forest, Temporary *temporary) {
  temporary->accesses = temporary_accesses(temporary->memory);
  FOR_EACH (access, temporary->accesses) {
    const Loop *nest = chain_nest_of(forest, access, temporary->memory);
    if (!nest || nest->parent != loop_around_value(forest, temporary->memory))
      return false;
    if (!temporary->first || nest->number < temporary->first->number)
      temporary->first = nest;
    if (!temporary->last || nest->number > temporary->last->number)
      temporary->last = nest;
  }
  return temporary->first != temporary->last;
}

// The only successor that does not stop the program, or null.
static Block way_on(Block block) {
  Block found = NULL;
  FOR_EACH_OF (next, ir_successors(block))
    if (!ir_block_stops(next)) {
      if (found)
        return NULL;
      found = next;
    }
  return found;
}

const Loop *chain_next_nest(const Forest *forest, const Loop *nest, Block **between) {
  for (Block block = nest->exit; block; block = way_on(block)) {
    const Loop *loop = loop_around(forest, block);
    if (loop && loop->header == block)
      return loop->parent == nest->parent && loop->number > nest->number ? loop : NULL;
    if (arrlen(ir_predecessors(block)) != 1)
      return NULL;
    arrput(*between, block);
  }
  return NULL;
}

// Whether the earlier links may run after the instruction.
static bool can_be_passed(Finder *finder, Access *earlier, Value instruction) {
  if (call_has(instruction, CALLEE_FREES))
    arrput(finder->chain.releases, instruction);
  if (instruction_is_plain_load(instruction))
    return !memory_may_change(finder->forest->region, earlier, instruction);
  return ir_is_pure(instruction) || LLVMIsATerminatorInst(instruction) ||
         call_has(instruction, CALLEE_ALLOCATES) || call_has(instruction, CALLEE_FREES);
}

// Returns the last nest that the chain must reach for the temporaries that this one starts.
static const Loop *add_link(Finder *finder, const Loop *nest, const Loop *end) {
  arrput(finder->chain.links, (Link){nest});
  FOR_EACH (temporary, finder->all)
    if (temporary.first == nest) {
      arrput(finder->own, temporary);
      arrput(finder->chain.temporaries, temporary.memory);
      if (temporary.last->number > end->number)
        end = temporary.last;
    }
  return end;
}

static bool find_links(Finder *finder, const Loop *nest) {
  Access *earlier = NULL;
  for (const Loop *end = add_link(finder, nest, nest); nest != end;
       end = add_link(finder, nest, end)) {
    Block *between = NULL;
    FOR_EACH_OF (access, memory_accesses(nest->blocks))
      arrput(earlier, access);
    nest = chain_next_nest(finder->forest, nest, &between);
    if (!nest || nest->number > end->number)
      return false;
    FOR_EACH_OF (instruction, ir_instructions_of(between))
      if (!can_be_passed(finder, earlier, instruction))
        return false;
  }
  return true;
}

// ---- Their levels ----

// Gives an access's shape, and the loops that it steps with, outermost first. Null unless those are
// the nest and one loop within the other, each with a stride of its own.
static const Loop **read_access(const Forest *forest, const Loop *nest, Value access,
                                Shape *shape) {
  Affine affine = {forest, nest, NULL};
  Site site = site_describe(&affine, (Access){access, ir_address_of(access)});
  const Loop **levels = NULL, *loop = nest;
  *shape = site.shape;
  if (site_is_irregular(&site))
    return NULL;
  for (; arrlen(levels) < arrlen(shape->strides);
       loop = loop->children ? loop->children[0] : NULL) {
    if (!loop || !arrlen(shape_coefficient(shape, loop)) ||
        (levels && arrlen(loop->parent->children) != 1))
      return NULL;
    FOR_EACH (outer, levels)
      if (polynomials_are_equal(shape_coefficient(shape, outer), shape_coefficient(shape, loop)))
        return NULL;
    arrput(levels, loop);
  }
  return levels;
}

// Puts the loops in the order of the layout's strides.
static const Loop **match_levels(const Layout *layout, const Shape *shape, const Loop **loops) {
  const Loop **levels = NULL;
  FOR_EACH (stride, layout->strides)
    FOR_EACH (loop, loops)
      if (polynomials_are_equal(stride, shape_coefficient(shape, loop)))
        arrput(levels, loop);
  return levels;
}

static void set_layout(Layout *layout, const Link *link, Value access, const Shape *shape) {
  layout->sample = access;
  layout->rest = shape->rest;
  FOR_EACH (level, link->levels)
    arrput(layout->strides, shape_coefficient(shape, level));
}

// Gives the link its levels or the temporary its layout, whichever is missing, and holds the access
// to both.
static bool tie(const Forest *forest, Link *link, Layout *layout, Value access) {
  Shape shape;
  const Loop **loops = read_access(forest, link->nest, access, &shape);
  if (!link->levels)
    link->levels = layout->sample ? match_levels(layout, &shape, loops) : loops;
  if (!layout->sample)
    set_layout(layout, link, access, &shape);
  if (!loops || arrlen(loops) != arrlen(link->levels) || arrlen(loops) != arrlen(layout->strides))
    return false;
  FOR_EACH (level, link->levels)
    if (!polynomials_are_equal(shape_coefficient(&shape, level), layout->strides[level_index]))
      return false;
  return polynomials_are_equal(shape.rest, layout->rest) &&
         ir_accessed_bytes(access) == ir_accessed_bytes(layout->sample);
}

// A link that is not the last takes its levels from a temporary that a later one uses.
static bool tie_link(Finder *finder, Link *link) {
  bool is_last = link == &arrlast(finder->chain.links);
  for (int round = 0; round < 2; round++)
    FOR_EACH (temporary, finder->own) {
      Layout *layout = &finder->layouts[temporary_index];
      FOR_EACH (access, temporary.accesses)
        if (loop_has(link->nest, access) && (is_last || link->levels || layout->sample) &&
            !tie(finder->forest, link, layout, access))
          return false;
    }
  return link->levels;
}

static bool find_levels(Finder *finder) {
  finder->layouts = arena_allocate(arrlen(finder->own) * sizeof(Layout));
  for (ptrdiff_t i = arrlen(finder->chain.links) - 1; i >= 0; i--)
    if (!tie_link(finder, &finder->chain.links[i]))
      return false;
  return true;
}

// ---- Their code ----

static const Loop *innermost_level(const Link *link) {
  const Loop *innermost = link->nest;
  FOR_EACH (level, link->levels)
    if (loop_is_within(level, innermost))
      innermost = level;
  return innermost;
}

static bool is_regular(const Forest *forest, const Link *link) {
  FOR_EACH (level, link->levels)
    if (!level->trips || level->directive ||
        (level != link->nest && !loop_always_runs(forest, level->parent, level->preheader)))
      return false;
  FOR_EACH_OF (instruction, ir_instructions_of(link->nest->blocks))
    if (intrinsic_of(instruction) != INTRINSIC_NONE)
      return false;
  return true;
}

static bool is_own(const Finder *finder, Access access) {
  FOR_EACH (temporary, finder->chain.temporaries)
    if (access.address && memory_base(access.address) == temporary)
      return true;
  return false;
}

// All of such a link runs once for each iteration of the innermost level. Lists its effects.
static bool can_join_last(const Finder *finder, const Link *link, Access **effects) {
  FOR_EACH (level, link->levels)
    if (!loop_can_be_pinned(level))
      return false;
  FOR_EACH_OF (access, memory_accesses(link->nest->blocks)) {
    if (access.writes && !loop_has(innermost_level(link), access.instruction))
      return false;
    if (access.writes && !is_own(finder, access))
      arrput(*effects, access);
  }
  return true;
}

// What the last link does between its levels must not come before what it now follows.
static bool can_take_others(const Finder *finder, const Link *link, Access *effects) {
  const Forest *forest = finder->forest;
  FOR_EACH_OF (access, memory_accesses(link->nest->blocks)) {
    Value instruction = access.instruction;
    if (loop_has(innermost_level(link), instruction))
      continue;
    const Loop *level = loop_around_value(forest, instruction);
    if (!instruction_is_plain_load(instruction)) {
      if (effects || !level || !level->children ||
          !shim_dominates(forest->analyses, level->children[0]->header, ir_block_of(instruction)))
        return false;
    } else if (memory_may_change(forest->region, effects, instruction)) {
      return false;
    }
  }
  return true;
}

static bool can_be_merged(const Finder *finder) {
  Link *links = finder->chain.links;
  Access *effects = NULL;
  FOR_EACH (link, links)
    if (!is_regular(finder->forest, &link) ||
        (link_index < arrlen(links) - 1 && !can_join_last(finder, &link, &effects)))
      return false;
  return can_take_others(finder, &arrlast(links), effects);
}

// ---- All chains ----

static bool is_taken(Set *taken, const Loop *loop) {
  for (; loop; loop = loop->parent)
    if (set_has(taken, loop))
      return true;
  return false;
}

Chain *chains_find(const Forest *forest) {
  Temporary *all = NULL;
  Set *starts = NULL, *taken = NULL;
  FOR_EACH_OF (memory, temporaries_in(forest->function)) {
    Temporary temporary = {memory};
    if (describe(forest, &temporary)) {
      arrput(all, temporary);
      set_add(&starts, temporary.first);
    }
  }
  Chain *chains = NULL;
  FOR_EACH (loop, forest->loops) {
    Finder finder = {forest, all};
    if (!set_has(starts, loop) || is_taken(taken, loop) || !find_links(&finder, loop) ||
        !find_levels(&finder) || !can_be_merged(&finder))
      continue;
    arrput(chains, finder.chain);
    FOR_EACH (link, finder.chain.links)
      set_add(&taken, link.nest);
  }
  return chains;
}
