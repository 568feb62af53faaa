// Runs tasks in the order in which they come, on threads that last only while there are any.
#include "runtime/devices/background.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

// The program is at work too, and may be one of many ranks on its node.
enum { MOST_WORKERS = 4 };

// Nothing else is locked under it.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t progress = PTHREAD_COND_INITIALIZER;
static AccordTask *waiting;
static int workers;

static void *work(void *unused) {
  pthread_mutex_lock(&lock);
  while (waiting) {
    AccordTask *task = waiting;
    waiting = task->next;
    task->is_running = true;
    pthread_mutex_unlock(&lock);
    task->run(task->argument);
    pthread_mutex_lock(&lock);
    task->is_running = false;
    pthread_cond_broadcast(&progress);
  }
  workers--;
  pthread_cond_broadcast(&progress);
  pthread_mutex_unlock(&lock);
  return unused;
}

// The program's signals stay with its own threads.
static void add_worker(void) {
  sigset_t all, former;
  pthread_t thread;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &former);
  if (pthread_create(&thread, NULL, work, NULL) == 0) {
    pthread_detach(thread);
    workers++;
  }
  pthread_sigmask(SIG_SETMASK, &former, NULL);
}

static void settle(void) {
  pthread_mutex_lock(&lock);
  waiting = NULL;
  while (workers)
    pthread_cond_wait(&progress, &lock);
  pthread_mutex_unlock(&lock);
}

// Another thread may have submitted a task since the workers were settled.
static void start_anew_in_child(void) {
  pthread_mutex_init(&lock, NULL);
  pthread_cond_init(&progress, NULL);
  waiting = NULL;
  workers = 0;
}

// Exit handlers run in reverse, so this one comes before those of the libraries that tasks use.
static void watch_process(void) {
  pthread_atfork(settle, NULL, start_anew_in_child);
  atexit(settle);
}

// The link that leads to the task, or else the last.
static AccordTask **link_to(const AccordTask *task) {
  AccordTask **link = &waiting;
  while (*link && *link != task)
    link = &(*link)->next;
  return link;
}

void accord_task_submit(AccordTask *task) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, watch_process);
  pthread_mutex_lock(&lock);
  task->next = NULL;
  *link_to(task) = task;
  if (workers < MOST_WORKERS)
    add_worker();
  pthread_mutex_unlock(&lock);
}

void accord_task_withdraw(AccordTask *task) {
  pthread_mutex_lock(&lock);
  AccordTask **link = link_to(task);
  if (*link)
    *link = task->next;
  while (task->is_running)
    pthread_cond_wait(&progress, &lock);
  pthread_mutex_unlock(&lock);
}
