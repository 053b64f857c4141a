#include "code/stall.h"

#include "code/flow_graph.h"

/* Of several ways, one is believed if it has this share of the samples that speak for any. */
static const double CLEAR_MAJORITY = 0.75;
/* Quick instructions do not explain this many times the samples that their whole blocks have. */
static const double STANDS_OUT = 4;
/* A jump that has less than this share of its successor's samples is fused with its comparison. */
static const double NEXT_TO_NONE = 0.1;

struct StallFinder {
  GArray *instructions;
  const Instruction *code;
  const double *samples;
  FlowGraph *graph;
};

/* One way into the reported instruction. */
typedef struct {
  Stall stall;
  bool can_be_slow;
  double evidence; /* samples that show it being taken */
} Suspect;

static bool continues_run(const StallFinder *finder, uint32_t index) {
  return index > 0 && flow_graph_single_way(finder->graph, index) == index - 1 &&
         finder->code[index - 1].flow != FLOW_CONDITIONAL;
}

/* Those of the straight run of code that ends with `last`, but for the reported instruction's. */
static double samples_of_run(const StallFinder *finder, uint32_t last, uint32_t reported) {
  double samples = 0;
  for (; continues_run(finder, last); last--)
    samples += finder->samples[last];
  return samples + (last == reported ? 0 : finder->samples[last]);
}

StallFinder *stall_finder_new(GArray *instructions, const double *samples, const ElfFile *file) {
  StallFinder *finder = g_new(StallFinder, 1);
  *finder = (StallFinder){.instructions = instructions,
                          .code = &g_array_index(instructions, Instruction, 0),
                          .samples = samples,
                          .graph = flow_graph_new(instructions, file)};
  return finder;
}

void stall_finder_free(StallFinder *finder) {
  flow_graph_free(finder->graph);
  g_free(finder);
}

/* A comparison and its jump finish as one, so no interrupt comes between them. If the comparison
 * reads memory, it is the likely cause of a wait. */
static bool waits_for_comparison(const StallFinder *finder, uint32_t jump, uint32_t reported) {
  if (finder->code[jump].flow != FLOW_CONDITIONAL || !continues_run(finder, jump))
    return false;
  const Instruction *comparison = &finder->code[jump - 1];
  return comparison->is_comparison && comparison->work == WORK_MEMORY &&
         finder->samples[jump] < NEXT_TO_NONE * finder->samples[reported];
}

/* On some processors a division often finishes together with the quick instruction after it. */
static bool waits_for_division(const StallFinder *finder, uint32_t quick, uint32_t reported) {
  Work work = finder->code[quick].work;
  return (work == WORK_INTEGER || work == WORK_FLOAT || work == WORK_VECTOR) &&
         continues_run(finder, quick) && finder->code[quick - 1].work == WORK_DIVIDE &&
         finder->samples[reported] <= finder->samples[quick];
}

static Stall stall_on_way(const StallFinder *finder, const Way *way, uint32_t reported) {
  if (way->from == FROM_ELSEWHERE)
    return (Stall){reported, WORK_BRANCH, STALL_ELSEWHERE};
  if (finder->code[way->from].work == WORK_UNKNOWN)
    return (Stall){reported, WORK_UNKNOWN, STALL_UNCLEAR};
  uint32_t from = way->from - (waits_for_comparison(finder, way->from, reported) ||
                               waits_for_division(finder, way->from, reported));
  /* What ran just before was the callee's return, which the call stands for. */
  bool has_returned = finder->code[from].flow == FLOW_CALL;
  return (Stall){from, has_returned ? WORK_BRANCH : finder->code[from].work, STALL_FOUND};
}

/* A jump that is hard to predict leaves samples on both of its sides. */
static double samples_on_other_side(const StallFinder *finder, uint32_t jump, uint32_t reported) {
  const Instruction *instruction = &finder->code[jump];
  uint32_t other = reported == jump + 1
                       ? instruction_index(finder->instructions, instruction->target)
                       : jump + 1;
  if (instruction->flow != FLOW_CONDITIONAL || other >= finder->instructions->len)
    return 0;
  return flow_graph_single_way(finder->graph, other) == jump ? finder->samples[other] : 0;
}

static Suspect suspect_on_way(const StallFinder *finder, const Way *way, uint32_t reported) {
  Suspect suspect = {.stall = stall_on_way(finder, way, reported)};
  Work work = suspect.stall.work;
  suspect.can_be_slow = work != WORK_BRANCH && work != WORK_INTEGER;
  if (way->from == FROM_ELSEWHERE)
    return suspect;
  suspect.evidence = samples_of_run(finder, way->from, reported) +
                     samples_on_other_side(finder, way->from, reported);
  return suspect;
}

/* A loop is entered once and goes round many times, so its entry is no suspect, unless that can be
 * slow and is seen to run. */
static GArray *list_suspects(const StallFinder *finder, uint32_t reported) {
  g_autoptr(GArray) list = flow_graph_ways(finder->graph, reported);
  const Way *ways = (const Way *)list->data;
  uint32_t count = list->len;
  bool is_loop_head = false;
  for (uint32_t i = 0; i < count; i++)
    is_loop_head |= ways[i].closes_loop;
  GArray *suspects = g_array_new(FALSE, FALSE, sizeof(Suspect));
  for (uint32_t i = 0; i < count; i++) {
    Suspect suspect = suspect_on_way(finder, &ways[i], reported);
    if (!is_loop_head || ways[i].closes_loop || (suspect.can_be_slow && suspect.evidence > 0))
      g_array_append_val(suspects, suspect);
  }
  return suspects;
}

/* The suspect that the samples clearly speak for, or NULL. */
static const Suspect *clear_suspect(const Suspect *suspects, guint count, double samples) {
  double quick_evidence = 0;
  bool has_slow = false;
  for (guint i = 0; i < count; i++) {
    has_slow |= suspects[i].can_be_slow;
    quick_evidence += suspects[i].can_be_slow ? 0 : suspects[i].evidence;
  }
  bool needs_slow = has_slow && samples > STANDS_OUT * quick_evidence;
  const Suspect *best = NULL;
  double evidence = 0;
  for (const Suspect *suspect = suspects; suspect < suspects + count; suspect++) {
    if (needs_slow && !suspect->can_be_slow)
      continue;
    evidence += suspect->evidence;
    if (!best || suspect->evidence > best->evidence)
      best = suspect;
  }
  return best && evidence > 0 && best->evidence >= CLEAR_MAJORITY * evidence ? best : NULL;
}

/* Those of the runs of code that lead straight to the one that ends with `last`. */
static double samples_before_run(const StallFinder *finder, uint32_t last, uint32_t reported) {
  while (continues_run(finder, last))
    last--;
  g_autoptr(GArray) ways = flow_graph_ways(finder->graph, last);
  double samples = 0;
  for (guint i = 0; i < ways->len; i++) {
    uint32_t from = g_array_index(ways, Way, i).from;
    samples += from == FROM_ELSEWHERE ? 0 : samples_of_run(finder, from, reported);
  }
  return samples;
}

/* A way that is little more than its slow instruction, as in `if (x) count++`, has all its samples
 * at the join, so none speak for it. It is believed where it alone can be slow, and the code before
 * it is seen to run but is too quick to explain them. A call or an unseen way may hide anything. */
static const Suspect *lone_slow_suspect(const StallFinder *finder, const Suspect *suspects,
                                        guint count, uint32_t reported) {
  const Suspect *slow = NULL;
  double evidence = 0;
  for (const Suspect *suspect = suspects; suspect < suspects + count; suspect++) {
    if (suspect->stall.finding != STALL_FOUND ||
        finder->code[suspect->stall.instruction].flow == FLOW_CALL ||
        (slow && suspect->can_be_slow))
      return NULL;
    slow = suspect->can_be_slow ? suspect : slow;
    evidence += suspect->evidence;
  }
  double before = slow ? samples_before_run(finder, slow->stall.instruction, reported) : 0;
  return before > 0 && finder->samples[reported] > before + STANDS_OUT * (evidence + 1) ? slow
                                                                                        : NULL;
}

/* Padding that nothing here leads to has no suspect: only a jump from elsewhere can get there. */
static Stall choose_stall(const StallFinder *finder, uint32_t reported) {
  g_autoptr(GArray) list = list_suspects(finder, reported);
  const Suspect *suspects = &g_array_index(list, Suspect, 0);
  const Suspect *clear =
      list->len == 1 ? suspects : clear_suspect(suspects, list->len, finder->samples[reported]);
  if (!clear)
    clear = lone_slow_suspect(finder, suspects, list->len, reported);
  return clear ? clear->stall : (Stall){reported, WORK_BRANCH, STALL_UNCLEAR};
}

Stall find_stall(const StallFinder *finder, uint32_t reported) {
  const Instruction *instruction = &finder->code[reported];
  if (instruction->is_repeated)
    return (Stall){reported, instruction->work, STALL_FOUND};
  Way only = {flow_graph_single_way(finder->graph, reported), false};
  return only.from == NO_SINGLE_WAY ? choose_stall(finder, reported)
                                    : stall_on_way(finder, &only, reported);
}
