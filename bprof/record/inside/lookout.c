#include "record/inside/lookout.h"

#include "base/intern.h"
#include "bmon_losses.h"
#include "record/clock.h"
#include "record/executable.h"
#include "record/inside/preload.h"
#include "record/proc.h"

#include <elf.h>
#include <errno.h>
#include <unistd.h>

/* Looks are frequent at first and while they find something, and take at most one part in
 * COST_RATIO of a CPU. */
#define SHORTEST_INTERVAL_NS (10 * MILLISECOND_NS)
#define LONGEST_INTERVAL_NS (100 * MILLISECOND_NS)
enum { COST_RATIO = 100 };

/* What the last look knew of one process. */
typedef struct {
  int64_t clock_ns;
  uint32_t entry_clock_us; /* by its entry in the roll */
  guint unentered;         /* its index plus one, or 0 */
} Sighting;

struct Lookout {
  const Collection *collection;
  const Target *target;
  GHashTable *bystanders; /* a set of process ids, or NULL */
  GHashTable *sightings;  /* by process id */
  GArray *unentered;
  int64_t interval_ns, due_ns;
  bool has_found; /* at the latest look */
};

static GHashTable *sightings_new(void) {
  return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

Lookout *lookout_new(const Collection *collection, const Target *target) {
  Lookout lookout = {.collection = collection,
                     .target = target,
                     .bystanders = proc_own_children(),
                     .sightings = sightings_new(),
                     .unentered = g_array_new(FALSE, FALSE, sizeof(Unentered)),
                     .interval_ns = SHORTEST_INTERVAL_NS,
                     .due_ns = now_ns() + SHORTEST_INTERVAL_NS};
  if (lookout.bystanders)
    g_hash_table_remove(lookout.bystanders, GINT_TO_POINTER(target->pid));
  return g_memdup2(&lookout, sizeof lookout);
}

void lookout_free(Lookout *lookout) {
  g_clear_pointer(&lookout->bystanders, g_hash_table_unref);
  g_hash_table_unref(lookout->sightings);
  g_array_unref(lookout->unentered);
  g_free(lookout);
}

/* NULL if it cannot be read, with errno set. */
static char *read_proc_file(pid_t pid, const char *name, gsize *size) {
  g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
  char *bytes = NULL;
  g_autoptr(GError) error = NULL;
  if (!g_file_get_contents(path, &bytes, size, &error))
    errno = error->code == G_FILE_ERROR_ACCES ? EACCES : ESRCH;
  return bytes;
}

static bool gained_privileges(pid_t pid) {
  gsize size = 0;
  g_autofree Elf64_auxv_t *vector = (Elf64_auxv_t *)read_proc_file(pid, "auxv", &size);
  for (size_t i = 0; vector && i < size / sizeof *vector; i++)
    if (vector[i].a_type == AT_SECURE)
      return vector[i].a_un.a_val;
  return false;
}

static bool lacks_our_variables(pid_t pid) {
  gsize size = 0;
  g_autofree char *all = read_proc_file(pid, "environ", &size);
  bool is_preloaded = false, is_collected = false;
  for (const char *one = all; all && one < all + size; one += strlen(one) + 1) {
    is_preloaded |= g_str_has_prefix(one, "LD_PRELOAD=") && strstr(one, PRELOAD_NAME);
    is_collected |= g_str_has_prefix(one, BMON_ENV_COLLECT "=");
  }
  return all && !(is_preloaded && is_collected);
}

/* The kernel fills in the command line and the environment last of all in exec. */
static bool is_set_up(pid_t pid) {
  gsize size = 0;
  g_autofree char *command = read_proc_file(pid, "cmdline", &size);
  return command && size > 0;
}

/* NULL if libbmon runs in it, or if we cannot tell. */
static const char *find_obstacle(const Lookout *lookout, pid_t pid) {
  if (!is_set_up(pid))
    return NULL;
  g_autofree char *maps = read_proc_file(pid, "maps", NULL);
  ThreadStatus status;
  if (!maps)
    return errno == EACCES && proc_status(pid, pid, &status) && !status.has_our_ids &&
                   is_set_up(pid)
               ? LOSS_PRIVILEGED
               : NULL;
  if (!*maps || strstr(maps, strrchr(lookout->collection->directory, '/')))
    return NULL;
  g_autofree char *program = g_strdup_printf("/proc/%d/exe", pid);
  ExecutableKind kind = executable_kind(program);
  if (kind == EXECUTABLE_32_BIT)
    return LOSS_32_BIT;
  if (kind == EXECUTABLE_STATIC || (kind == EXECUTABLE_GO && !strstr(maps, "/ld-")))
    return kind == EXECUTABLE_GO ? LOSS_GO : LOSS_STATIC;
  if (gained_privileges(pid))
    return LOSS_PRIVILEGED;
  return lacks_our_variables(pid) && is_set_up(pid) ? LOSS_NO_PRELOAD : LOSS_NOT_ENTERED;
}

static Unentered *unentered_of(const Lookout *lookout, const Sighting *sighting) {
  return sighting->unentered
             ? &g_array_index(lookout->unentered, Unentered, sighting->unentered - 1)
             : NULL;
}

/* Books the time since the last look, or else all that no entry of the process covers. */
static void book(Lookout *lookout, pid_t pid, const char *cause, const Sighting *last,
                 Sighting *now) {
  char name[THREAD_NAME_SIZE] = "";
  proc_thread_name(pid, pid, name);
  uint32_t uncovered_us = (uint32_t)(now->clock_ns / 1000) - now->entry_clock_us;
  int64_t ran_ns = last->unentered ? now->clock_ns - last->clock_ns
                                   : MIN(uncovered_us * INT64_C(1000), now->clock_ns);
  Unentered *known = unentered_of(lookout, last);
  if (known && g_str_equal(known->name, name) && g_str_equal(known->cause, cause)) {
    now->unentered = last->unentered;
  } else {
    g_array_append_vals(lookout->unentered, &(Unentered){pid, cause, intern(name), 0, 0}, 1);
    now->unentered = lookout->unentered->len;
  }
  unentered_of(lookout, now)->cpu_ns += ran_ns;
  unentered_of(lookout, now)->unseen_ns = lookout->interval_ns;
  lookout->has_found = true;
}

static Sighting look_at(Lookout *lookout, pid_t pid, const Sighting *last) {
  clockid_t clock;
  struct timespec time;
  if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &time) != 0)
    return *last;
  Sighting now = {.clock_ns = time.tv_sec * SECOND_NS + time.tv_nsec};
  if (now.clock_ns <= last->clock_ns)
    return *last;
  BmonProcess entry;
  if (roll_find(lookout->collection->roll, pid, &entry) && !(entry.flags & BMON_PROCESS_EXITED))
    now.entry_clock_us = entry_clock_us(&entry);
  /* A process that keeps its entry current needs no closer look. */
  if (last->clock_ns > 0 && now.entry_clock_us != last->entry_clock_us)
    return now;
  const char *cause = find_obstacle(lookout, pid);
  if (cause)
    book(lookout, pid, cause, last, &now);
  else if (last->unentered)
    return *last; /* it is ending, or in exec */
  return now;
}

static void look(Lookout *lookout) {
  g_autoptr(GHashTable) earlier = lookout->sightings;
  lookout->sightings = sightings_new();
  lookout->has_found = false;
  g_autoptr(GArray) pids = g_array_new(FALSE, FALSE, sizeof(pid_t));
  proc_add_children(getpid(), getpid(), pids);
  for (guint i = 0; i < pids->len; i++) {
    pid_t pid = g_array_index(pids, pid_t, i);
    void *key = GINT_TO_POINTER(pid);
    if (pid == lookout->target->witness ||
        (lookout->bystanders && g_hash_table_contains(lookout->bystanders, key)) ||
        g_hash_table_contains(lookout->sightings, key))
      continue;
    const Sighting *last = g_hash_table_lookup(earlier, key);
    Sighting now = look_at(lookout, pid, last ? last : &(Sighting){0});
    g_hash_table_insert(lookout->sightings, key, g_memdup2(&now, sizeof now));
    proc_add_all_children(pid, pids);
  }
}

int64_t lookout_attend(Lookout *lookout) {
  int64_t left_ns = lookout->due_ns - now_ns();
  if (left_ns > 0)
    return left_ns;
  int64_t cpu_before_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
  look(lookout);
  int64_t cost_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_before_ns;
  int64_t wanted_ns = lookout->has_found ? SHORTEST_INTERVAL_NS
                                         : MIN(2 * lookout->interval_ns, LONGEST_INTERVAL_NS);
  lookout->interval_ns = MAX(wanted_ns, COST_RATIO * cost_ns);
  lookout->due_ns = now_ns() + lookout->interval_ns;
  return lookout->interval_ns;
}

const GArray *lookout_finish(Lookout *lookout) {
  look(lookout);
  return lookout->unentered;
}
