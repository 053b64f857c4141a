/* libbmon's store and call tree, read back from the file's bytes. */
#include "sigsafe/store.h"
#include "sigsafe/tree.h"
#include "suites.h"

#include <glib.h>
#include <glib/gstdio.h>

enum {
  WRITERS = 4,
  SAMPLES_EACH = 20000,
  WEIGHT = 1000,
  FUNCTIONS = 6,
  DEEPEST = 5,
  STACK_NUMBERS = 100000
};

static char *begin_store(void) {
  g_autofree char *directory = g_dir_make_tmp(NULL, NULL);
  char *path = g_build_filename(directory, "bmon.out", NULL);
  BmonProcess process = {.run_id = 1, .start_ns = 1, .latest_ns = 2, .period_ns = WEIGHT, .pid = 1};
  ck_assert_int_eq(store_create(path, false, &process, "host", "command"), 0);
  return path;
}

/* Returns the weight of each stack, by the number whose digits are its places. */
static int *end_store(char *path) {
  g_autofree char *bytes = NULL;
  ck_assert(g_file_get_contents(path, &bytes, NULL, NULL));
  int *weights = g_new0(int, STACK_NUMBERS);
  const BmonHeader *header = (const BmonHeader *)bytes;
  for (size_t at = header->header_size; at < header->used;) {
    const BmonCount *count = (const BmonCount *)(bytes + at);
    at += (size_t)count->record.words * BMON_WORD;
    if (count->record.kind != BMON_COUNT)
      continue;
    uint64_t number = 0;
    for (BmonRef ref = count->leaf; ref;) {
      const BmonFrame *frame = (const BmonFrame *)(bytes + (size_t)ref * BMON_WORD);
      number = number * 10 + frame->place;
      ref = frame->caller;
    }
    weights[number] += (int)count->weight_ns;
  }
  g_autofree char *directory = g_path_get_dirname(path);
  g_remove(path);
  g_rmdir(directory);
  g_free(path);
  return weights;
}

static BmonRef add_thread(uint32_t tid) {
  BmonThread *thread = store_reserve(sizeof *thread);
  thread->process = sizeof(BmonHeader) / BMON_WORD;
  thread->tid = tid;
  store_publish(thread, BMON_THREAD);
  return store_ref(thread);
}

static BmonCount *count_of(const uint64_t *places, size_t depth, BmonRef thread, uint32_t flags) {
  TrailFrame frames[DEEPEST];
  for (size_t i = 0; i < depth; i++)
    frames[i].place = places[depth - 1 - i];
  BmonRef leaf;
  return tree_enter(&(Trail){.depth = depth}, frames, depth, &leaf)
             ? tree_count(leaf, thread, flags)
             : NULL;
}

static guint random_stack(GRand *chance, uint64_t *places, size_t *depth) {
  guint number = 0;
  *depth = g_rand_int_range(chance, 1, DEEPEST + 1);
  for (size_t i = 0; i < *depth; i++) {
    places[i] = g_rand_int_range(chance, 1, FUNCTIONS + 1);
    number = number * 10 + places[i];
  }
  return number;
}

static BmonRef thread_of_all;

/* The store refuses while another thread enlarges it, and a sample is then tried again. */
static void *take_samples(void *seed) {
  g_autoptr(GRand) chance = g_rand_new_with_seed(GPOINTER_TO_UINT(seed));
  for (int i = 0; i < SAMPLES_EACH; i++) {
    uint64_t places[DEEPEST];
    size_t depth;
    random_stack(chance, places, &depth);
    BmonCount *count;
    while (!(count = count_of(places, depth, thread_of_all, 0)))
      ck_assert(!store_is_full());
    tree_add(count, WEIGHT, 1, (uint64_t)(i + 1) * WEIGHT);
  }
  return NULL;
}

START_TEST(threads_that_race_lose_and_invent_no_sample) {
  char *path = begin_store();
  thread_of_all = add_thread(1);
  GThread *writers[WRITERS];
  for (guint i = 0; i < WRITERS; i++)
    writers[i] = g_thread_new(NULL, take_samples, GUINT_TO_POINTER(i + 1));
  g_autofree int *expected = g_new0(int, STACK_NUMBERS);
  for (guint i = 0; i < WRITERS; i++) {
    g_thread_join(writers[i]);
    g_autoptr(GRand) chance = g_rand_new_with_seed(i + 1);
    for (int j = 0; j < SAMPLES_EACH; j++)
      expected[random_stack(chance, (uint64_t[DEEPEST]){0}, &(size_t){0})] += WEIGHT;
  }
  ck_assert(store->segment_count > 1);
  g_autofree int *weights = end_store(path);
  ck_assert(memcmp(weights, expected, STACK_NUMBERS * sizeof *weights) == 0);
}
END_TEST

START_TEST(equal_stacks_share_a_count_and_others_never_do) {
  char *path = begin_store();
  BmonRef first = add_thread(1), second = add_thread(2);
  const uint64_t places[] = {1, 2, 3}, reversed[] = {3, 2, 1};
  BmonCount *count = count_of(places, 3, first, 0);
  ck_assert_ptr_eq(count_of(places, 3, first, 0), count);
  ck_assert_ptr_ne(count_of(places + 1, 2, first, 0), count);
  ck_assert_ptr_ne(count_of(reversed, 3, first, 0), count);
  ck_assert_ptr_ne(count_of(places, 3, second, 0), count);
  ck_assert_ptr_ne(count_of(places, 3, first, BMON_COUNT_KERNEL), count);
  g_free(end_store(path));
}
END_TEST

START_TEST(a_record_that_was_never_finished_hides_none_behind_it) {
  char *path = begin_store();
  ck_assert(store_reserve(sizeof(BmonFrame)));
  tree_add(count_of((uint64_t[]){5}, 1, add_thread(1), 0), WEIGHT, 1, 1);
  g_autofree int *weights = end_store(path);
  ck_assert_int_eq(weights[5], WEIGHT);
}
END_TEST

START_TEST(a_module_is_listed_once_for_each_build) {
  char *path = begin_store();
  unsigned first = store_add_module(&(BmonModule){0}, "/a", "11");
  ck_assert_int_ne(store_add_module(&(BmonModule){0}, "/a", "22"), first);
  ck_assert_int_eq(store_add_module(&(BmonModule){0}, "/a", "11"), first);
  g_free(end_store(path));
}
END_TEST

UNIT_SUITE("store", threads_that_race_lose_and_invent_no_sample,
           equal_stacks_share_a_count_and_others_never_do,
           a_record_that_was_never_finished_hides_none_behind_it,
           a_module_is_listed_once_for_each_build)
