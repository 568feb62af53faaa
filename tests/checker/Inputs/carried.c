static double a[200];

int main(void) {
  double position = 0;
  int i, slot = 0;
#pragma acc parallel loop copy(i)
  for (i = 0; i < 100; i++) {
    position += 0.5;
    a[slot] = position * position;
    slot += 2;
  }
}
