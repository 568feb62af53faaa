// Clauses that name one element, and lambdas' captures.
// RUN: %{check} accord-c++ -O2 %s
#include "Inputs/expect.h"
#include <map>

struct Holder {
  char before;
  int *cells;
};

static void element_of_member(int index) {
  int cells[4] = {1, 2, 3, 4};
  Holder holder = {0, cells};
#pragma acc serial copyin(holder) copy(holder.cells[index])
  holder.cells[index] *= 10;
  EXPECT(cells[index] == 10 * (index + 1) && holder.cells == cells);
}

static void element_of_map() {
  std::map<int, int> counts = {{7, 1}};
  int *count = &counts[7];
#pragma acc serial copy(counts[7])
  ++*count;
  EXPECT(counts.size() == 1 && counts[7] == 2);
}

static void first_capture() {
  int table[3] = {1, 2, 3};
  [table]() mutable {
    int seen = 0;
#pragma acc serial firstprivate(table) copyout(seen)
    {
      table[2] = 10;
      seen = table[table[1]];
    }
    EXPECT(seen == 10 && table[2] == 3);
  }();
}

static void firstprivate_lambda() {
  int cells[N], out[N], *pointer = cells;
  EACH(i) cells[i] = i;
  auto twice = [=](int i) { return 2 * pointer[i]; };
#pragma acc parallel loop copyin(pointer[0 : N]) firstprivate(twice)
  EACH(i) out[i] = twice(i);
  EXPECT_EACH(i, out[i] == 2 * i);
}

struct alignas(64) Line {
  int first;
};

static void aligned_capture() {
  auto misalignment = [line = Line{1}]() {
    const void *volatile address = &line;
    return (long)address % 64;
  };
  long seen = -1;
#pragma acc serial copyout(seen)
  seen = misalignment();
  EXPECT(seen == 0);
}

int main() {
  element_of_member(0);
  element_of_member(2);
  element_of_map();
  first_capture();
  aligned_capture();
  firstprivate_lambda();
  EXPECT(!APART || !acc_is_present(nullptr, 8));
  puts("ok");
}
