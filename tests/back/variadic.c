// Device routines take a variable number of arguments, of any type, and hand their lists on.
// RUN: %{check} accord-cc -O2 %s
// RUN: %{check} accord-cc %s
#include <stdarg.h>
#include <stdio.h>

typedef struct Pair {
  int count;
  double weight;
} Pair;

typedef struct Large {
  long words[5];
} Large;

static double sum_list(const char *kinds, va_list list) {
  double total = 0;
  for (; *kinds; kinds++)
    if (*kinds == 'i') {
      total += va_arg(list, int);
    } else if (*kinds == 'd') {
      total += va_arg(list, double);
    } else if (*kinds == 'p') {
      total += *va_arg(list, int *);
    } else if (*kinds == 's') {
      Pair pair = va_arg(list, Pair);
      total += pair.count * pair.weight;
    } else {
      total += va_arg(list, Large).words[4];
    }
  return total;
}

#pragma acc routine seq
double twice_the_sum(const char *kinds, ...) {
  va_list list, copy;
  va_start(list, kinds);
  va_copy(copy, list);
  double total = sum_list(kinds, list) + sum_list(kinds, copy);
  va_end(copy);
  va_end(list);
  return total;
}

int main(void) {
  double found[64];
#pragma acc parallel loop copyout(found)
  for (int i = 0; i < 64; i++) {
    int own = 3 * i;
    found[i] = twice_the_sum("idpslis", i, 0.5, &own, (Pair){i, 0.25}, (Large){{0, 0, 0, 0, 100}},
                             (char)7, (Pair){2, 8}) +
               twice_the_sum("");
  }
  for (int i = 0; i < 64; i++)
    if (found[i] != 2 * (4.25 * i + 123.5))
      return printf("%d: %g\n", i, found[i]);
  puts("ok");
}
