// Iterations that are declared independent and are not, in C.
// RUN: %{expect} %s
enum { N = 400, M = 24 };
static double a[N], b[N], grid[M][M];
static int keys[N], bins[16];
static char letters[N];

static void dependences(void) {
#pragma acc parallel loop
  for (int i = 1; i < N; i++)
    a[i] = a[i - 1] + 1; // EXPECT error race: iteration i = 1 writes it here
#pragma acc parallel loop
  for (int i = 0; i < N - 1; i++)
    a[i] = 2 * a[i + 1]; // EXPECT error race: iteration i = 0 reads it here
#pragma acc kernels loop independent collapse(2)
  for (int i = 1; i < M; i++)
    for (int j = 0; j < M; j++)
      grid[i][j] = grid[i - 1][j] + j; // EXPECT error race: iteration i = 1, j = 0 writes
#pragma acc parallel loop gang
  for (int i = 0; i < M; i++)
#pragma acc loop vector
    for (int j = 1; j < M; j++)
      grid[i][j] += grid[i][j - 1]; // EXPECT error race: iteration i = 0, j = 2
}

static void shift(double *to, const double *from) {
#pragma acc parallel loop present(to[0:N], from[0:N])
  for (int i = 0; i < N - 1; i++)
    to[i] = from[i + 1] + 1; // EXPECT error race: `to[2]`
}

static void aliases(void) {
#pragma acc data copy(a, b)
  {
    shift(a, b);
    shift(a, a);
  }
}

static void updates(void) {
  double total = 0;
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    bins[keys[i]]++; // EXPECT error race: atomic update
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    letters[i / 2] += 1; // EXPECT error race: `letters[0]`
#pragma acc parallel loop copy(total)
  for (int i = 0; i < N; i++)
    total += a[i]; // EXPECT error race: reduction(+:total)
}

static void half_atomic(void) {
  int count = 0;
#pragma acc parallel loop copy(count)
  for (int i = 0; i < N; i++) {
#pragma acc atomic update
    count++; // EXPECT error race: atomic capture
    b[count - 1] = i;
  }
}

static void scratch(void) {
  double work[M];
#pragma acc parallel loop gang private(work)
  for (int i = 0; i < M; i++)
#pragma acc loop vector
    for (int j = 0; j < M; j++) {
      for (int k = 0; k < M; k++)
        work[k] = j + k; // EXPECT error race: private(work)
      grid[i][j] = work[j] + 1;
    }
}

static void carried(void) {
  int count = 0;
  double last = 0;
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    if (keys[i] > 8)
      b[count++] = i; // EXPECT error race: `count`
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
    if (keys[i] > 8)
      last = i;
    b[i] = last; // EXPECT error race: `last`
  }
}

static void between_gangs(void) {
#pragma acc parallel create(a) copyout(b)
  {
#pragma acc loop gang
    for (int i = 0; i < N; i++)
      a[i] = i; // EXPECT error race: a construct of its own
#pragma acc loop gang
    for (int i = 0; i < N; i++)
      b[i] = 2 * a[N - 1 - i];
  }
#pragma acc parallel num_gangs(4) copy(b)
  b[0] += 1; // EXPECT error race: another gang
}

#pragma acc routine vector
__attribute__((noinline)) static void accumulate(double *row) {
#pragma acc loop vector
  for (int j = 0; j < M; j++)
    row[0] += j; // EXPECT error race: `accumulate` is called here
}

#pragma acc routine seq
__attribute__((noinline)) static void bump(int *counter) {
  *counter += 1; // EXPECT error race: `bump` is called here
}

static void in_routines(void) {
#pragma acc parallel loop gang
  for (int i = 0; i < M; i++)
    accumulate(grid[i]);
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    bump(&bins[keys[i]]);
}

static void generosity(double *pointer) {
  int found = 0, sum = 0, i;
  double temporary;
#pragma acc parallel loop copy(found)
  for (i = 0; i < N; i++)
    if (keys[i] > 8)
      found = 1; // EXPECT warning race: with the same value
#pragma acc parallel loop // EXPECT warning race: reduction(+:sum)
  for (i = 0; i < N; i++)
    sum += keys[i];
#pragma acc kernels loop independent // EXPECT warning race: private(temporary)
  for (i = 0; i < N; i++) {
    temporary = a[i];
    b[i] = temporary * temporary;
  }
#pragma acc parallel loop copyin(i) // EXPECT warning race: `i` is a loop index
  for (i = 0; i < N; i++)
    b[i] = sum;
#pragma acc parallel loop // EXPECT warning not-present: copy(pointer[0:n])
  for (i = 0; i < N; i++)
    pointer[i] = i;
}

int main(void) {
  for (int i = 0; i < N; i++)
    keys[i] = i * 7 % 16;
  dependences();
  aliases();
  updates();
  half_atomic();
  scratch();
  carried();
  between_gangs();
  in_routines();
  generosity(a);
}
