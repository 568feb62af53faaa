int main(void) {
  int a[100] = {[40] = 1}, found = -1;
#pragma acc parallel loop
  for (int i = 0; i < 100; i++)
    if (a[i])
      found = i;
  return found != 40; // EXPECT error stale-host: `copy(found)`
}
