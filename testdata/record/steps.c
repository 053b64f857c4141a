/* Does what its arguments say, in order: `steps spin 0.2 fork child 0.4 end wait`. */
#include "spin.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static int is(const char *word, const char *name) {
  return strcmp(word, name) == 0;
}

static double number(const char *word) {
  return strtod(word, NULL);
}

/* The child goes on with the next step, and the parent behind the next "end". */
static char **split(char **word) {
  if (fork() != 0)
    while (!is(*word, "end"))
      word++;
  return word;
}

static void announce_and_read_input(void) {
  printf("ready %d\n", getpid());
  fflush(stdout);
  while (getchar() != EOF)
    continue;
}

static void die(const char *way) {
  if (is(way, "abort"))
    abort();
  if (is(way, "_exit"))
    _exit(3);
  raise((int)number(way));
}

static void *take_steps(void *words) {
  for (char **word = words; *word && !is(*word, "end"); word++) {
    if (is(*word, "spin")) {
      SPIN(number(*++word)) /* first spin */
    } else if (is(*word, "child")) {
      SPIN(number(*++word)) /* second spin */
    } else if (is(*word, "sleep")) {
      usleep((useconds_t)(number(*++word) * 1e6)); /* the sleep */
    } else if (is(*word, "fork")) {
      word = split(word);
    } else if (is(*word, "wait")) {
      wait(NULL); /* the wait */
    } else if (is(*word, "exec")) {
      execv(word[1], word + 1);
    } else if (is(*word, "hold")) {
      announce_and_read_input();
    } else if (is(*word, "thread")) {
      pthread_create(&(pthread_t){0}, NULL, take_steps, word + 1);
      pthread_exit(NULL);
    } else if (is(*word, "hide")) {
      prctl(PR_SET_DUMPABLE, 0);
    } else if (is(*word, "die")) {
      die(*++word);
    } else if (is(*word, "clock")) {
      printf("%f\n", seconds_on(CLOCK_PROCESS_CPUTIME_ID));
      fflush(stdout);
    }
  }
  return NULL;
}

int main(int argc, char **argv) {
  take_steps(argv + (argc > 0));
  return 0;
}
