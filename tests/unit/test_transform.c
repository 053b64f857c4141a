#include "analyze/call_graph.h"
#include "analyze/stacks.h"
#include "suites.h"
#include "transform/canonical.h"
#include "transform/merge.h"
#include "transform/thin.h"

#include <math.h>

static Id location_of(Profile *profile, char letter) {
  Function function = {.name = (char[]){letter, '\0'}, .file = NO_ID};
  Frame frame = {.function = profile_add_function(profile, &function), .file = NO_ID};
  return profile_add_location(profile,
                              &(Location){.module = NO_ID, .frame_count = 1, .frames = &frame});
}

/* Each letter is a function, the root first. */
static void add_stack(Profile *profile, const char *letters, double samples) {
  uint32_t depth = strlen(letters);
  g_autofree Id *locations = g_new(Id, depth);
  for (uint32_t i = 0; i < depth; i++)
    locations[depth - 1 - i] = location_of(profile, letters[i]);
  Trace trace = {.locations = locations, .depth = depth, .thread = NO_ID, .labels = NO_ID};
  Id metric = profile_add_metric(profile, "samples", UNIT_COUNT);
  profile_add_value(profile, profile_add_trace(profile, &trace), metric, (Value){samples, samples});
}

static Profile *random_profile(guint32 seed) {
  g_autoptr(GRand) random = g_rand_new_with_seed(seed);
  Profile *profile = profile_new();
  for (int stack = 0; stack < 200; stack++) {
    char letters[24] = "";
    for (int i = g_rand_int_range(random, 0, sizeof letters - 1); i >= 0; i--)
      letters[i] = 'a' + g_rand_int_range(random, 0, 4);
    add_stack(profile, letters, g_rand_int_range(random, 1, 30));
  }
  return profile;
}

static double cost_of(const Totals *totals, const char *name, Measure measure) {
  Function key = {.name = intern(name), .file = NO_ID};
  Id function = profile_find_function(totals->profile, &key);
  return g_array_index(totals->functions, Row, function).cost[measure].weight;
}

START_TEST(canonical_stacks_lose_the_shortest_repeat_first) {
  const char *const cases[][2] = {{"abcccdedef", "abcdef"}, {"ABCBABCBBC", "ABC"}, {"ababa", "aba"},
                                  {"aba", "aba"},           {"abacab", "abacab"},  {"aaaa", "a"}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(Profile) profile = profile_new();
    add_stack(profile, cases[i][0], 1);
    make_stacks_canonical(profile, FOLD_FUNCTIONS);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    stack_names(profile, 0, NAMELESS_BY_MODULE, names);
    g_ptr_array_add(names, NULL);
    g_autofree char *letters = g_strjoinv("", (char **)names->pdata);
    ck_assert_str_eq(g_strreverse(letters), cases[i][1]);
  }
}
END_TEST

START_TEST(canonical_stacks_keep_every_total) {
  for (guint32 seed = 0; seed < 20; seed++) {
    g_autoptr(Profile) plain = random_profile(seed);
    g_autoptr(Profile) folded = random_profile(seed);
    make_stacks_canonical(folded, FOLD_FUNCTIONS);
    ck_assert_uint_lt(folded->traces->len, plain->traces->len);
    g_autoptr(Totals) before = totals_new(plain, TOTALS_BY_FUNCTION);
    g_autoptr(Totals) after = totals_new(folded, TOTALS_BY_FUNCTION);
    for (char name[] = "a"; *name <= 'd'; ++*name)
      for (Measure measure = 0; measure < MEASURE_COUNT; measure++)
        ck_assert_double_eq(cost_of(before, name, measure), cost_of(after, name, measure));
  }
}
END_TEST

START_TEST(thinning_accounts_for_all_weight) {
  g_autoptr(Profile) profile = random_profile(1);
  g_autoptr(Totals) before = totals_new(profile, TOTALS_BY_FUNCTION);
  thin_samples(profile, 50);
  g_autoptr(Totals) after = totals_new(profile, TOTALS_BY_FUNCTION);
  ck_assert_double_eq(after->total.samples, floor(before->total.samples / 50));
  ck_assert_double_eq(after->total.weight, 50 * after->total.samples);
  ck_assert_double_eq(after->total.weight + profile_shown_metric(profile)->unsampled,
                      before->total.weight);
  ck_assert_uint_le(profile->traces->len, after->total.samples);
}
END_TEST

START_TEST(a_sum_has_no_more_stacks_than_its_parts_differ_by) {
  g_autoptr(Profile) part = random_profile(2);
  g_autoptr(Profile) sum = profile_new();
  for (int i = 0; i < 5; i++)
    ck_assert(merge_profile(sum, part, MERGE_JOIN_THREADS, NULL));
  ck_assert_uint_eq(sum->traces->len, part->traces->len);
  g_autoptr(Totals) one = totals_new(part, TOTALS_BY_FUNCTION);
  g_autoptr(Totals) five = totals_new(sum, TOTALS_BY_FUNCTION);
  ck_assert_double_eq(cost_of(five, "b", MEASURE_INCLUSIVE),
                      5 * cost_of(one, "b", MEASURE_INCLUSIVE));
}
END_TEST

static void add_arc(Profile *profile, const char *ends, uint64_t calls) {
  Arc arc = {location_of(profile, ends[0]), location_of(profile, ends[1]), calls};
  g_array_append_val(profile->arcs, arc);
}

/* m calls p and q, which call x one and three times; x and y call each other, and y calls z. */
START_TEST(counted_calls_share_out_time_and_cycles_count_once) {
  g_autoptr(Profile) profile = profile_new();
  profile->has_stacks = false;
  add_stack(profile, "x", 10);
  add_stack(profile, "y", 20);
  add_stack(profile, "z", 10);
  const char *const arcs[] = {"mp", "mq", "px", "qx", "qx", "qx", "xy", "yx", "yz", "zz"};
  for (size_t i = 0; i < G_N_ELEMENTS(arcs); i++)
    add_arc(profile, arcs[i], 1);
  g_autoptr(Totals) totals = totals_new(profile, TOTALS_BY_FUNCTION);
  ck_assert(totals->inclusive_is_estimate);
  ck_assert_double_eq(cost_of(totals, "m", MEASURE_INCLUSIVE), 40);
  ck_assert_double_eq(cost_of(totals, "p", MEASURE_INCLUSIVE), 10);
  ck_assert_double_eq(cost_of(totals, "q", MEASURE_INCLUSIVE), 30);
  ck_assert_double_eq(cost_of(totals, "y", MEASURE_INCLUSIVE), 30);
  ck_assert_double_eq(cost_of(totals, "z", MEASURE_INCLUSIVE), 10);
}
END_TEST

UNIT_SUITE("transform", canonical_stacks_lose_the_shortest_repeat_first,
           canonical_stacks_keep_every_total, thinning_accounts_for_all_weight,
           a_sum_has_no_more_stacks_than_its_parts_differ_by,
           counted_calls_share_out_time_and_cycles_count_once)
