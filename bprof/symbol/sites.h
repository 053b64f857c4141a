/* What the traces say of each location, what its code says in return, and how that moves leaves. */
#ifndef BPROF_SYMBOL_SITES_H
#define BPROF_SYMBOL_SITES_H

#include "model/profile.h"
#include "symbol/destinations.h"

typedef struct {
  /* From the traces. */
  bool is_leaf, is_caller;
  bool is_last_caller; /* of a leaf that is past a stall */
  double samples_past_stall;

  /* From the code: the instruction that the location lies in. */
  Work work;
  bool can_fault;
  bool is_call;
  uint64_t call_target; /* 0 for an indirect call */
  Destination called;   /* of a caller; see destination_of_call */

  /* From the code: what ran before it. */
  Id stall;        /* the location of that instruction, or NO_ID if it is not known */
  Work stall_work; /* what samples past a stall count for */
  bool follows_system_call;
  bool is_entry; /* only another function can lead here */
} Site;

/* One Site for each location, with what the traces say. The caller frees them. */
Site *survey_sites(const Profile *profile);

/* Gives each trace its work, and moves its leaf to the stall where the sites know it. */
void move_leaves_to_stalls(Profile *profile, const Site *sites);

#endif
