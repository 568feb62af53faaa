// Compiles the kernels of each file that imports routines, in processes that run side by side.
#include "driver/inliner.h"

#include "abi/abi.h"
#include "driver/cache.h"
#include "driver/imports.h"
#include "driver/installation.h"
#include "driver/module.h"
#include "driver/process.h"
#include "driver/ptxas.h"
#include "driver/workspace.h"
#include "support/arena.h"
#include "support/list.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/param.h>

// Each holds a module of LLVM's, and a login node has many cores but many users.
enum { MOST_JOBS_AT_ONCE = 8 };

typedef struct Job {
  Inlining inlining;
  CompileOptions options;
  Child child;
  const char *object; // its result, or null
} Job;

static bool are_all_fast(const Inlining *inlining) {
  FOR_EACH (unit, inlining->units)
    if (!unit->fast_math)
      return false;
  return true;
}

// The code is for the GPUs that its file was compiled for, whatever flags the link has.
static Job make_job(const Options *options, Inlining inlining, const char *destination) {
  const StoredUnit *importer = inlining.importer;
  CompileOptions compile = {.source = importer->source,
                            .output = path_join(workspace_new_folder(), "inlined.o"),
                            .output_kind = OUTPUT_OBJECT,
                            .library_folder = installation_folder(),
                            .assembler = &ptxas,
                            .devices = ACCORD_ON_ALL,
                            .compute_capability = importer->compute_capability,
                            .machine_code_for = importer->machine_code_for,
                            .max_registers = importer->max_registers,
                            .line_info = importer->line_info,
                            .info = options->compile.info,
                            .fast_math = are_all_fast(&inlining),
                            .fast_functions = importer->fast_functions};
  if (options->save_temps)
    compile.keep_prefix =
        arena_format("%s-%s", destination, path_with_suffix(path_name(importer->source), ""));
  return (Job){.inlining = inlining, .options = compile};
}

static int run_job(void *argument) {
  const Job *job = argument;
  ModuleRelink *run = (ModuleRelink *)installation_function(MODULE_LIBRARY, MODULE_RELINK_ENTRY);
  return run && run(&job->options, &job->inlining) ? EXIT_SUCCESS : EXIT_FAILURE;
}

static void report_failure(const Options *options, const Job *job, Outcome outcome) {
  diagnose_warning((Location){job->options.source, 0, 0},
                   "the routines of other files could not be inlined, and so the GPU's driver "
                   "links them as the program runs");
  if (options->verbose)
    process_show(outcome);
  else
    diagnose_help("-v shows why");
}

// Gives its object, or null. One that came with messages is not kept, since they would be lost.
static const char *finish_job(const Options *options, const Job *job) {
  Outcome outcome = process_await(job->child);
  if (outcome.status != 0) {
    report_failure(options, job, outcome);
    return NULL;
  }
  process_show(outcome);
  const char *object = job->options.output, *kept = cache_path(&job->inlining);
  if (!file_is_regular(object))
    return NULL;
  return kept && !*outcome.messages ? cache_keep(object, kept) : object;
}

static const char *find_in_cache(const Options *options, const Inlining *inlining) {
  const char *kept = cache_path(inlining);
  bool wants_to_watch = options->compile.info || options->save_temps;
  return kept && !wants_to_watch && file_is_regular(kept) ? kept : NULL;
}

static int jobs_at_once(void) {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0)
    return 1;
  return MIN(CPU_COUNT(&cores), MOST_JOBS_AT_ONCE);
}

// Fills in the objects of the jobs that have none.
static void run_jobs(const Options *options, Job *jobs) {
  Job **due = NULL;
  for (Job *job = jobs; job < jobs + arrlen(jobs); job++)
    if (!job->object)
      arrput(due, job);
  for (ptrdiff_t started = 0, finished = 0; finished < arrlen(due); finished++) {
    for (; started < MIN(arrlen(due), finished + jobs_at_once()); started++)
      due[started]->child = process_start_isolated(run_job, due[started]);
    due[finished]->object = finish_job(options, due[finished]);
  }
}

Words inliner_run(const Options *options, const char *linked, const char *destination) {
  Job *jobs = NULL;
  FOR_EACH_OF (inlining, imports_resolve(options, linked)) {
    arrput(jobs, make_job(options, inlining, destination));
    arrlast(jobs).object = find_in_cache(options, &inlining);
  }
  run_jobs(options, jobs);
  Words objects = NULL;
  FOR_EACH (job, jobs)
    if (job.object)
      arrput(objects, job.object);
  return objects;
}
