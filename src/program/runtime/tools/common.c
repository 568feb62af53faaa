// Keeps the tools' lock, and the numbers and words in which they agree.
#include "runtime/tools/common.h"

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

void accord_tools_lock(void) {
  pthread_mutex_lock(&lock);
}

void accord_tools_unlock(void) {
  pthread_mutex_unlock(&lock);
}

int accord_thread_number(void) {
  static _Atomic int count;
  static _Thread_local int number;
  if (!number)
    number = ++count;
  return number;
}

void accord_add_grid(AccordText *text, const AccordGeometry *geometry) {
  accord_text_add(text, "%u", geometry->gangs[0]);
  if (geometry->gangs[1] > 1 || geometry->gangs[2] > 1)
    accord_text_add(text, "x%u", geometry->gangs[1]);
  if (geometry->gangs[2] > 1)
    accord_text_add(text, "x%u", geometry->gangs[2]);
}

void accord_add_block(AccordText *text, const AccordGeometry *geometry) {
  accord_text_add(text, "%u", geometry->lanes);
  if (geometry->workers > 1)
    accord_text_add(text, "x%u", geometry->workers);
}
