#include "record/wall/ledger.h"

#include "record/clock.h"

#include <math.h>

/* The scheduler's account of a running thread is up to one kernel tick old. */
#define ACCOUNT_LAG_NS (10 * MILLISECOND_NS)

/* How far the waits that looks saw may be scaled up: by chance, and by the bias of a busy machine.
 * More than that is time that they do not explain, such as a hypervisor takes. */
#define MAX_DEVIATIONS 4
#define MAX_BIAS 1.5

/* Nor may the time in the run queue after brief waits exceed them by more than this factor. */
#define MAX_WAKE_RATIO 10

static void free_wait(void *entry) {
  g_bytes_unref(((Wait *)entry)->places);
  g_free(entry);
}

Ledger *ledger_new(pid_t tid) {
  Ledger *ledger = g_new0(Ledger, 1);
  ledger->tid = tid;
  ledger->waits = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, NULL, free_wait);
  return ledger;
}

void ledger_free(Ledger *ledger) {
  g_hash_table_unref(ledger->waits);
  g_free(ledger);
}

static Wait *wait_at(Ledger *ledger, const StackPlace *places, size_t count, bool is_truncated) {
  g_autoptr(GBytes) key = g_bytes_new(places, count * sizeof *places);
  Wait *wait = g_hash_table_lookup(ledger->waits, key);
  if (!wait) {
    wait = g_new(Wait, 1);
    *wait = (Wait){.places = g_bytes_ref(key), .is_truncated = is_truncated};
    g_hash_table_insert(ledger->waits, wait->places, wait);
  }
  return wait;
}

bool ledger_book_if_unmoved(Ledger *ledger, const Look *look) {
  if (!ledger->current || !schedule_is_unchanged(&ledger->last.schedule, &look->schedule))
    return false;
  ledger->current->known_ns += look->time_ns - ledger->last.time_ns;
  ledger->current->samples++;
  ledger->has_stayed = true;
  ledger->last = *look;
  return true;
}

static void book_time_since_last(Ledger *ledger, const Look *look) {
  const Look *last = &ledger->last;
  int64_t off_cpu_ns =
      look->time_ns - last->time_ns - (look->schedule.running_ns - last->schedule.running_ns);
  int64_t ready_ns = look->schedule.ready_ns - last->schedule.ready_ns;
  ledger->off_cpu_ns += off_cpu_ns;
  /* A wait for a CPU that began before the last look was booked as part of the stay. */
  ledger->ready_ns += ledger->current ? MIN(ready_ns, MAX(off_cpu_ns, 0)) : ready_ns;
}

void ledger_book(Ledger *ledger, const Look *look, const GArray *places, bool is_truncated) {
  /* The account runs backwards only where a new thread has the id of an old one. */
  if (ledger->has_looked && look->schedule.running_ns >= ledger->last.schedule.running_ns)
    book_time_since_last(ledger, look);
  else if (places)
    ledger->off_cpu_ns += look->interval_ns;
  if (ledger->current && !ledger->has_stayed)
    ledger->current->brief_ns += ledger->last.interval_ns;
  ledger->has_looked = true;
  ledger->has_stayed = false;
  ledger->last = *look;
  ledger->current = NULL;
  if (!places)
    return;
  ledger->current = wait_at(ledger, (const StackPlace *)places->data, places->len, is_truncated);
  ledger->current->glimpsed_ns += look->interval_ns;
  ledger->current->samples++;
  ledger->glimpses++;
  ledger->variance += (double)look->interval_ns * look->interval_ns;
}

void ledger_skip(Ledger *ledger) {
  ledger->has_looked = false;
  ledger->current = NULL;
}

void ledger_guess_preemption(Ledger *ledger) {
  ledger->preempted_ns += ledger->ready_ns * (1 - ledger->wake_share);
  ledger->ready_ns = 0;
}

void ledger_find_preemption(Ledger *ledger, Switches switches) {
  double blocked = MAX(switches.blocked - ledger->switches.blocked, 0);
  double preempted = MAX(switches.preempted - ledger->switches.preempted, 0);
  ledger->wake_share = blocked > 0 ? blocked / (blocked + preempted) : 0;
  if (blocked > ledger->glimpses)
    ledger->unseen_wake_ns +=
        ledger->ready_ns * ledger->wake_share * (1 - ledger->glimpses / blocked);
  ledger->glimpses = 0;
  ledger->switches = switches;
  ledger_guess_preemption(ledger);
}

double ledger_take_preemption(Ledger *ledger) {
  double taken_ns = ledger->preempted_ns;
  ledger->off_cpu_ns -= taken_ns;
  ledger->preempted_ns = 0;
  return taken_ns;
}

void ledger_close(Ledger *ledger) {
  g_autoptr(GList) waits = g_hash_table_get_values(ledger->waits);
  double glimpsed_ns = 0, brief_ns = 0;
  for (GList *item = waits; item; item = item->next) {
    glimpsed_ns += ((Wait *)item->data)->glimpsed_ns;
    brief_ns += ((Wait *)item->data)->brief_ns;
  }
  double left_ns = MAX(ledger->off_cpu_ns - ledger->preempted_ns, 0);
  double unseen_ns = MIN(ledger->unseen_wake_ns, left_ns);
  /* Waits that slipped between our looks were brief, so their wake-ups go with the brief ones. */
  double waking_ns = MIN(unseen_ns, MAX_WAKE_RATIO * brief_ns);
  double blocked_ns =
      MIN(left_ns - unseen_ns, MAX_BIAS * glimpsed_ns + MAX_DEVIATIONS * sqrt(ledger->variance));
  for (GList *item = waits; item; item = item->next) {
    Wait *wait = item->data;
    wait->known_ns += blocked_ns * wait->glimpsed_ns / glimpsed_ns;
    if (wait->brief_ns > 0)
      wait->known_ns += waking_ns * wait->brief_ns / brief_ns;
  }
  double rest_ns = ledger->off_cpu_ns - blocked_ns - waking_ns;
  if (rest_ns > ACCOUNT_LAG_NS)
    wait_at(ledger, NULL, 0, false)->known_ns += rest_ns;
}
