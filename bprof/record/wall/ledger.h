/* Where one thread spent its time off the CPU, worked out from a series of looks at it.
 *
 * The scheduler's account gives the amount exactly, and the looks only share it out. They could not
 * give it themselves: on a busy machine, we tend to get a CPU just when the thread gives one up. */
#ifndef BPROF_RECORD_WALL_LEDGER_H
#define BPROF_RECORD_WALL_LEDGER_H

#include "record/proc.h"

typedef struct {
  GBytes *places; /* StackPlace; empty for time that no look explains */
  bool is_truncated;
  uint64_t samples;
  double known_ns;    /* between looks that it did not stir */
  double glimpsed_ns; /* estimated for the ends of such stays, and for waits that one look saw */
  double brief_ns;    /* the part of that for the latter */
} Wait;

typedef struct {
  int64_t time_ns;
  int64_t interval_ns; /* what this look stands for */
  Schedule schedule;
} Look;

typedef struct {
  pid_t tid;
  char name[THREAD_NAME_SIZE];
  GHashTable *waits; /* Wait by its places */
  Wait *current;     /* where the last look found it blocked, or NULL */
  bool has_stayed;   /* the look before found it there too */
  bool has_looked;
  Look last;
  double off_cpu_ns;     /* not yet shared out */
  double ready_ns;       /* the part of it in the run queue, since ledger_find_preemption */
  double preempted_ns;   /* the part of it that belongs to the lines that were running */
  double unseen_wake_ns; /* the part of it in the run queue after waits that no look saw */
  double glimpses;       /* since ledger_find_preemption */
  double variance;       /* of the sum of all glimpsed_ns */
  Switches switches;
  double wake_share; /* of the time in the run queue, at the latest split */
} Ledger;

Ledger *ledger_new(pid_t tid);
void ledger_free(Ledger *ledger);

/* Whether the thread is where the last look found it blocked. If so, this look is booked. */
bool ledger_book_if_unmoved(Ledger *ledger, const Look *look);

/* Books any other look. `places` is NULL unless the thread is blocked. */
void ledger_book(Ledger *ledger, const Look *look, const GArray *places, bool is_truncated);

/* Leaves out the time up to the next look, as for a pause. */
void ledger_skip(Ledger *ledger);

/* Splits the time in the run queue by cause. That after a wake-up belongs to the call that blocked,
 * and the rest goes to preempted_ns. */
void ledger_find_preemption(Ledger *ledger, Switches switches);

/* The same for a thread that is gone, by the latest split. */
void ledger_guess_preemption(Ledger *ledger);

/* Takes preempted_ns out of the ledger. */
double ledger_take_preemption(Ledger *ledger);

/* Shares out what is left, so that each Wait's time is in its known_ns. */
void ledger_close(Ledger *ledger);

#endif
