// A file of C between a time loop and its kernels.
void drive(void);

void drive_twice(void) {
  drive();
  drive();
}
