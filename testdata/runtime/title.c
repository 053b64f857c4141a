/* usage: title MS. Makes room for a title as servers do: it moves its environment to the heap, from
 * the array that it started with, and overwrites the strings there. */
#include "common.h"

int main(int argc, char **argv) {
  double ms = duration_ms(argc, argv);
  char **first = environ, *end = argv[argc - 1] + strlen(argv[argc - 1]) + 1;
  CHECK(clearenv() == 0);
  for (char **entry = first; *entry; entry++) {
    CHECK(putenv(strdup(*entry)) == 0);
    if (*entry == end)
      end += strlen(end) + 1;
  }
  memset(argv[0], 'x', end - argv[0] - 1);
  pid_t child = fork();
  spin(ms);
  if (child == 0)
    exit(0);
  wait_for_success(child);
  puts(getenv("PATH"));
}
