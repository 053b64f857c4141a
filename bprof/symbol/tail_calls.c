#include "symbol/tail_calls.h"

#include "symbol/demangle.h"

/* Past either limit, a search gives no frame. */
enum { LONGEST_CHAIN = 8, MOST_STEPS = 512 };

typedef enum {
  ENDS_IN_CALLEE,
  ENDS_ANYWHERE, /* in a jump through a pointer */
  ENDS_ABROAD,   /* in another module's function, of which only the name is known */
} Ending;

typedef struct {
  Ending ending;
  const char *import;
  unsigned length;
  uint64_t addresses[LONGEST_CHAIN]; /* of its jumps, while their module is open; then 0 */
  Id jumps[LONGEST_CHAIN];
} Chain;

struct TailSearch {
  GArray *chains;
  unsigned steps;
};

typedef struct {
  TailSearch *search;
  const OpenModule *module;
  uint64_t callee;
  GArray *path; /* the start of each function or part that the present chain has entered */
} Follower;

static uint64_t start_of(const OpenModule *module, uint64_t address) {
  uint64_t start, end;
  return binary_function_bounds(module->binary, address, &start, &end) ? start : address;
}

static bool are_pieces_of_one(const OpenModule *module, uint64_t first, uint64_t second) {
  Symbols *symbols = binary_symbols(module->binary);
  const Symbol *a = symbols_at(symbols, first), *b = symbols_at(symbols, second);
  if (a && a == b)
    return true;
  if (!a || !b || (!symbol_is_piece(a->name) && !symbol_is_piece(b->name)))
    return start_of(module, first) == start_of(module, second);
  g_autofree char *name = symbol_function_name(a->name), *other = symbol_function_name(b->name);
  return g_str_equal(name, other);
}

static void end_chain(const Follower *follower, Chain chain, Ending ending, const char *import) {
  chain.ending = ending;
  chain.import = import;
  g_array_append_val(follower->search->chains, chain);
}

static bool is_on_path(const Follower *follower, uint64_t start) {
  for (guint i = 0; i < follower->path->len; i++)
    if (g_array_index(follower->path, uint64_t, i) == start)
      return true;
  return false;
}

static bool is_callee(const Follower *follower, uint64_t address) {
  return follower->callee && address &&
         are_pieces_of_one(follower->module, address, follower->callee);
}

/* A stub counts as the function that it leads to, where that is this module's own. */
static void follow(Follower *follower, Chain chain, Destination to) {
  const OpenModule *module = follower->module;
  if (to.import && !is_callee(follower, to.address))
    to.address = follower->callee ? symbols_export(binary_symbols(module->binary), to.import) : 0;
  if (is_callee(follower, to.address) || !to.address) {
    end_chain(follower, chain,
              to.address  ? ENDS_IN_CALLEE
              : to.import ? ENDS_ABROAD
                          : ENDS_ANYWHERE,
              to.import);
    return;
  }
  uint64_t start = start_of(module, to.address);
  if (is_on_path(follower, start))
    return;
  g_array_append_val(follower->path, start);
  const GArray *exits = exits_of_function(module->destinations, start);
  for (guint i = 0; i < exits->len && ++follower->search->steps < MOST_STEPS; i++) {
    const Exit *exit = &g_array_index(exits, Exit, i);
    Chain longer = chain;
    if (!exit->destination.address || !are_pieces_of_one(module, start, exit->destination.address))
      longer.addresses[longer.length++] = exit->address;
    if (longer.length < LONGEST_CHAIN)
      follow(follower, longer, exit->destination);
    else
      follower->search->steps = MOST_STEPS;
  }
  g_array_set_size(follower->path, follower->path->len - 1);
}

static Id add_jump(const OpenModule *module, uint64_t address) {
  g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(Frame));
  binary_frames(module->binary, address, frames);
  return profile_add_location(module->profile, &(Location){.module = module->id,
                                                           .address_kind = ADDRESS_ELF,
                                                           .address = address,
                                                           .frames = (Frame *)frames->data,
                                                           .frame_count = frames->len});
}

/* The line of a jump to another module says which of its functions was asked for. */
static void locate_jumps(TailSearch *search, const OpenModule *module) {
  for (guint i = 0; search->steps < MOST_STEPS && i < search->chains->len; i++) {
    Chain *chain = &g_array_index(search->chains, Chain, i);
    for (unsigned j = 0; j < chain->length; j++) {
      if (!chain->addresses[j])
        continue;
      chain->jumps[j] = add_jump(module, chain->addresses[j]);
      chain->addresses[j] = 0;
      if (j + 1 == chain->length && chain->import && !is_mangled(chain->import))
        profile_location(module->profile, chain->jumps[j])->imported_callee = chain->import;
    }
  }
}

TailSearch *tail_search_new(const OpenModule *module, Destination called, uint64_t callee) {
  if (!called.import &&
      (!called.address || (callee && are_pieces_of_one(module, called.address, callee))))
    return NULL;
  TailSearch *search = g_new(TailSearch, 1);
  *search = (TailSearch){g_array_new(FALSE, FALSE, sizeof(Chain)), 0};
  g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(uint64_t));
  follow(&(Follower){search, module, callee, path}, (Chain){0}, called);
  locate_jumps(search, module);
  return search;
}

TailSearch *tail_search_copy(const TailSearch *search) {
  TailSearch *copy = g_new(TailSearch, 1);
  *copy = (TailSearch){g_array_copy(search->chains), search->steps};
  return copy;
}

void tail_search_free(TailSearch *search) {
  g_array_unref(search->chains);
  g_free(search);
}

void tail_search_continue(TailSearch *search, const OpenModule *module, uint64_t callee) {
  g_autoptr(GArray) earlier = search->chains;
  g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(uint64_t));
  search->chains = g_array_new(FALSE, FALSE, sizeof(Chain));
  for (guint i = 0; i < earlier->len; i++) {
    Chain chain = g_array_index(earlier, Chain, i);
    follow(&(Follower){search, module, callee, path}, chain, (Destination){0, chain.import});
  }
  locate_jumps(search, module);
}

/* A function of a third module, or one that the loader picks, is taken to lead to the callee only
 * if no other chain is seen to. */
void tail_search_append(const TailSearch *search, bool is_stack_exact, GArray *stack) {
  const Chain *chains = (const Chain *)search->chains->data, *first = NULL;
  bool is_proved = false;
  for (guint i = 0; i < search->chains->len; i++)
    is_proved |= chains[i].ending == ENDS_IN_CALLEE;
  if (!chains || search->steps >= MOST_STEPS || (!is_proved && !is_stack_exact))
    return;
  unsigned shared = LONGEST_CHAIN;
  for (const Chain *chain = chains; chain < chains + search->chains->len; chain++) {
    if (is_proved && chain->ending == ENDS_ABROAD)
      continue;
    first = first ?: chain;
    unsigned same = 0;
    while (same < MIN(shared, chain->length) && chain->jumps[same] == first->jumps[same])
      same++;
    shared = same;
  }
  if (first)
    g_array_append_vals(stack, first->jumps, shared);
}
