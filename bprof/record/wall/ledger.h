/* Turns a series of looks at one thread into spans of waiting. It makes no system call.
 *
 * The scheduler's account gives the amounts exactly: what is neither running time nor time in the
 * run queue is blocked time. The looks only say where that passed. They could not give the amount
 * themselves: on a busy machine, we tend to get a CPU just when the thread gives one up. */
#ifndef BPROF_RECORD_WALL_LEDGER_H
#define BPROF_RECORD_WALL_LEDGER_H

#include "record/wall/journal.h"

typedef struct {
  int64_t time_ns;
  int64_t interval_ns; /* what this look stands for */
  Schedule schedule;
} Look;

/* One wait, from the first look that found the thread in it. */
typedef struct {
  const WaitSite *site; /* NULL while there is none */
  Look first;
  uint32_t looks;
  int64_t woken_ns; /* when it was seen to be over though the thread had yet to run; or 0 */
} Stay;

enum { BRIEF_SITE_COUNT = 8 };

/* Time in the run queue that followed no wait that a look saw. It is split by cause now and then,
 * since that takes another, dearer reading. */
typedef struct {
  double ready_ns;
  int64_t from_ns, to_ns;
  Switches switches; /* as at the last split */
  int64_t stays;     /* begun since then */
  double wake_share; /* of ready_ns, at that split */
  /* The latest sites at which just one look found the thread, the newest first. */
  const WaitSite *brief_sites[BRIEF_SITE_COUNT];
  unsigned brief_count; /* since the last split */
  int64_t brief_ns;     /* when the latest was found */
} Backlog;

typedef struct {
  Journal *journal;
  SeenThread *thread;
  bool is_newborn; /* all of the scheduler's account arose during the recording */
  bool has_looked;
  int64_t first_ns;
  Look last;
  int64_t queued_until_ns; /* the latest look that found it runnable and unmoved since `last` */
  Stay stay;
  Backlog backlog;
  double blocked_ns;  /* outside the stays' spans: their two ends, and the waits that none saw */
  double glimpsed_ns; /* the looks' own estimate of that */
  double variance;    /* of that estimate */
} Ledger;

/* Whether the thread is where the last look found it blocked. If so, this look is booked. */
bool ledger_book_if_unmoved(Ledger *ledger, const Look *look);

/* Books any other look. `site` is NULL unless the thread is blocked. */
void ledger_book(Ledger *ledger, const Look *look, const WaitSite *site);

/* Whether it is time for ledger_split_backlog. */
bool ledger_has_backlog(const Ledger *ledger);
void ledger_split_backlog(Ledger *ledger, Switches switches);

/* Leaves out the time up to the next look, as for a pause. */
void ledger_skip(Ledger *ledger);

/* Writes what is left into the journal, and sets the thread's glimpse_scale. */
void ledger_close(Ledger *ledger);

#endif
