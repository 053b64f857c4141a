/* The bmon.out files that lie in a directory, and what each is a profile of. */
#ifndef BPROF_READ_BMON_FILES_H
#define BPROF_READ_BMON_FILES_H

#include "model/profile.h"

typedef struct {
  char *path;
  GError *error;     /* why it cannot be read; it then has no processes, and its mtime as times */
  GArray *processes; /* Process */
  uint64_t run_id;
  int64_t start_ns, latest_ns;
  bool is_blank;     /* it has no process, and no fault: its writer was just beginning */
  bool has_first;    /* it holds the process that began its run */
  bool is_collected; /* it lies in the directory of an unfinished recording */
  bool has_ended;    /* a process in it exited */
  bool has_program;  /* it holds the build that was asked about */
  bool has_namesake; /* it holds a program of the same name, of any build */
} RunFile;

/* `program` may be NULL, which every readable file has. */
RunFile *run_file_examine(const char *path, const Module *program);
void run_file_free(RunFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunFile, run_file_free)

/* An array that owns its RunFile entries. */
GPtrArray *run_files_new(void);

/* Appends the directory's bmon.out* files and those of its unfinished recordings, by name. */
bool run_files_scan(GPtrArray *files, const char *directory, const Module *program, GError **error);

/* Appends the files in the directory of one such recording, but for blank ones. */
void run_files_scan_recording(GPtrArray *files, const char *directory, const Module *program);

/* Drops each file whose processes are all in other files, as those of a copy or a merge are. */
void run_files_drop_copies(GPtrArray *files);

/* Drops each file of libbmon's whose processes were all recorded from outside at the same time. */
void run_files_drop_resampled(GPtrArray *files);

#endif
