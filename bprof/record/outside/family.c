#include "record/outside/family.h"

#include "record/clock.h"
#include "record/outside/counters.h"
#include "record/proc.h"
#include "unwind/mapped_file.h"

#include <unistd.h>

/* Past this many processes, one that has ended within two periods and has no sample gives its entry
 * to the next. A shell may start a million of those in an hour. */
enum { LISTED_PROCESSES = 1000 };

static void free_task(void *entry) {
  Task *task = entry;
  if (task->own_counter >= 0)
    close(task->own_counter);
  g_clear_pointer(&task->counters, g_hash_table_unref);
  g_clear_pointer(&task->traces, g_hash_table_unref);
  g_free(task);
}

static void free_member(void *entry) {
  Member *member = entry;
  g_hash_table_unref(member->tasks);
  g_array_unref(member->mappings);
  g_free(member);
}

Family *family_new(Profile *profile, const Plan *plan) {
  Family family = {.profile = profile,
                   .plan = plan,
                   .tables = unwind_tables_new(),
                   .members = g_hash_table_new_full(NULL, NULL, NULL, free_member),
                   .modules = g_hash_table_new(NULL, NULL),
                   .epoch_ns = clock_ns(CLOCK_REALTIME) - now_ns(),
                   .privileged = g_array_new(FALSE, FALSE, sizeof(Loss)),
                   .spare_processes = g_array_new(FALSE, FALSE, sizeof(Id))};
  return g_memdup2(&family, sizeof family);
}

void family_free(Family *family) {
  g_array_unref(family->privileged);
  g_array_unref(family->spare_processes);
  g_hash_table_unref(family->modules);
  g_hash_table_unref(family->members);
  unwind_tables_free(family->tables);
  g_free(family);
}

Id family_module(Family *family, const Module *module) {
  void *id;
  if (!module)
    return NO_ID;
  if (!g_hash_table_lookup_extended(family->modules, module, NULL, &id)) {
    id = GUINT_TO_POINTER(profile_add_module(family->profile, module));
    g_hash_table_insert(family->modules, (void *)module, id);
  }
  return GPOINTER_TO_UINT(id);
}

static Process *process_of(const Family *family, const Member *member) {
  return profile_process(family->profile, member->process);
}

static void begin_process(Family *family, Member *member, int64_t time) {
  Process process = {.host = intern(g_get_host_name()),
                     .program = NO_ID,
                     .pid = member->pid,
                     .start_ns = time + family->epoch_ns,
                     .latest_ns = time + family->epoch_ns,
                     .period_ns = SECOND_NS / family->plan->hz[SOURCE_CLOCK],
                     .depth_limit = family->plan->depth_limit,
                     .is_first = family->profile->processes->len == 0,
                     .uses_perf_clock = true,
                     .is_from_outside = true};
  member->has_samples = false;
  member->missed_alive_ns = 0;
  GArray *spares = family->spare_processes;
  if (spares->len == 0) {
    member->process = profile_add_process(family->profile, &process);
    return;
  }
  member->process = g_array_index(spares, Id, spares->len - 1);
  g_array_set_size(spares, spares->len - 1);
  family->unseen_ns += (double)process_of(family, member)->cpu_ns;
  family->unlisted_count++;
  *process_of(family, member) = process;
}

/* Its last moments may have passed unseen, but they were sampled. */
static void end_process(Family *family, const Member *member) {
  Process *process = process_of(family, member);
  process->cpu_ns = MAX(process->cpu_ns, process->sampled_ns);
  family->missed_alive_ns += member->missed_alive_ns;
  /* Where the command itself is privileged, not even its exec is reported. */
  const char *name = member->keeps_command ? process->command : member->privileged_name;
  if (!name)
    return;
  Loss loss = {.detail = name, .weight = process_unsampled_ns(process)};
  g_array_append_val(family->privileged, loss);
}

static void forget_member(Family *family, const Member *member) {
  end_process(family, member);
  if (member->process >= LISTED_PROCESSES && !family->plan->lists_every_process &&
      !member->has_samples && !member->privileged_name &&
      process_of(family, member)->cpu_ns < 2 * family->plan->period_ns)
    g_array_append_val(family->spare_processes, member->process);
}

static Member *find_member(const Family *family, pid_t pid) {
  return g_hash_table_lookup(family->members, GINT_TO_POINTER(pid));
}

static Member *add_member(Family *family, pid_t pid, int64_t time) {
  const Member *namesake = find_member(family, pid);
  if (namesake)
    forget_member(family, namesake);
  Member *member = g_new(Member, 1);
  *member = (Member){.pid = pid,
                     .mappings = mappings_new(),
                     .tasks = g_hash_table_new_full(NULL, NULL, NULL, free_task),
                     .seen_ns = time};
  g_hash_table_insert(family->members, GINT_TO_POINTER(pid), member);
  begin_process(family, member, time);
  return member;
}

/* 0 once the process is gone. */
static int64_t read_cpu_clock(pid_t pid) {
  clockid_t clock;
  struct timespec time;
  if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &time) != 0)
    return 0;
  return MAX(time.tv_sec * SECOND_NS + time.tv_nsec, 1);
}

void family_add_command(Family *family, pid_t pid, char **words, int64_t now) {
  Member *member = add_member(family, pid, now);
  g_autofree char *command = g_strjoinv(" ", words);
  process_of(family, member)->command = intern(command);
  member->keeps_command = true;
}

Member *family_member(Family *family, pid_t pid, int64_t now) {
  Member *member = find_member(family, pid);
  if (member)
    return member;
  member = add_member(family, pid, now);
  member->cpu_before_ns = read_cpu_clock(pid);
  family_refresh(family, member, now);
  return member;
}

static Task *add_task(Family *family, Member *member, pid_t tid, const char *name) {
  Task *task = g_new(Task, 1);
  *task = (Task){.tid = tid, .name = name, .thread = NO_ID, .own_counter = -1};
  g_hash_table_insert(member->tasks, GINT_TO_POINTER(tid), task);
  family->task_count++;
  return task;
}

static const char *read_name(pid_t pid, pid_t tid) {
  char name[THREAD_NAME_SIZE] = "";
  proc_thread_name(pid, tid, name);
  return *name ? intern(name) : NULL;
}

Task *family_task(Family *family, Member *member, pid_t tid) {
  Task *task = g_hash_table_lookup(member->tasks, GINT_TO_POINTER(tid));
  return task ? task : add_task(family, member, tid, read_name(member->pid, tid));
}

Id family_thread(Family *family, Member *member, Task *task) {
  if (task->thread == NO_ID) {
    Thread thread = {
        .name = task->name, .tid = task->tid, .pid = member->pid, .process = member->process};
    task->thread = profile_add_thread(family->profile, &thread);
    member->has_samples = true;
  }
  return task->thread;
}

/* This leaves the profile's index of threads out of date, so the profile is merged into another
 * before anyone else adds to it. */
void family_rename(Family *family, Task *task, const char *name) {
  task->name = intern(name);
  if (task->thread != NO_ID)
    profile_thread(family->profile, task->thread)->name = task->name;
}

/* If the thread still runs this file, the words of its command line; or else the file's path. */
static const char *read_command(pid_t tid, const Mapping *mapping, const Module *module) {
  const char *command = proc_command(tid);
  return command && is_program_of(tid, mapping) ? command : module->path;
}

static void set_program(Family *family, Member *member, pid_t tid, const Mapping *mapping) {
  const Module *module = code_file_module(mapping->file);
  Process *process = process_of(family, member);
  process->program = family_module(family, module);
  if (!member->keeps_command)
    process->command = read_command(tid, mapping, module);
  member->keeps_command = false;
}

/* A program that ran too briefly for a sample, as between fork and exec, is not worth an entry. */
static void change_program(Family *family, Member *member, int64_t time) {
  Task *task;
  GHashTableIter iterator;
  for (g_hash_table_iter_init(&iterator, member->tasks);
       g_hash_table_iter_next(&iterator, NULL, (void **)&task);)
    task->thread = NO_ID;
  if (member->has_samples) {
    end_process(family, member);
    process_of(family, member)->latest_ns = time + family->epoch_ns;
    member->cpu_before_ns += (int64_t)process_of(family, member)->cpu_ns;
    begin_process(family, member, time);
  }
  process_of(family, member)->program = NO_ID;
}

/* Returns the thread through which they were read, or 0. The main thread may have ended. */
static pid_t read_mappings(Member *member) {
  if (mappings_read(member->mappings, member->pid))
    return member->pid;
  g_autoptr(GArray) tids = g_array_new(FALSE, FALSE, sizeof(pid_t));
  proc_threads(member->pid, tids);
  for (guint i = 0; i < tids->len; i++)
    if (mappings_read(member->mappings, g_array_index(tids, pid_t, i)))
      return g_array_index(tids, pid_t, i);
  return 0;
}

void family_refresh(Family *family, Member *member, int64_t now) {
  member->is_stale = false;
  pid_t tid = read_mappings(member);
  const Mapping *program = NULL;
  for (guint i = 0; tid && i < member->mappings->len; i++) {
    Mapping *mapping = &g_array_index(member->mappings, Mapping, i);
    mapping->file = code_file_open(family->tables, tid, mapping, 0);
    if (!program && mapping->file && is_program_of(tid, mapping))
      program = mapping;
  }
  if (!program ||
      family_module(family, code_file_module(program->file)) == process_of(family, member)->program)
    return;
  change_program(family, member, now);
  set_program(family, member, tid, program);
}

void family_begin(Family *family, int64_t now) {
  Member *member;
  GHashTableIter iterator;
  for (g_hash_table_iter_init(&iterator, family->members);
       g_hash_table_iter_next(&iterator, NULL, (void **)&member);) {
    Process *process = process_of(family, member);
    process->start_ns = process->latest_ns = now + family->epoch_ns;
    member->cpu_before_ns = read_cpu_clock(member->pid);
    member->seen_ns = now;
  }
}

void family_fork(Family *family, Member *parent, Task *forker, pid_t pid, pid_t tid, int64_t time) {
  if (forker->own_counter < 0)
    forker->own_counter = counters_keep_apart(forker->tid);
  Member *member = parent;
  if (pid != parent->pid) {
    member = add_member(family, pid, time);
    g_array_append_vals(member->mappings, parent->mappings->data, parent->mappings->len);
    member->is_stale = parent->is_stale;
    process_of(family, member)->program = process_of(family, parent)->program;
    process_of(family, member)->command = process_of(family, parent)->command;
  }
  add_task(family, member, tid, forker->name);
}

static gboolean is_not_main(void *tid, G_GNUC_UNUSED void *task, void *pid) {
  return tid != pid;
}

/* Whichever thread called exec is the main one now, and alone. */
void family_exec(Family *family, Member *member, int64_t time) {
  change_program(family, member, time);
  g_hash_table_foreach_remove(member->tasks, is_not_main, GINT_TO_POINTER(member->pid));
  g_array_set_size(member->mappings, 0);
  member->is_stale = false;
}

void family_map(Family *family, Member *member, pid_t tid, Mapping *mapping, int64_t time) {
  mapping->file = code_file_open(family->tables, tid, mapping, time + family->epoch_ns);
  mappings_add(member->mappings, mapping);
  /* exec maps the program first. */
  if (process_of(family, member)->program == NO_ID && mapping->file && mapping->inode)
    set_program(family, member, tid, mapping);
}

/* The kernel also ends the counters of a process that runs a set-user-id program. */
static bool runs_on(pid_t pid) {
  enum { IS_EXITING = 4 };
  uint64_t flags = proc_stat_field(pid, STAT_FLAGS);
  return flags != 0 && !(flags & IS_EXITING);
}

void family_exit(Family *family, Member *member, pid_t tid, int64_t time) {
  family->ended_task_count += g_hash_table_remove(member->tasks, GINT_TO_POINTER(tid));
  if (g_hash_table_size(member->tasks) > 0 || member->ended_ns)
    return;
  member->ended_ns = time;
  family->unseen_ns += MAX(time - member->seen_ns, 0);
  process_of(family, member)->latest_ns = time + family->epoch_ns;
  process_of(family, member)->has_exited = true;
}

void family_doubt_mappings(Family *family) {
  Member *member;
  GHashTableIter iterator;
  for (g_hash_table_iter_init(&iterator, family->members);
       g_hash_table_iter_next(&iterator, NULL, (void **)&member);)
    member->is_stale = true;
}

static void read_clock(Family *family, Member *member, int64_t now) {
  int64_t cpu_ns = read_cpu_clock(member->pid);
  member->is_gone = cpu_ns == 0;
  if (member->is_gone)
    return;
  Process *process = process_of(family, member);
  bool has_run = cpu_ns - member->cpu_before_ns > (int64_t)process->cpu_ns;
  if (has_run)
    process->cpu_ns = cpu_ns - member->cpu_before_ns;
  if (!member->ended_ns)
    member->missed_alive_ns = process_unsampled_ns(process);
  if (has_run && member->ended_ns && runs_on(member->pid))
    member->privileged_name = read_name(member->pid, member->pid);
  if (!member->ended_ns || member->privileged_name)
    process->latest_ns = now + family->epoch_ns;
  member->seen_ns = now;
}

void family_read_clocks(Family *family, int64_t now) {
  Member *member;
  GHashTableIter iterator;
  for (g_hash_table_iter_init(&iterator, family->members);
       g_hash_table_iter_next(&iterator, NULL, (void **)&member);) {
    if (!member->is_gone) {
      read_clock(family, member, now);
      continue;
    }
    forget_member(family, member);
    g_hash_table_iter_remove(&iterator);
  }
}

void family_end(Family *family) {
  Member *member;
  GHashTableIter iterator;
  for (g_hash_table_iter_init(&iterator, family->members);
       g_hash_table_iter_next(&iterator, NULL, (void **)&member);)
    end_process(family, member);
  unwind_tables_keep_files(family->tables);
}
