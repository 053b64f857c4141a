#include "record/wall/ledger.h"

#include "record/clock.h"

#include <math.h>

/* The scheduler's account of a running thread is up to one kernel tick old. */
#define ACCOUNT_LAG_NS (10 * MILLISECOND_NS)

/* How finely time in the run queue follows the program from one phase to the next. */
#define BACKLOG_NS (20 * MILLISECOND_NS)

/* For how long a brief wait that a look saw stands for those that slip between looks. */
#define BRIEF_MEMORY_NS SECOND_NS

/* How far the waits that looks saw may be scaled up: by chance, and by the bias of a busy machine.
 * More than that is time that they do not explain, such as a hypervisor takes. */
#define MAX_DEVIATIONS 4
#define MAX_BIAS 1.5

static void add_span(const Ledger *ledger, Span span) {
  if (span.weight_ns <= 0)
    return;
  if (!span.site)
    span.site = journal_add_site(ledger->journal, &(WaitSite){.thread = ledger->thread});
  journal_add_span(ledger->journal, &span);
}

bool ledger_book_if_unmoved(Ledger *ledger, const Look *look) {
  if (!ledger->stay.site || !schedule_is_unchanged(&ledger->last.schedule, &look->schedule))
    return false;
  ledger->stay.looks++;
  ledger->last = *look;
  return true;
}

/* The thread was blocked until `end_ns` at least, and then waited `wake_ns` for a CPU. */
static void end_stay(Ledger *ledger, int64_t end_ns, int64_t wake_ns) {
  const Stay *stay = &ledger->stay;
  int64_t start_ns = stay->first.time_ns, unseen_ns = stay->first.interval_ns;
  add_span(ledger,
           (Span){stay->site, SPAN_BLOCKED, stay->looks - 1, start_ns, end_ns, end_ns - start_ns});
  add_span(ledger, (Span){stay->site, SPAN_GLIMPSED, 1, start_ns - unseen_ns / 2,
                          end_ns + unseen_ns / 2, unseen_ns});
  add_span(ledger, (Span){stay->site, SPAN_WOKEN, 0, end_ns, end_ns + wake_ns, wake_ns});
  ledger->glimpsed_ns += unseen_ns;
  ledger->variance += (double)unseen_ns * unseen_ns;
  if (stay->looks == 1) {
    Backlog *backlog = &ledger->backlog;
    memmove(backlog->brief_sites + 1, backlog->brief_sites,
            sizeof backlog->brief_sites - sizeof(WaitSite *));
    backlog->brief_sites[0] = stay->site;
    backlog->brief_count++;
    backlog->brief_ns = start_ns;
  }
  ledger->stay = (Stay){0};
}

static void add_to_backlog(Backlog *backlog, int64_t from_ns, int64_t to_ns, int64_t ready_ns) {
  if (ready_ns <= 0)
    return;
  if (backlog->ready_ns == 0)
    backlog->from_ns = from_ns;
  backlog->to_ns = to_ns;
  backlog->ready_ns += ready_ns;
}

static void book_time_since_last(Ledger *ledger, const Look *look) {
  const Look *last = &ledger->last;
  int64_t off_cpu_ns =
      look->time_ns - last->time_ns - (look->schedule.running_ns - last->schedule.running_ns);
  int64_t ready_ns = look->schedule.ready_ns - last->schedule.ready_ns, wake_ns = 0;
  ledger->blocked_ns += off_cpu_ns - ready_ns;
  if (ledger->stay.site) {
    /* A woken thread seems unmoved until it runs. So a wait for a CPU that does not fit after the
     * last look began before it, and is taken back from the stay. */
    int64_t early_ns =
        CLAMP(ready_ns - MAX(off_cpu_ns, 0), 0, last->time_ns - ledger->stay.first.time_ns);
    wake_ns = MAX(early_ns, ready_ns / MAX(look->schedule.turns - last->schedule.turns, 1));
    ledger->blocked_ns += early_ns;
    end_stay(ledger, last->time_ns - early_ns, wake_ns);
  }
  add_to_backlog(&ledger->backlog, last->time_ns, look->time_ns, ready_ns - wake_ns);
}

static void book_first_look(Ledger *ledger, const Look *look, bool is_blocked) {
  const Schedule *schedule = &look->schedule;
  if (ledger->is_newborn)
    add_to_backlog(&ledger->backlog, look->time_ns - schedule->running_ns - schedule->ready_ns,
                   look->time_ns, schedule->ready_ns);
  /* It may have been blocked for long, but not during the recording. */
  if (is_blocked)
    ledger->blocked_ns += look->interval_ns;
  if (ledger->first_ns == 0)
    ledger->first_ns = look->time_ns;
}

void ledger_book(Ledger *ledger, const Look *look, const WaitSite *site) {
  /* A wait for a CPU enters the account only when it ends, and must not pass for blocked time. */
  if (ledger->has_looked && !site &&
      schedule_is_unchanged(&ledger->last.schedule, &look->schedule)) {
    ledger->queued_until_ns = look->time_ns;
    return;
  }
  /* The account runs backwards only where another thread has taken this one's id. */
  if (look->schedule.running_ns < ledger->last.schedule.running_ns)
    ledger_skip(ledger);
  if (ledger->has_looked)
    book_time_since_last(ledger, look);
  else
    book_first_look(ledger, look, site);
  ledger->has_looked = true;
  ledger->last = *look;
  ledger->stay = (Stay){.site = site, .first = *look, .looks = 1};
  ledger->backlog.stays += site != NULL;
}

bool ledger_has_backlog(const Ledger *ledger) {
  return ledger->backlog.ready_ns > 0 &&
         ledger->last.time_ns - ledger->backlog.from_ns >= BACKLOG_NS;
}

/* Waits that slipped between our looks were brief, so their wake-ups go with the brief ones that
 * were seen. Without any, the lines that ran are the best that we know. */
static void write_backlog(Ledger *ledger) {
  Backlog *backlog = &ledger->backlog;
  bool knows_brief =
      backlog->brief_sites[0] && backlog->from_ns - backlog->brief_ns < BRIEF_MEMORY_NS;
  double wake_ns = knows_brief ? backlog->ready_ns * backlog->wake_share : 0;
  unsigned count = CLAMP(backlog->brief_count, 1, BRIEF_SITE_COUNT);
  for (unsigned i = 0; i < count; i++)
    add_span(ledger, (Span){backlog->brief_sites[i], SPAN_WOKEN, 0, backlog->from_ns,
                            backlog->to_ns, wake_ns / count});
  add_span(ledger, (Span){NULL, SPAN_PREEMPTED, 0, backlog->from_ns, backlog->to_ns,
                          backlog->ready_ns - wake_ns});
  backlog->ready_ns = 0;
  backlog->brief_count = 0;
}

void ledger_split_backlog(Ledger *ledger, Switches switches) {
  Backlog *backlog = &ledger->backlog;
  double unseen = switches.blocked - backlog->switches.blocked - backlog->stays;
  double preempted = MAX(switches.preempted - backlog->switches.preempted, 0);
  backlog->wake_share = unseen > 0 ? unseen / (unseen + preempted) : 0;
  backlog->switches = switches;
  backlog->stays = 0;
  write_backlog(ledger);
}

/* No account will tell of a wait for a CPU that is not over, so the looks must. */
void ledger_skip(Ledger *ledger) {
  int64_t last_ns = ledger->last.time_ns, queued_ns = ledger->queued_until_ns - last_ns;
  if (ledger->stay.site) {
    int64_t end_ns = ledger->stay.woken_ns ? ledger->stay.woken_ns : last_ns;
    end_stay(ledger, end_ns, last_ns - end_ns);
  } else if (ledger->has_looked && queued_ns > ACCOUNT_LAG_NS) {
    add_to_backlog(&ledger->backlog, last_ns, ledger->queued_until_ns, queued_ns);
  }
  write_backlog(ledger);
  ledger->has_looked = ledger->is_newborn = false;
}

void ledger_close(Ledger *ledger) {
  ledger_skip(ledger);
  double most_ns = MAX_BIAS * ledger->glimpsed_ns + MAX_DEVIATIONS * sqrt(ledger->variance);
  double explained_ns = CLAMP(ledger->blocked_ns, 0, most_ns);
  ledger->thread->glimpse_scale = explained_ns > 0 ? explained_ns / ledger->glimpsed_ns : 0;
  double rest_ns = ledger->blocked_ns - explained_ns;
  if (rest_ns > ACCOUNT_LAG_NS)
    add_span(ledger,
             (Span){NULL, SPAN_UNEXPLAINED, 0, ledger->first_ns, ledger->last.time_ns, rest_ns});
}
