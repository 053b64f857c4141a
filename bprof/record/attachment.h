/* A running process as the target. Nothing is done to it: we only look whether it is still there.
 */
#ifndef BPROF_RECORD_ATTACHMENT_H
#define BPROF_RECORD_ATTACHMENT_H

#include "record/loop.h"

typedef struct {
  Target target;
  sigset_t watched, given_mask;
} Attachment;

/* `pid` may be that of any thread. After a success, and until attachment_end, Ctrl-C and its like
 * end the recording and not bprof. */
bool attachment_begin(Attachment *attachment, pid_t pid, GError **error);
void attachment_end(Attachment *attachment);

/* Runs the loop for that long, or for ever if it is 0, unless the process or a signal ends it. */
void attachment_await(Attachment *attachment, Loop *loop, int64_t duration_ns);

#endif
