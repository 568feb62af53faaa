// A GPU's grid has at most 65535 gangs in its second and third dimensions, and sim refuses more.
// RUN: %{check} accord-cc -O2 %s
#include <stdio.h>

enum { ROWS = 70000 };

int main(void) {
  static int second[ROWS], third[ROWS];
#pragma acc parallel loop gang(dim : 2) num_gangs(1, ROWS) vector_length(1) copyout(second)
  for (int i = 0; i < ROWS; i++)
    second[i] = i;
#pragma acc parallel loop gang(dim : 3) num_gangs(1, 1, ROWS) vector_length(1) copyout(third)
  for (int i = 0; i < ROWS; i++)
    third[i] = i;
  for (int i = 0; i < ROWS; i++)
    if (second[i] != i || third[i] != i)
      return printf("row %d is wrong\n", i);
  puts("ok");
}
