// Large arrays of bytes have a smaller table of times, which finds the same races.
// RUN: %{expect} %s
enum { N = 300000 };
static unsigned char pixels[N];

int main(void) {
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    pixels[i] = 203 + pixels[i] * i;
#pragma acc parallel loop
  for (int i = 0; i < N - 1; i++)
    pixels[i] = 1 + pixels[i + 1]; // EXPECT error race: iteration i = 0 reads it here
#pragma acc parallel loop
  for (int i = 1; i < N; i++)
    pixels[i] = 1 + pixels[i - 1]; // EXPECT error race: iteration i = 1 writes it here
}
