/* All the waiting that was seen in a run, as stretches of time. The journal owns the processes,
 * threads and sites that it hands out. Times are by now_ns(). */
#ifndef BPROF_RECORD_WALL_JOURNAL_H
#define BPROF_RECORD_WALL_JOURNAL_H

#include "record/proc.h"

typedef struct {
  pid_t pid, inner_pid;
  const char *command; /* interned */
  const char *name;    /* interned: its main thread's, which new threads inherit; or NULL */
} SeenProcess;

typedef struct {
  const SeenProcess *process;
  pid_t tid, inner_tid;
  char name[THREAD_NAME_SIZE];
  double glimpse_scale; /* see SPAN_GLIMPSED */
} SeenThread;

/* Where one thread waited. */
typedef struct {
  const SeenThread *thread;
  const StackPlace *places; /* the innermost first */
  uint32_t depth;           /* 0 where that is unknown */
  bool is_truncated;
  const char *system_call; /* interned, or NULL */
} WaitSite;

typedef enum {
  SPAN_BLOCKED,     /* between looks that found it unmoved, so exact */
  SPAN_GLIMPSED,    /* blocked by estimate; the true weight is this times the glimpse_scale */
  SPAN_WOKEN,       /* waiting for a CPU to return from the call */
  SPAN_PREEMPTED,   /* waiting for a CPU, wherever it was running then */
  SPAN_UNEXPLAINED, /* off the CPU in a way that no look saw */
} SpanKind;

/* Waiting that lies somewhere within a stretch, which it need not fill. */
typedef struct {
  const WaitSite *site;
  SpanKind kind;
  uint32_t samples;
  int64_t from_ns, to_ns;
  double weight_ns;
} Span;

typedef struct {
  GPtrArray *processes, *threads;
  GHashTable *sites;
  GArray *spans; /* those of one site and kind are in the order of their adding */
  guint budget, limit;
  int64_t resolution_ns;
} Journal;

/* Past `budget` spans, like ones that lie close together are joined, so no total changes. Only
 * where the sites and kinds themselves outnumber it does the journal grow further. */
Journal *journal_new(guint budget);
void journal_free(Journal *journal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Journal, journal_free)

/* These copy what they are given. Equal sites are one. */
SeenProcess *journal_add_process(Journal *journal, const SeenProcess *process);
SeenThread *journal_add_thread(Journal *journal, const SeenThread *thread);
const WaitSite *journal_add_site(Journal *journal, const WaitSite *site);
void journal_add_span(Journal *journal, const Span *span);

static inline double span_true_ns(const Span *span) {
  return span->weight_ns * (span->kind == SPAN_GLIMPSED ? span->site->thread->glimpse_scale : 1);
}

#endif
