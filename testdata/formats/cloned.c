/* At -O2 the hot function's symbol is churn.constprop.0, and its name in DWARF is churn. */
static volatile unsigned long sink;

/* clang-format off */
static __attribute__((noinline)) void churn(long n, int step) {
  for (long i = 0; i < n; i += step) sink = sink * 31 + i; /* hot */
}
/* clang-format on */

int main(int argc, char **argv) {
  churn(100000000L * argc, 1);
  churn(argv[0][0], 1);
  return 0;
}
