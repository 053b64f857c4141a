// Direct and mutual recursion, and two overloads of one name.
#include "clock.h"

static volatile long sink;

static long fib(int n) {
  return n < 2 ? n : fib(n - 1) + fib(n - 2); // TWO CALLS
}

static bool is_odd(int n);

static bool is_even(int n) {
  return n == 0 || is_odd(n - 1);
}

static bool is_odd(int n) {
  return n != 0 && is_even(n - 1);
}

void f(int count) {
  for (int i = 0; i < count; i++)
    sink = sink + i;
}

void f(float count) {
  for (int i = 0; i < static_cast<int>(count); i++)
    sink = sink - i;
}

int main() {
  while (cpu_time_is_below(0.1))
    sink = fib(22);
  while (cpu_time_is_below(0.2))
    for (int i = 0; i < 1000; i++)
      sink = is_even(100);
  while (cpu_time_is_below(0.3))
    f(100000);
  while (cpu_time_is_below(0.4))
    f(100000.0F);
}
