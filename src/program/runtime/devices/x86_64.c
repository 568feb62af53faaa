// Asks the processor what it can do, switches stacks, and reads the context of a signal.
#include "runtime/devices/x86_64.h"

#include <cpuid.h>
#include <stdint.h>
#include <string.h>
#include <ucontext.h>

enum {
  SAVED_VECTORS = 6,   // the bits of XCR0 for the XMM and YMM registers
  SAVED_REGISTERS = 6, // that a switch pushes
  STACK_ALIGNMENT = 16,
  FAULT_WAS_A_WRITE = 2, // in a page fault's error code
};

static bool has_wide_instructions(void) {
  const unsigned basic = bit_FMA | bit_MOVBE | bit_F16C | bit_OSXSAVE | bit_AVX;
  const unsigned extended = bit_AVX2 | bit_BMI | bit_BMI2;
  unsigned a, b, c, d;
  return __get_cpuid(1, &a, &b, &c, &d) && (c & basic) == basic &&
         __get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & extended) == extended &&
         __get_cpuid(0x80000001, &a, &b, &c, &d) && (c & bit_LZCNT);
}

// Needs: OSXSAVE, or the instruction traps.
static bool system_saves_vectors(void) {
  unsigned low, high;
  __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return (low & SAVED_VECTORS) == SAVED_VECTORS;
}

// Each launch asks, and cpuid is slow. Threads that race here store the same answer.
bool accord_processor_is_wide(void) {
  static _Atomic enum { UNKNOWN, PLAIN, WIDE } answer;
  if (answer == UNKNOWN)
    answer = has_wide_instructions() && system_saves_vectors() ? WIDE : PLAIN;
  return answer == WIDE;
}

// It ends with a jump, since the processor would expect a return to go back to the caller.
__attribute__((naked, noinline)) void accord_processor_switch_stacks(void **from, void *to) {
  __asm__("push %rbp\n push %rbx\n push %r12\n push %r13\n push %r14\n push %r15\n"
          "mov %rsp, (%rdi)\n mov %rsi, %rsp\n"
          "pop %r15\n pop %r14\n pop %r13\n pop %r12\n pop %rbx\n pop %rbp\n"
          "pop %rcx\n jmp *%rcx");
}

// From the bottom it holds the registers to pop, the address to return to, and a null return
// address for `start`. That leaves the stack as a call would: one word short of its alignment.
void *accord_processor_new_stack(char *top, void (*start)(void)) {
  void **words = (void **)(top - (uintptr_t)top % STACK_ALIGNMENT) - 2 - SAVED_REGISTERS;
  memset((void *)words, 0, (SAVED_REGISTERS + 2) * sizeof *words);
  words[SAVED_REGISTERS] = (void *)start;
  return (void *)words;
}

bool accord_processor_fault_was_write(const void *context) {
  return ((const ucontext_t *)context)->uc_mcontext.gregs[REG_ERR] & FAULT_WAS_A_WRITE;
}
