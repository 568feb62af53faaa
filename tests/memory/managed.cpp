// Every way of allocating in C and C++ gives memory that kernels can use, and that libraries can free.
// RUN: accord-c++ -std=c++17 -O2 -gpu=managed %s -o %t
// RUN: env ACCORD_NOTIFY=2 %t 2>&1 | FileCheck %s --implicit-check-not=load
// RUN: env ACC_DEVICE_TYPE=multicore %t | FileCheck %s
// RUN: accord check -std=c++17 -gpu=managed %s | FileCheck %s
// CHECK: right
#include <cassert>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>
#include <openacc.h>
#include <string>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

struct Node {
  int value;
  Node *next;
};
struct alignas(1024) Wide {
  int values[256];
};

static std::vector<int> early(100);

static void fill(int *values, int count) {
#pragma acc parallel loop present(values[0:count])
  for (int i = 0; i < count; i++)
    values[i] = i;
#pragma acc update self(values[0:count])
  assert(values[count - 1] == count - 1 && acc_deviceptr(values) == values);
}

static void allocates() {
  void *aligned;
  assert(!posix_memalign(&aligned, 4096, 400) && (uintptr_t)aligned % 4096 == 0);
  int *grown = (int *)realloc(strdup("from the library"), 400);
  assert(!strcmp((char *)grown, "from the library"));
  for (void *memory : {malloc(400), calloc(100, 4), aligned_alloc(64, 448), aligned, (void *)grown}) {
    fill((int *)memory, 100);
    int *larger = (int *)realloc(memory, 4 << 20);
    assert(larger[99] == 99);
    fill(larger, 1000);
    free(larger);
  }
  int *zeroes = (int *)calloc(100, 4), *numbers = new (std::nothrow) int[100];
  Wide *wide = new Wide;
  assert(!zeroes[99] && (uintptr_t)wide % 1024 == 0);
  for (int *values : {zeroes, numbers, wide->values, early.data()})
    fill(values, 100);
  delete wide;
  delete[] numbers;
  free(zeroes);
}

static void follows_pointers() {
  Node *list = new Node{1, new Node{2, new Node{0, nullptr}}};
#pragma acc serial
  for (Node *node = list; node->next; node = node->next)
    node->next->value += node->value;
  assert(list->next->next->value == 3);
}

static void lets_libraries_resize() {
  size_t capacity = 2;
  char *line = (char *)malloc(capacity);
  std::string text(1000, 'x');
  text += text;
  FILE *file = fmemopen(text.data(), text.size(), "r");
  assert(getline(&line, &capacity, file) == 2000 && acc_is_present(line, 2000));
  fclose(file);
  free(line);
}

static void throws() {
  volatile size_t impossible = PTRDIFF_MAX;
  try {
    void *volatile memory = operator new(impossible);
    assert(!memory);
  } catch (const std::bad_alloc &) {
    puts("right");
  }
}

int main() {
  std::thread other(allocates);
  follows_pointers();
  lets_libraries_resize();
  int status;
  if (!fork())
    _exit(std::vector<int>(1000, 7).back());
  assert(wait(&status) > 0 && WEXITSTATUS(status) == 7);
  other.join();
  throws();
}
