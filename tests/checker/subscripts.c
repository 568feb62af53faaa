// A subscript is held to its own dimension, although the address stays within the array.
// RUN: %{expect} %s
enum { N = 12, M = 8 };
static double grid[N][M], out[N][M];
static struct { int near[4], id; } cells[N];

static void fixed_sizes(void) {
#pragma acc parallel loop collapse(2)
  for (int i = 0; i < N - 1; i++)
    for (int j = 0; j < M; j++)
      out[i][j] = grid[i][j + 1]; // EXPECT error out-of-bounds: `grid[0][8]`
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    for (int k = 0; k <= 4; k++)
      cells[i].near[k] = i; // EXPECT error out-of-bounds: `cells[...].near[4]`
}

static void variable_sizes(int n, int m, double from[n][m], double to[n][m]) {
#pragma acc parallel loop collapse(2) copyin(from[0:n][0:m]) copy(to[0:n][0:m])
  for (int i = 1; i < n; i++)
    for (int j = 0; j < m; j++)
      to[i][j] = from[i][j - 1]; // EXPECT error out-of-bounds: 1 before the start
}

static void through_the_first_row(void) {
#pragma acc parallel loop
  for (int k = 0; k < N * M; k++)
    out[0][k] = k;
}

int main(void) {
  fixed_sizes();
  variable_sizes(N, M, grid, out);
  through_the_first_row();
}
