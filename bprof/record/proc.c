#include "record/proc.h"

#include "base/intern.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum { PATH_SIZE = 64, LINE_SIZE = 256, STATUS_SIZE = 16384 };

static bool read_text(pid_t pid, pid_t tid, const char *name, char *text, size_t size) {
  char path[PATH_SIZE];
  snprintf(path, sizeof path, "/proc/%d/task/%d/%s", pid, tid, name);
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return false;
  ssize_t length = read(fd, text, size - 1);
  int cause = length < 0 ? errno : 0;
  close(fd);
  text[MAX(length, 0)] = 0;
  errno = cause;
  return length > 0;
}

void proc_threads(pid_t pid, GArray *tids) {
  char path[PATH_SIZE];
  snprintf(path, sizeof path, "/proc/%d/task", pid);
  g_array_set_size(tids, 0);
  DIR *directory = opendir(path);
  if (!directory)
    return;
  for (struct dirent *entry; (entry = readdir(directory));) {
    pid_t tid = strtol(entry->d_name, NULL, 10);
    if (tid > 0)
      g_array_append_val(tids, tid);
  }
  closedir(directory);
}

GHashTable *proc_own_children(void) {
  g_autofree char *text = NULL;
  if (!g_file_get_contents("/proc/thread-self/children", &text, NULL, NULL))
    return NULL;
  GHashTable *children = g_hash_table_new(NULL, NULL);
  char *rest = text;
  for (long pid; (pid = strtol(rest, &rest, 10)) > 0;)
    g_hash_table_add(children, GINT_TO_POINTER(pid));
  return children;
}

void proc_add_children(pid_t pid, pid_t tid, GArray *children) {
  char path[PATH_SIZE];
  snprintf(path, sizeof path, "/proc/%d/task/%d/children", pid, tid);
  g_autofree char *text = NULL;
  if (!g_file_get_contents(path, &text, NULL, NULL))
    return;
  char *rest = text;
  for (pid_t child; (child = strtol(rest, &rest, 10)) > 0;)
    g_array_append_val(children, child);
}

void proc_add_all_children(pid_t pid, GArray *children) {
  g_autoptr(GArray) tids = g_array_new(FALSE, FALSE, sizeof(pid_t));
  proc_threads(pid, tids);
  for (guint i = 0; i < tids->len; i++)
    proc_add_children(pid, g_array_index(tids, pid_t, i), children);
}

const char *proc_command(pid_t tid) {
  char path[PATH_SIZE];
  snprintf(path, sizeof path, "/proc/%d/cmdline", tid);
  g_autofree char *words = NULL;
  size_t size;
  if (!g_file_get_contents(path, &words, &size, NULL) || size == 0)
    return NULL;
  for (size_t i = 0; i < size; i++)
    if (words[i] == 0)
      words[i] = ' ';
  return intern(g_strchomp(words));
}

/* Points into `text`, at the field of this number, which counts from 1. NULL if there is none. */
static char *read_stat_from(pid_t pid, int field_number, char **text) {
  enum { STATE_FIELD = 3 };
  char path[PATH_SIZE];
  snprintf(path, sizeof path, "/proc/%d/stat", pid);
  /* The second field is the name in brackets, and may hold anything. */
  char *rest = g_file_get_contents(path, text, NULL, NULL) ? strrchr(*text, ')') : NULL;
  for (int number = STATE_FIELD; rest && number <= field_number; number++)
    rest = strchr(rest + 1, ' ');
  return rest;
}

uint64_t proc_stat_field(pid_t pid, StatField field) {
  g_autofree char *text = NULL;
  const char *rest = read_stat_from(pid, field, &text);
  return rest ? strtoull(rest, NULL, 10) : 0;
}

double proc_cpu_ns(pid_t pid) {
  enum { FIRST_TIME_FIELD = 14, TIME_FIELDS = 4 };
  g_autofree char *text = NULL;
  char *rest = read_stat_from(pid, FIRST_TIME_FIELD, &text);
  double ticks = 0;
  for (int i = 0; rest && i < TIME_FIELDS; i++)
    ticks += strtoll(rest, &rest, 10);
  return ticks * 1e9 / sysconf(_SC_CLK_TCK);
}

bool proc_schedule(pid_t pid, pid_t tid, Schedule *schedule) {
  char text[LINE_SIZE], *rest = text;
  if (!read_text(pid, tid, "schedstat", text, sizeof text))
    return false;
  schedule->running_ns = strtoll(rest, &rest, 10);
  schedule->ready_ns = strtoll(rest, &rest, 10);
  schedule->turns = strtoll(rest, &rest, 10);
  return true;
}

static uint64_t field(const char *status, const char *label, int base) {
  const char *found = strstr(status, label);
  return found ? strtoull(found + strlen(label), NULL, base) : 0;
}

/* The line holds an id for each PID namespace that the thread is in, the innermost last. */
static pid_t innermost_id(const char *status, const char *label, pid_t outermost) {
  char *rest = strstr(status, label);
  pid_t id = outermost;
  for (rest = rest ? rest + strlen(label) : NULL; rest && *rest == '\t';)
    id = strtol(rest + 1, &rest, 10);
  return id;
}

/* The line starts with the real, the effective and the saved id. */
static bool has_only_id(const char *status, const char *label, unsigned id) {
  char line[LINE_SIZE];
  snprintf(line, sizeof line, "%s\t%u\t%u\t%u\t", label, id, id, id);
  return strstr(status, line);
}

bool proc_status(pid_t pid, pid_t tid, ThreadStatus *status) {
  char text[STATUS_SIZE];
  if (!read_text(pid, tid, "status", text, sizeof text))
    return false;
  pid = field(text, "\nTgid:", 10);
  *status = (ThreadStatus){
      .pid = pid,
      .inner_pid = innermost_id(text, "\nNStgid:", pid),
      .inner_tid = innermost_id(text, "\nNSpid:", tid),
      .has_our_ids = has_only_id(text, "\nUid:", getuid()) && has_only_id(text, "\nGid:", getgid()),
      .is_runnable = strstr(text, "\nState:\tR"),
      .has_ended = strstr(text, "\nState:\tZ") || strstr(text, "\nState:\tX"),
      .switches = {.blocked = field(text, "\nvoluntary_ctxt_switches:", 10),
                   .preempted = field(text, "\nnonvoluntary_ctxt_switches:", 10)}};
  return true;
}

/* A main thread that has ended before the others looks like an ended process. */
bool proc_has_ended(pid_t pid) {
  char text[STATUS_SIZE];
  if (!read_text(pid, pid, "status", text, sizeof text))
    return errno != EMFILE && errno != ENFILE;
  return strstr(text, "\nState:\tZ") && field(text, "\nThreads:", 10) <= 1;
}

bool proc_may_examine(pid_t pid) {
  char text[LINE_SIZE];
  return read_text(pid, pid, "maps", text, sizeof text) || (errno != EACCES && errno != EPERM);
}

uint64_t proc_pending_signals(pid_t pid) {
  char status[STATUS_SIZE];
  return read_text(pid, pid, "status", status, sizeof status) ? field(status, "\nShdPnd:", 16) : 0;
}

void proc_thread_name(pid_t pid, pid_t tid, char name[THREAD_NAME_SIZE]) {
  char text[LINE_SIZE];
  if (!read_text(pid, tid, "comm", text, sizeof text))
    return;
  text[strlen(text) - 1] = 0; /* the newline */
  g_strlcpy(name, text, THREAD_NAME_SIZE);
}

/* A thread that is ending gives up its memory first, and its files then belong to root. */
static bool has_memory(pid_t pid, pid_t tid) {
  char text[LINE_SIZE];
  return read_text(pid, tid, "statm", text, sizeof text) && text[0] != '0';
}

/* The file holds "running", or "-1 SP PC", or "NUMBER ARGUMENT... SP PC". */
ThreadState proc_thread_state(pid_t pid, pid_t tid, ThreadStop *stop, long *call) {
  char text[LINE_SIZE], *rest = text;
  if (!read_text(pid, tid, "syscall", text, sizeof text))
    return (errno == EACCES || errno == EPERM) && has_memory(pid, tid) ? THREAD_FORBIDDEN
                                                                       : THREAD_GONE;
  if (g_str_has_prefix(text, "running"))
    return THREAD_RUNNABLE;
  *call = strtol(rest, &rest, 10);
  *stop = (ThreadStop){.is_in_system_call = *call >= 0};
  for (size_t i = 0; stop->is_in_system_call && i < G_N_ELEMENTS(stop->arguments); i++)
    stop->arguments[i] = strtoull(rest, &rest, 16);
  stop->sp = strtoull(rest, &rest, 16);
  stop->pc = strtoull(rest, &rest, 16);
  return stop->sp != 0 ? THREAD_BLOCKED : THREAD_GONE;
}
