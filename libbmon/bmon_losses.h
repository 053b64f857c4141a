/* The causes for which a recorder may have no samples. They are stable names, which stand in
 * bmon.out and in --info --json. bprof/analyze/losses.c words each one and gives its remedy. */
#ifndef BMON_LOSSES_H
#define BMON_LOSSES_H

#define LOSS_UNKNOWN "unknown"
#define LOSS_SIGNAL_TAKEN "signal-taken"
#define LOSS_THINNED "thinned"

/* Of the outside recorder. */
#define LOSS_KERNEL "kernel"
#define LOSS_DROPPED "dropped"
#define LOSS_THROTTLED "throttled"
#define LOSS_PART_OF_PERIOD "part-of-period"
#define LOSS_EXITING "exiting"
#define LOSS_COUNTERS_ENDED "counters-ended"
#define LOSS_CLOCK_HELD_UP "clock-held-up"

#endif
