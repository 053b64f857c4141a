/* Lets libbmon open a file in a program that has used up its descriptors. */
#ifndef BMON_SIGSAFE_DESCRIPTOR_H
#define BMON_SIGSAFE_DESCRIPTOR_H

/* Opens one descriptor at a time, and closes it again. Returns 0 or -errno. */
typedef long FileWork(void *argument);

/* Does the work, and does it again with a spare descriptor if it fails for lack of one. */
long with_descriptor(FileWork *work, void *argument);

#endif
