/* The second source of foo.c's program. */
void heavy(void);
void never_called(void);

static volatile long sink;

void heavy(void) {
  /* clang-format off */
  for (long i = 0; i < 1000000; i++) sink ^= i; /* HEAVY */
  /* clang-format on */
}

void never_called(void) {
  sink = 0; /* COLD */
}
