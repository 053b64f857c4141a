/* The causes for which a recorder may have no samples. They are stable names, which stand in
 * bmon.out and in --info --json. bprof/analyze/losses.c words each one and gives its remedy. */
#ifndef BMON_LOSSES_H
#define BMON_LOSSES_H

/* Of the time that bprof --record finds in no process's file. */
#define LOSS_BRIEF "brief"
#define LOSS_LOADING "loading"
#define LOSS_OUTSIDE_LIFE "start-and-exit"
#define LOSS_STATIC "static"
#define LOSS_GO "go"
#define LOSS_32_BIT "32-bit"
#define LOSS_PRIVILEGED "privileged"
#define LOSS_NO_PRELOAD "no-preload"
#define LOSS_NOT_ENTERED "not-entered"
#define LOSS_FILE_LOST "file-lost"

/* Of libbmon's clocks. */
#define LOSS_TAIL "after-last-sample"
#define LOSS_BETWEEN_TICKS "between-ticks"
#define LOSS_SIGNAL_BLOCKED "signal-blocked"
#define LOSS_TIMER_LIMIT "timer-limit"
#define LOSS_TIMER_REFUSED "timer-refused"
#define LOSS_UNSEEN_THREADS "unseen-threads"
#define LOSS_ENDING_THREADS "ending-threads" /* or unseen ones, which libbmon cannot tell apart */
#define LOSS_ADDRESS_SPACE "address-space"
#define LOSS_COUNTING_CALLS "counting-calls"
#define LOSS_TRACKING_HEAP "tracking-heap"
#define LOSS_SMALL_STACK "small-signal-stack"

#define LOSS_UNKNOWN "unknown"
#define LOSS_SIGNAL_TAKEN "signal-taken"
#define LOSS_THINNED "thinned"

/* Of the outside recorder. */
#define LOSS_KERNEL "kernel"
#define LOSS_DROPPED "dropped"
#define LOSS_THROTTLED "throttled"
#define LOSS_PART_OF_PERIOD "part-of-period"
#define LOSS_EXITING "exiting"
#define LOSS_SWITCHING "switching"
#define LOSS_COUNTERS_ENDED "counters-ended"
#define LOSS_CLOCK_HELD_UP "clock-held-up"

#endif
