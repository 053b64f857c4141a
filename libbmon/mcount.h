/* The functions that code compiled with -pg calls as it enters each of its own. */
#ifndef BMON_MCOUNT_H
#define BMON_MCOUNT_H

#include "linkage.h"

#include <stdint.h>

/* For the copy of libbmon that samples, once it has its settings. */
void mcount_prepare(void);

/* Tells that copy where the code lies by which another one passes calls on to it. That may be
 * before it has started. */
typedef void NoteForwarder(uintptr_t start, uintptr_t end);
EXPORTED NoteForwarder bmon_note_forwarder;

/* Passes all calls on to another copy, which has these functions. Any may be NULL. */
void mcount_forward(void *mcount, void *fentry, NoteForwarder *tell);

#endif
