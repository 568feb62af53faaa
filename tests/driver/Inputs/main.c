// Calls squares.c, and has no directives of its own.
#include <stdio.h>

long squares(int n);

int main(void) {
  printf("squares: %ld\n", squares(10));
  return 0;
}
