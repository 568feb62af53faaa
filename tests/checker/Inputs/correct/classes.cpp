// A field that owns its device copy, and a filter that points to two of them.
#include <cstdio>

class Field {
public:
  explicit Field(int n) : count(n), values(new int[n]()) {
#pragma acc enter data copyin(this[0:1]) create(values[0:n])
  }
  ~Field() {
#pragma acc exit data delete(values[0:count], this[0:1])
    delete[] values;
  }
  int &operator[](int i) {
    return values[i];
  }
  void upload() {
#pragma acc update device(values[0:count])
  }
  void download() {
#pragma acc update self(values[0:count])
  }

private:
  int count;
  int *values;
};

struct Filter {
  Field *from, *to;
  int weights[3];

  void apply(int n) {
#pragma acc enter data copyin(this[0:1])
#pragma acc enter data attach(from) attach(to)
    for (int pass = 0; pass < 2; pass++) {
      weights[1] = 2 + pass;
#pragma acc update device(weights)
#pragma acc parallel loop present(this[0:1])
      for (int i = 1; i < n - 1; i++)
        (*to)[i] += weights[0] * (*from)[i - 1] + weights[1] * (*from)[i] + (*from)[i + 1];
    }
#pragma acc exit data detach(from, to) delete(this[0:1])
  }
};

int main() {
  const int n = 500;
  Field input(n), output(n);
  for (int i = 0; i < n; i++)
    input[i] = i * i % 17;
  input.upload();
  output.upload();
  Filter{&input, &output, {3, 0, 1}}.apply(n);
  output.download();
  long checksum = 0;
  for (int i = 0; i < n; i++)
    checksum += (long)i * output[i];
  std::printf("%ld\n", checksum);
}
