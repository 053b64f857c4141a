/* The one model that every reader fills and every view reads.
 *
 * Tables are indexed by Id. profile_add_* returns the id of an equal entry where there is one, so
 * repeats add up by themselves. Entries never move. Strings in the model are interned with
 * intern(): they live for ever, and equal strings are equal pointers. The add functions
 * copy and intern all that they are given. */
#ifndef BPROF_MODEL_PROFILE_H
#define BPROF_MODEL_PROFILE_H

#include "base/intern.h"
#include "model/entries.h"
#include "model/metric.h"

/* What bprof changes in the stacks that were sampled. Both sides of a difference need the same. */
enum {
  CORRECTION_STALLS = 1 << 0,     /* a leaf moves to the instruction that stalled */
  CORRECTION_ALL_STALLS = 1 << 1, /* also from an instruction that can cause page faults */
  CORRECTION_FRAMES = 1 << 2,     /* frames are joined, rebuilt and named as the source has them */
  ALL_CORRECTIONS = (1 << 3) - 1,
};

typedef struct {
  GPtrArray *modules, *files, *functions, *locations, *label_sets, *traces;
  GPtrArray *processes, *threads, *metrics;
  GPtrArray *routines; /* machine code, if symbol/ was asked for it; see routine.h */
  GArray *arcs;        /* Arc; equal ones may repeat */
  GPtrArray *comments; /* interned strings, carried to and from pprof */
  GPtrArray *inputs;   /* interned names of the files that were read */
  const char *format;  /* "bmon", "pprof", "perf script", "folded", "gmon" or "mixed" */
  Id metric;           /* the one to show: a reader's default, then the user's choice */
  bool has_stacks;     /* false where only leaves were recorded */
  bool is_repeated;    /* its runs were made by --repeat, so a difference is taken run for run */
  bool has_base;       /* some traces are is_base */
  double base_factor;  /* by which the base was scaled to as many runs; 1 where it was not */
  int64_t start_ns;    /* since the Unix epoch; these two are 0 if unknown */
  int64_t duration_ns;
  bool drops_times; /* nobody will ask when its values arose, so events go into the sums alone */
  /* These two are set by select_stretch, and count from the start of the run. */
  Stretch span; /* what the events cover: the whole run, or the stretch that was chosen */
  int64_t run_length_ns;
  unsigned corrections_made;   /* before it was exported, and so for good */
  unsigned corrections_barred; /* by what the input lacks, by a base, or by the user */
  struct ProfileIndex *index;
} Profile;

/* Empty, with has_stacks set and metric 0 to be shown. */
Profile *profile_new(void);
void profile_free(Profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

/* Modules are equal if they are the same build, or unidentified and at the same path. */
Id profile_add_module(Profile *profile, const Module *module);
/* NO_ID for NULL or "". */
Id profile_add_file(Profile *profile, const char *path);
Id profile_add_function(Profile *profile, const Function *function);
Id profile_add_location(Profile *profile, const Location *location);
Id profile_add_labels(Profile *profile, const LabelSet *labels);
/* Always a new entry. */
Id profile_add_process(Profile *profile, const Process *process);
Id profile_add_thread(Profile *profile, const Thread *thread);
Id profile_add_metric(Profile *profile, const char *name, const char *unit);
Id profile_add_trace(Profile *profile, const Trace *trace);
void profile_add_value(Profile *profile, Id trace, Id metric, Value value);
/* The same, for a value whose moment is known. */
void profile_add_event(Profile *profile, Id metric, const Event *event);
void profile_add_comment(Profile *profile, const char *comment);

/* False for a trace that was added with an empty stack. */
bool trace_has_stack(const Profile *profile, const Trace *trace);

/* Gives the cause of some unsampled CPU time, to both metrics that hold CPU time. */
void profile_explain_cpu_loss(Profile *profile, const Loss *loss);

/* Drops all events, and leaves the sums. */
void profile_forget_times(Profile *profile);

/* Replaces a location's frames with a copy of these. */
void profile_set_frames(Profile *profile, Id location, const Frame *frames, uint32_t count);

/* NO_ID if there is none. The file's path and the function's strings must be interned. */
Id profile_find_file(const Profile *profile, const char *path);
Id profile_find_function(const Profile *profile, const Function *function);
Id profile_find_metric(const Profile *profile, const char *name);

#define PROFILE_GETTER(Type, name, table)                                                          \
  static inline __typeof__(Type) *profile_##name(const Profile *profile, Id id) {                  \
    return g_ptr_array_index(profile->table, id);                                                  \
  }
PROFILE_GETTER(Module, module, modules)
PROFILE_GETTER(File, file, files)
PROFILE_GETTER(Function, function, functions)
PROFILE_GETTER(Location, location, locations)
PROFILE_GETTER(LabelSet, labels, label_sets)
PROFILE_GETTER(Trace, trace, traces)
PROFILE_GETTER(Process, process, processes)
PROFILE_GETTER(Thread, thread, threads)
PROFILE_GETTER(Metric, metric, metrics)

/* NULL if there is none. */
static inline Metric *profile_metric_named(const Profile *profile, const char *name) {
  Id id = profile_find_metric(profile, name);
  return id == NO_ID ? NULL : profile_metric(profile, id);
}

/* For messages: the first input's name. */
static inline const char *profile_name(const Profile *profile) {
  return profile->inputs->len ? profile->inputs->pdata[0] : "the profile";
}

static inline bool profile_allows(const Profile *profile, unsigned correction) {
  return !(profile->corrections_barred & correction);
}

static inline Metric *profile_shown_metric(const Profile *profile) {
  return profile_metric(profile, profile->metric);
}

static inline bool frame_is_yours(const Profile *profile, const Frame *frame) {
  return frame->file != NO_ID && profile_file(profile, frame->file)->is_yours &&
         !profile_function(profile, frame->function)->is_wrapper;
}

/* The function whose machine code holds a location; NO_ID while that has no frames. */
static inline Id physical_function(const Profile *profile, Id location) {
  const Location *place = profile_location(profile, location);
  return place->frame_count ? place->frames[place->frame_count - 1].function : NO_ID;
}

/* Whether it has counted calls, each on its very line. */
static inline bool has_exact_calls(const Profile *profile) {
  return profile->has_stacks && profile->arcs->len > 0;
}

/* Whether --from or --to has left out a part of the run. */
static inline bool profile_is_cut(const Profile *profile) {
  return profile->span.to_ns - profile->span.from_ns < profile->run_length_ns;
}

/* Fills `frames`, an array of Frame, with a trace's whole stack, the innermost first. */
void profile_trace_frames(const Profile *profile, const Trace *trace, GArray *frames);

#endif
