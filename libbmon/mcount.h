/* The functions that code compiled with -pg calls as it enters each of its own. */
#ifndef BMON_MCOUNT_H
#define BMON_MCOUNT_H

/* Learns what the processor has to save. */
void mcount_prepare(void);

/* Passes all calls on to those of another copy of libbmon. Either may be NULL. */
void mcount_forward(void *mcount, void *fentry);

#endif
