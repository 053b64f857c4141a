/* Turns the frames of one perf sample into locations. */
#ifndef BPROF_READ_PERF_STACK_H
#define BPROF_READ_PERF_STACK_H

#include "model/profile.h"
#include "read/perf_line.h"

typedef struct PerfStack PerfStack;

PerfStack *perf_stack_new(Profile *profile);
void perf_stack_free(PerfStack *stack);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PerfStack, perf_stack_free)

typedef enum { NOT_A_FRAME, FRAME_WITHOUT_MODULE, WHOLE_FRAME } PerfFrameKind;

/* Adds the next outer frame, if the text is one. */
PerfFrameKind perf_stack_push(PerfStack *stack, const char *text);

/* Applies to the last frame. */
void perf_stack_set_source(PerfStack *stack, const PerfSource *source);

size_t perf_stack_depth(const PerfStack *stack);
void perf_stack_truncate(PerfStack *stack, size_t depth);

/* Gives the sample its locations, which last until the next call, and empties the stack. */
void perf_stack_finish(PerfStack *stack, Trace *trace);

#endif
