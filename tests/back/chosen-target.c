// One lane does a copy or a fill that may go to either of a gang's variables, and all must see it.
// RUN: %{check} accord-cc -O2 %s
#include <stdio.h>
#include <string.h>

enum { GANGS = 4, LANES = 64, WIDTH = 8 };

typedef struct {
  int v[WIDTH];
} Row;

int main(void) {
  Row from = {{1, 2, 3, 4, 5, 6, 7, 8}};
  int copied[GANGS][LANES], filled[GANGS][LANES];
#pragma acc parallel loop gang copyin(from) copyout(copied, filled)
  for (int i = 0; i < GANGS; i++) {
    Row a = {{0}}, b = {{0}}, c = from, d = from;
    *(i % 2 ? &a : &b) = from;
    memset(i % 2 ? &c : &d, 0, sizeof(Row));
#pragma acc loop vector
    for (int j = 0; j < LANES; j++) {
      copied[i][j] = 10 * a.v[j % WIDTH] + b.v[j % WIDTH];
      filled[i][j] = c.v[j % WIDTH] + 10 * d.v[j % WIDTH];
    }
  }
  int wrong = 0;
  for (int i = 0; i < GANGS; i++)
    for (int j = 0; j < LANES; j++) {
      int expected = (i % 2 ? 10 : 1) * from.v[j % WIDTH];
      wrong += (copied[i][j] != expected) + (filled[i][j] != expected);
    }
  puts(wrong ? "wrong" : "ok");
}
