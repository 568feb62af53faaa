#pragma acc routine seq
void set_element(double *element, double value) {
  *element = value;
}

void fill_on_device(double *a, int n, double value) {
#pragma acc parallel loop present(a[0:n])
  for (int i = 0; i < n; i++)
    a[i] = value;
}
