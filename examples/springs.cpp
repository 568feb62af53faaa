// Bodies joined by springs, in a class that keeps its arrays on the device for as long as it lives.
#include <cstdio>

class Bodies {
public:
  explicit Bodies(int count)
      : count(count), position(new double[count]), velocity(new double[count]) {
    for (int i = 0; i < count; i++) {
      position[i] = 2.0 * i / (count - 1) - 1;
      velocity[i] = 0;
    }
    // The object goes first, so that its pointers can be attached to the arrays.
#pragma acc enter data copyin(this[0 : 1], position[0 : count], velocity[0 : count])
  }

  ~Bodies() {
#pragma acc exit data delete (position[0 : count], velocity[0 : count], this[0 : 1])
    delete[] position;
    delete[] velocity;
  }

  Bodies(const Bodies &) = delete;
  Bodies &operator=(const Bodies &) = delete;

  void advance(double time) {
#pragma acc parallel loop gang present(position[0 : count], velocity[0 : count])
    for (int i = 0; i < count; i++) {
      double force = 0;
#pragma acc loop vector reduction(+ : force)
      for (int j = 0; j < count; j++)
        force += position[j] - position[i];
      velocity[i] += time * force / count;
    }
#pragma acc parallel loop present(position[0 : count], velocity[0 : count])
    for (int i = 0; i < count; i++)
      position[i] += time * velocity[i];
  }

  double last_position() {
#pragma acc update self(position[count - 1 : 1])
    return position[count - 1];
  }

private:
  int count;
  double *position;
  double *velocity;
};

int main() {
  Bodies bodies(256);
  for (int step = 0; step < 100; step++)
    bodies.advance(0.01);
  std::printf("the last body has moved from 1 to %.3f\n", bodies.last_position());
}
