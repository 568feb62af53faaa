// For programs that check themselves.
#ifndef EXPECT_H
#define EXPECT_H

#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 100 };

#define EXPECT(...)                                                                                \
  ((__VA_ARGS__) ? (void)0 : (printf("line %d: %s\n", __LINE__, #__VA_ARGS__), exit(1)))
#define EACH(i) for (int i = 0; i < N; i++)
#define EXPECT_EACH(i, ...) EACH(i) EXPECT(__VA_ARGS__)
#define ACC(...) _Pragma(#__VA_ARGS__)
// Whether the device has memory of its own.
#define APART (acc_get_device_type() == acc_device_sim || acc_get_device_type() == acc_device_nvidia)

#endif
