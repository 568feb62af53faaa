// Loads the OpenMP library and runs work on its threads.
#include "runtime/devices/threads.h"

#include "runtime/settings.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/param.h>

enum { MAX_THREADS = 4096 };

// LLVM's library has GCC's entry points too, so whichever the program already uses will serve.
static struct {
  void (*parallel)(void (*work)(void *), void *context, unsigned threads, unsigned flags);
  int (*thread_number)(void);
  int (*team_size)(void);
  int (*max_threads)(void);
  const char *path;
} openmp;

typedef struct Job {
  void (*work)(int thread, int threads, void *context);
  void *context;
} Job;

static bool bind(void *library) {
  openmp.thread_number = dlsym(library, "omp_get_thread_num");
  openmp.team_size = dlsym(library, "omp_get_num_threads");
  openmp.max_threads = dlsym(library, "omp_get_max_threads");
  void *parallel = dlsym(library, "GOMP_parallel");
  Dl_info information;
  if (!parallel || !openmp.thread_number || !openmp.team_size || !openmp.max_threads ||
      !dladdr(parallel, &information))
    return false;
  openmp.parallel = parallel;
  openmp.path = information.dli_fname;
  return true;
}

static void load(void) {
  static const char *const names[] = {"libomp.so.5", ACCORD_LIBOMP, "libomp.so", "libgomp.so.1"};
  bool is_bound = bind(RTLD_DEFAULT);
  for (size_t i = 0; !is_bound && i < sizeof names / sizeof *names; i++) {
    void *library = dlopen(names[i], RTLD_NOW | RTLD_NODELETE);
    is_bound = library && bind(library);
  }
  if (!is_bound)
    openmp.path = "libomp.so.5 was not found; on Debian, install libomp5";
}

static bool is_loaded(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load);
  return openmp.parallel;
}

int accord_threads_count(void) {
  if (!is_loaded())
    return 0;
  int64_t asked = accord_settings()->cores;
  if (asked)
    return (int)MIN(asked, MAX_THREADS);
  return openmp.max_threads();
}

const char *accord_threads_library(void) {
  is_loaded();
  return openmp.path;
}

static void run_job(void *context) {
  const Job *job = context;
  job->work(openmp.thread_number(), openmp.team_size(), job->context);
}

void accord_threads_run(int count, void (*work)(int thread, int threads, void *context),
                        void *context) {
  if (count > 1 && is_loaded())
    openmp.parallel(run_job, &(Job){work, context}, count, 0);
  else
    work(0, 1, context);
}
