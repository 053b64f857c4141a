#include "record/clock.h"
#include "record/wall/ledger.h"
#include "suites.h"

enum { NOWHERE, FIRST_CALL, SECOND_CALL };

/* A look at that millisecond, with the scheduler's totals in milliseconds too. */
static void look(Ledger *ledger, int time, int running, int ready, uint64_t call) {
  Look seen = {time * MILLISECOND_NS,
               10 * MILLISECOND_NS,
               {running * MILLISECOND_NS, ready * MILLISECOND_NS, running}};
  g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(StackPlace));
  g_array_append_vals(places, &(StackPlace){.address = call}, 1);
  if (!ledger_book_if_unmoved(ledger, &seen))
    ledger_book(ledger, &seen, call == NOWHERE ? NULL : places, false);
}

static double milliseconds_at(const Ledger *ledger, uint64_t call) {
  StackPlace place = {.address = call};
  g_autoptr(GBytes) key = g_bytes_new(&place, call == NOWHERE ? 0 : sizeof place);
  const Wait *wait = g_hash_table_lookup(ledger->waits, key);
  return wait ? wait->known_ns / MILLISECOND_NS : 0;
}

START_TEST(looks_that_always_find_it_blocked_do_not_inflate_waiting) {
  Ledger *ledger = ledger_new(1);
  look(ledger, 0, 0, 0, NOWHERE);
  for (int i = 1; i <= 100; i++)
    look(ledger, 10 * i, 8 * i, 0, i % 4 ? FIRST_CALL : SECOND_CALL);
  ledger_close(ledger);
  ck_assert_double_eq_tol(milliseconds_at(ledger, FIRST_CALL), 150, 0.01);
  ck_assert_double_eq_tol(milliseconds_at(ledger, SECOND_CALL), 50, 0.01);
  ledger_free(ledger);
}
END_TEST

START_TEST(preemption_stays_off_the_blocking_call) {
  Ledger *ledger = ledger_new(1);
  look(ledger, 0, 0, 0, NOWHERE);
  look(ledger, 300, 100, 200, NOWHERE);
  ledger_find_preemption(ledger, (Switches){.preempted = 50});
  ck_assert_double_eq(ledger_take_preemption(ledger), 200 * MILLISECOND_NS);
  look(ledger, 310, 101, 200, FIRST_CALL);
  look(ledger, 800, 101, 200, FIRST_CALL);
  look(ledger, 840, 102, 230, NOWHERE);
  ledger_find_preemption(ledger, (Switches){.preempted = 50, .blocked = 1});
  ck_assert_double_eq(ledger_take_preemption(ledger), 0);
  ledger_close(ledger);
  ck_assert_double_eq_tol(milliseconds_at(ledger, FIRST_CALL), 538, 0.01);
  ledger_free(ledger);
}
END_TEST

START_TEST(time_that_no_look_explains_is_on_no_line) {
  Ledger *ledger = ledger_new(1);
  look(ledger, 0, 0, 0, FIRST_CALL);
  look(ledger, 1000, 10, 0, NOWHERE);
  ledger_close(ledger);
  ck_assert_double_lt(milliseconds_at(ledger, FIRST_CALL), 60);
  ck_assert_double_eq_tol(milliseconds_at(ledger, FIRST_CALL) + milliseconds_at(ledger, NOWHERE),
                          1000, 0.01);
  ledger_free(ledger);
}
END_TEST

START_TEST(wake_ups_that_no_look_saw_go_with_brief_waits) {
  Ledger *ledger = ledger_new(1);
  look(ledger, 0, 0, 0, NOWHERE);
  look(ledger, 10, 1, 0, FIRST_CALL);
  look(ledger, 100, 1, 0, FIRST_CALL);
  look(ledger, 110, 2, 0, SECOND_CALL);
  look(ledger, 162, 4, 50, NOWHERE);
  ledger_find_preemption(ledger, (Switches){.blocked = 100});
  ledger_close(ledger);
  ck_assert_double_eq_tol(milliseconds_at(ledger, FIRST_CALL), 99.5, 0.01);
  ck_assert_double_eq_tol(milliseconds_at(ledger, SECOND_CALL), 58.5, 0.01);
  ledger_free(ledger);
}
END_TEST

UNIT_SUITE("ledger", wake_ups_that_no_look_saw_go_with_brief_waits,
           looks_that_always_find_it_blocked_do_not_inflate_waiting,
           preemption_stays_off_the_blocking_call, time_that_no_look_explains_is_on_no_line)
