// The timing summary, the notifications, the trace and the callbacks.
// RUN: %{program}
// RUN: env NV_ACC_TIME=1 %t 2>&1 | FileCheck %s --check-prefix TIME
// TIME: Accelerator Kernel Timing data
// TIME: add_one SIM devicenum=0
// TIME-NEXT: time(us):
// TIME-NEXT: compute region reached 4 times
// TIME-NEXT: kernel launched 4 times
// TIME-NEXT: grid: [2] block: [64]
// TIME-NEXT: device time(us): total={{[0-9]+}} max={{[0-9]+}} min={{[0-9]+}} avg=
// TIME-NEXT: elapsed time(us):
// TIME-NEXT: data region reached 8 times
// TIME-NEXT: data copyin transfers: 4
// TIME: data copyout transfers: 4
// TIME: Costliest kernels
// TIME-NEXT: 4 x {{.*}}: parallel in add_one
// TIME: Costliest transfers
// TIME: Copied again unchanged
// TIME-NEXT: upload of `data[0:count]`, 1600 bytes: 2 of 4 times
// TIME-NEXT: help:
//
// RUN: env PGI_ACC_NOTIFY=3 %t 2>&1 | FileCheck %s --check-prefix NOTIFY
// NOTIFY: upload sim data file={{.*}} function=add_one line={{.*}} variable=data bytes=400
// NOTIFY-NEXT: launch sim kernel {{.*}} num_gangs=2 num_workers=1 vector_length=64 grid=2 block=64
// NOTIFY-NEXT: download sim data
// NOTIFY: launch sim kernel {{.*}} queue=5
//
// RUN: env ACCORD_TRACE=%t.json PMI_RANK=2 %t
// RUN: python3 -m json.tool %t.2.json | FileCheck %s --check-prefix TRACE
// TRACE: "accordTraceVersion": 1,
// TRACE-NEXT: "rank": 2,
// TRACE: "cat": "kernel",
// TRACE: "name": "sim 0 queue 5"
// TRACE: "cat": "download",
//
// RUN: %{cc} -shared -fPIC %S/Inputs/tool.c -o %t.so
// RUN: env ACC_PROFLIB=%t.so %t | FileCheck %s --check-prefix TOOL
// TOOL: 1 2 16 10 8 6 20 data:400 21 11 8 18 increment:2 19 kept 12 22 data:400 23 7 9 13 17
// TOOL-SAME: 13 17 5 {{$}}
#include "harness.h"

int main(void) {
  static int data[100];
  for (int i = 0; i < 3; i++)
    add_one(data, 100, acc_async_sync);
  add_one(data, 100, 5);
  acc_wait(5);
  return data[99] != 4;
}
