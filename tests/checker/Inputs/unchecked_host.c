void fill_on_host(double *a, int n, double value) {
  for (int i = 0; i < n; i++)
    a[i] = value;
}
