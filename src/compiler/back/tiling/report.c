// Says in -Minfo how a nest is tiled, and what became of its tile clause and cache directives.
#include "back/tiling/report.h"

#include "abi/abi.h"
#include "middle/info.h"

static Location location_of_nest(const Kernel *kernel) {
  return location_of(ir_terminator(ir_block_of(kernel->nests[0].counters[0])));
}

// A cache directive leaves no trace in the code. This takes those of later nests in the construct
// too, which have the last word when their turn comes.
static const Directive **find_caches(const Kernel *kernel) {
  const Directive *construct = kernel->region->construct->directive, **caches = NULL;
  FOR_EACH (directive, unit_options->directives)
    if (directive->kind == DIRECTIVE_CACHE &&
        text_equals(directive->location.file, construct->location.file) &&
        directive->location.line >= kernel->nests[0].line &&
        directive->location.line >= construct->location.line &&
        directive->location.line <= construct->end_line)
      arrput(caches, directive);
  return caches;
}

// As the region knows it; null if it has no name.
static const char *name_of(const Kernel *kernel, Value base) {
  if (ir_is(base, LLVMLoad))
    return name_of(kernel, memory_base(ir_address_of(base)));
  Value argument = LLVMIsAArgument(base) ? ir_passed_for(kernel->call, base) : NULL;
  return argument ? memory_path(kernel->region, argument).text : NULL;
}

static void add_names(const char ***names, const Kernel *kernel, Walk *walks) {
  FOR_EACH (walk, walks) {
    const char *name = name_of(kernel, memory_base(ir_address_of(walk.access)));
    bool is_new = name && walk.is_stream;
    FOR_EACH (known, *names)
      is_new = is_new && !text_equals(known, name);
    if (is_new)
      arrput(*names, name);
  }
}

static bool names_any(const Directive *cache, const char **names) {
  FOR_EACH (operand, cache->operands)
    FOR_EACH (name, names)
      if (text_equals(operand.root, name))
        return true;
  return false;
}

// The extents of the axes that are cut, the outermost first.
static const char *describe_sizes(const Space *space, bool of_patch) {
  const char *text = NULL;
  FOR_EACH (axis, space->axes)
    if (axis_extent(&axis) > 1) {
      long size = of_patch ? axis.members : axis_extent(&axis);
      text = text ? arena_format("%s by %ld", text, size) : arena_format("%ld", size);
    }
  return text;
}

static void report_staging(const Kernel *kernel, const Space *space) {
  const char **names = NULL;
  add_names(&names, kernel, space->staging.walks);
  FOR_EACH (sweep, space->sweeps)
    add_names(&names, kernel, sweep.staging.walks);
  FOR_EACH (name, names)
    info_add(kernel->region->function_name, location_of_nest(kernel),
             "Staging `%s` through shared memory", name);
  FOR_EACH_OF (cache, find_caches(kernel))
    if (names_any(cache, names))
      info_use_hint(cache);
    else
      info_explain_hint(cache, "shared memory would serve it no better");
}

void report_tiled(const Kernel *kernel, const Space *space, bool is_interchanged) {
  info_add(kernel->region->function_name, location_of_nest(kernel),
           "Loop is tiled if its sizes suit that, which is tested at launch: a gang takes %s "
           "iterations, and a lane %s",
           describe_sizes(space, false), describe_sizes(space, true));
  if (is_interchanged)
    info_add(kernel->region->function_name, location_of_nest(kernel),
             "In the tiles, the vector loop goes around the sequential loop");
  report_staging(kernel, space);
  if (space->tile)
    info_use_hint(space->tile);
}

void report_untiled(const Kernel *kernel, const char *reason) {
  FOR_EACH_OF (cache, find_caches(kernel))
    info_explain_hint(cache, reason);
  FOR_EACH (nest, kernel->nests)
    FOR_EACH (directive, nest.directives)
      if (directive)
        info_explain_hint(directive, reason);
}

void report_accumulators(const Kernel *kernel) {
  info_add(kernel->region->function_name, kernel->location,
           "Accumulating into elements in registers if the arrays are apart, which is tested at "
           "launch");
}
