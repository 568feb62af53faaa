// The sum of the squares below n, on the device.
long squares(int n) {
  long sum = 0;
#pragma acc parallel loop reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += (long)i * i;
  return sum;
}
