#include "read/perf_line.h"
#include "suites.h"

#include <glib.h>
#include <inttypes.h>

#define SPAN(span) (int)(span).length, (span).length ? (span).start : ""

static void assert_header(const char *line, PerfHeaderKind kind, const char *expected) {
  PerfHeader header;
  ck_assert_msg(perf_parse_header(line, &header) == kind, "%s", line);
  g_autofree char *seen = g_strdup_printf("%.*s|%u|%u|%" PRIu64 "|%.*s|%s", SPAN(header.command),
                                          header.pid, header.tid, header.period, SPAN(header.event),
                                          header.frame ? header.frame : "");
  ck_assert_str_eq(seen, expected);
}

static void assert_frame(const char *line, const char *expected) {
  PerfFrame frame;
  ck_assert_msg(perf_parse_frame(line, &frame), "%s", line);
  g_autofree char *seen =
      g_strdup_printf("%" PRIx64 "|%.*s|%" PRId64 "|%.*s%s", frame.address, SPAN(frame.symbol),
                      frame.offset, SPAN(frame.module), frame.is_inlined ? "inlined" : "");
  ck_assert_str_eq(seen, expected);
}

START_TEST(headers_are_read_from_the_time_outwards) {
  assert_header("db pool 7  4021   88.100200:    2004008 cpu-clock:ppp:", HEADER_TIMED,
                "db pool 7|0|4021|2004008|cpu-clock:ppp|");
  assert_header("7 4019/4021  [001]  88.100200123:  20 cycles:u:  55b0 mix+0x17 (/a)", HEADER_TIMED,
                "7|4019|4021|20|cycles:u|55b0 mix+0x17 (/a)");
  assert_header(":-1 -1/-1 [003] 1.5: sched:sched_switch: prev_pid=1234 next=a", HEADER_TIMED,
                ":-1|0|0|0|sched:sched_switch|");
  assert_header("t 7 1.5:    1003009           401156 f (/a)", HEADER_TIMED,
                "t|0|7|1003009||401156 f (/a)");
  assert_header("t 7 1.5:            401156 f (/a)", HEADER_TIMED, "t|0|7|0||401156 f (/a)");
  assert_header("t 7 1.5: 1 page-faults: 7f10 [unknown] (//anon)  4011 add (/a)", HEADER_TIMED,
                "t|0|7|1|page-faults|4011 add (/a)");
}
END_TEST

START_TEST(without_a_time_the_width_tells_a_period_from_a_thread) {
  assert_header("app 15294 cpu-clock:", HEADER_EVENT, "app|0|15294|0|cpu-clock|");
  assert_header("pool 7 15294 cpu-clock:", HEADER_EVENT, "pool 7|0|15294|0|cpu-clock|");
  assert_header("app 15294     250000 cpu-clock:", HEADER_EVENT, "app|0|15294|250000|cpu-clock|");
  assert_header("app 1/2 25 cycles:", HEADER_EVENT, "app|1|2|25|cycles|");
  assert_header("app 15294", HEADER_BARE, "app|0|15294|0||");
  assert_header("4000 Builtin: Add (/tmp/perf-7.map)", HEADER_NONE, "|0|0|0||");
}
END_TEST

START_TEST(symbols_and_modules_may_hold_anything) {
  assert_frame("1257 mix+0x17 (/opt/app)", "1257|mix|23|/opt/app");
  assert_frame("1257 operator+(A, B) const+0x7 (/My App (x86)/a (deleted))",
               "1257|operator+(A, B) const|7|/My App (x86)/a");
  assert_frame("1257 f(void (*)(int))", "1257|f(void (*)(int))|-1|");
  assert_frame("1257 Ljava/A;.b (/tmp/perf-7.map)", "1257|Ljava/A;.b|-1|/tmp/perf-7.map");
  assert_frame("1257 mix+0x17 (inlined)", "1257|mix|23|inlined");
  assert_frame("1257 f+0x800054e0213b ([kernel.kallsyms])", "1257|f|-1|[kernel.kallsyms]");
  assert_frame("1257 [unknown] (libz.so)", "1257||-1|libz.so");
  assert_frame("1257  (/a)", "1257||-1|/a");
  PerfFrame frame;
  ck_assert(!perf_parse_frame("dd 29776 1.5: cycles:", &frame));
  ck_assert(!perf_parse_frame("main (/a)", &frame));
}
END_TEST

START_TEST(source_lines_come_in_several_forms) {
  PerfSource source;
  ck_assert(perf_parse_source("my file.c:10 (discriminator 2) (inlined)", &source));
  ck_assert(slice_equals(source.file, "my file.c") && source.line == 10 && source.is_inlined);
  const char *const unknown[] = {":0", "??:0", "[kernel.kallsyms][ffff8100]", "work+21"};
  for (size_t i = 0; i < G_N_ELEMENTS(unknown); i++)
    ck_assert(perf_parse_source(unknown[i], &source) && source.line == 0);
  ck_assert(!perf_parse_source("see page 10", &source));
}
END_TEST

UNIT_SUITE("perf lines", headers_are_read_from_the_time_outwards,
           without_a_time_the_width_tells_a_period_from_a_thread,
           symbols_and_modules_may_hold_anything, source_lines_come_in_several_forms)
