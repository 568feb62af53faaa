// Routines and data that routines.c uses from another file.
int factor = 3;
#pragma acc declare copyin(factor)

#pragma acc routine seq
int scaled(int value) {
  return factor * value;
}

#pragma acc routine vector
void scale_row(int *row, int n) {
#pragma acc loop vector
  for (int i = 0; i < n; i++)
    row[i] = scaled(row[i]);
}
