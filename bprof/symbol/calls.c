#include "symbol/calls.h"

#include "base/hash.h"
#include "model/rewrite.h"
#include "symbol/demangle.h"
#include "symbol/folding.h"

/* Two locations that follow each other in some stack, and what is to stand for them. */
typedef struct {
  Id caller, callee; /* a callee of NO_ID is the allocator */
  Id new_caller;     /* NO_ID for no frame at all */
  Id new_callee;
  const char *import; /* what the caller asks another module for */
  TailSearch *tail_calls;
} Link;

struct CallPass {
  Profile *profile;
  GHashTable *links;
  GPtrArray *by_module; /* for each, an array of the links that have an end in it */
  GArray *stack;
  bool mends;
};

static guint link_hash(const void *key) {
  const Link *link = key;
  return hash_mix(link->caller, link->callee);
}

static gboolean link_equal(const void *left, const void *right) {
  const Link *a = left, *b = right;
  return a->caller == b->caller && a->callee == b->callee;
}

static void link_free(void *link) {
  g_clear_pointer(&((Link *)link)->tail_calls, tail_search_free);
  g_free(link);
}

static Link *find_link(const CallPass *pass, Id caller, Id callee) {
  return g_hash_table_lookup(pass->links, &(Link){.caller = caller, .callee = callee});
}

/* NULL if it is known already. */
static Link *add_link(CallPass *pass, Id caller, Id callee) {
  if (find_link(pass, caller, callee))
    return NULL;
  Link *link = g_new(Link, 1);
  *link = (Link){caller, callee, caller, callee, NULL, NULL};
  g_hash_table_add(pass->links, link);
  Id from = profile_location(pass->profile, caller)->module;
  Id to = callee == NO_ID ? NO_ID : profile_location(pass->profile, callee)->module;
  if (from != NO_ID)
    g_ptr_array_add(pass->by_module->pdata[from], link);
  if (to != NO_ID && to != from)
    g_ptr_array_add(pass->by_module->pdata[to], link);
  return link;
}

CallPass *call_pass_new(Profile *profile) {
  CallPass *pass = g_new(CallPass, 1);
  *pass = (CallPass){profile, g_hash_table_new_full(link_hash, link_equal, link_free, NULL),
                     g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                     g_array_new(FALSE, FALSE, sizeof(Id)), false};
  for (Id id = 0; id < profile->modules->len; id++)
    g_ptr_array_add(pass->by_module, g_ptr_array_new());
  /* An export has been mended before, or is another tool's, whose frames stay as they are. */
  pass->mends = profile_allows(profile, CORRECTION_FRAMES) &&
                !(profile->corrections_made & CORRECTION_FRAMES);
  for (Id id = 0; pass->mends && id < profile->traces->len; id++) {
    const Trace *trace = profile_trace(profile, id);
    for (uint32_t i = 1; i < trace->depth; i++)
      add_link(pass, trace->locations[i], trace->locations[i - 1]);
    if (trace->is_allocation)
      add_link(pass, trace->locations[0], NO_ID);
  }
  for (guint i = 0; pass->mends && profile->has_stacks && i < profile->arcs->len; i++) {
    const Arc *arc = &g_array_index(profile->arcs, Arc, i);
    if (arc->caller != NO_ID)
      add_link(pass, arc->caller, arc->callee);
  }
  return pass;
}

/* 0 for a location in another module, or one that does not fit the binary. */
static uint64_t address_in(const OpenModule *module, Id id) {
  const Location *location = id == NO_ID ? NULL : profile_location(module->profile, id);
  return location && location->module == module->id && location->address_kind == ADDRESS_ELF
             ? location->address
             : 0;
}

static Id with_frames(Profile *profile, Id id, Frame *frames, uint32_t count) {
  Location location = *profile_location(profile, id);
  location.frames = frames;
  location.frame_count = count;
  return profile_add_location(profile, &location);
}

/* A piece that calls itself, with nothing inlined between, is a true recursion. */
static void join_piece(const OpenModule *module, Link *link, uint64_t target) {
  Symbols *symbols = binary_symbols(module->binary);
  const Symbol *piece = symbols_at(symbols, target);
  const Location *caller = profile_location(module->profile, link->caller);
  if (!piece || !symbol_is_piece(piece->name) || caller->frame_count == 0 ||
      (caller->frame_count == 1 && symbols_at(symbols, caller->address) == piece))
    return;
  g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(Frame));
  binary_frames(module->binary, target, frames);
  if (caller->frames[0].function == g_array_index(frames, Frame, frames->len - 1).function)
    link->new_caller = caller->frame_count == 1
                           ? NO_ID
                           : with_frames(module->profile, link->caller, caller->frames + 1,
                                         caller->frame_count - 1);
}

static void read_call(const OpenModule *module, Link *link, const Site *site, uint64_t call,
                      uint64_t callee) {
  Destination called =
      site->is_caller ? site->called : destination_of_call(module->destinations, call);
  link->import = called.import;
  link->tail_calls = tail_search_new(module, called, callee);
  if (called.address && !called.import)
    join_piece(module, link, called.address);
}

static void unfold_callee(const OpenModule *module, Link *link, uint64_t call, uint64_t callee) {
  Symbols *symbols = binary_symbols(module->binary);
  const char *name = link->import ?: call ? binary_called_name(module->binary, call) : NULL;
  if (!name || !is_named_too(symbols, symbols_at(symbols, callee), name))
    return;
  g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(Frame));
  binary_folded_frames(module->binary, callee, name, frames);
  link->new_callee = with_frames(module->profile, link->callee, (Frame *)frames->data, frames->len);
}

static bool changes_nothing(const Link *link) {
  return link->new_caller == link->caller && link->new_callee == link->callee && !link->tail_calls;
}

/* The instruction that stalled lies in the same function, so the same call leads to it.
 * Returns its link, or NULL if that is not new. */
static Link *link_stall(CallPass *pass, const Link *link, Id stall) {
  Link *twin = add_link(pass, link->caller, stall);
  if (twin) {
    twin->new_caller = link->new_caller;
    twin->import = link->import;
    twin->tail_calls = link->tail_calls ? tail_search_copy(link->tail_calls) : NULL;
  }
  return twin;
}

/* A function that was jumped to finds the return address of the one that jumped. Returns that
 * jump's location, or NO_ID. */
static Id find_last_jump(const CallPass *pass, const Arc *arc) {
  const Link *link = find_link(pass, arc->caller, arc->callee);
  GArray *jumps = g_array_set_size(pass->stack, 0);
  if (link && link->tail_calls)
    tail_search_append(link->tail_calls, true, jumps);
  return jumps->len > 0 ? g_array_index(jumps, Id, jumps->len - 1) : NO_ID;
}

static const Symbol *piece_called(const OpenModule *module, const Arc *arc) {
  uint64_t callee = address_in(module, arc->callee);
  const Symbol *symbol = callee ? symbols_at(binary_symbols(module->binary), callee) : NULL;
  return symbol && symbol_is_piece(symbol->name) ? symbol : NULL;
}

/* The arc's call, and the function that it entered. */
static Link entry_of(const Profile *profile, const Arc *arc) {
  return (Link){.caller = arc->caller, .callee = physical_function(profile, arc->callee)};
}

/* A piece of a function counts its calls as if it were one. That is right only where the rest of
 * the function was inlined, and so has counted nothing. Otherwise the rest calls the piece, or it
 * jumps there, and has then counted for the same return address. */
static void mend_arcs(const CallPass *pass, const OpenModule *module) {
  GArray *arcs = pass->profile->arcs;
  g_autoptr(GHashTable) entries = g_hash_table_new_full(link_hash, link_equal, g_free, NULL);
  for (guint i = 0; i < arcs->len; i++) {
    const Arc *arc = &g_array_index(arcs, Arc, i);
    Link entry = entry_of(pass->profile, arc);
    if (address_in(module, arc->callee) && !piece_called(module, arc))
      g_hash_table_add(entries, g_memdup2(&entry, sizeof entry));
  }
  for (guint i = 0; i < arcs->len; i++) {
    Arc *arc = &g_array_index(arcs, Arc, i);
    const Symbol *piece = piece_called(module, arc);
    uint64_t call = piece ? address_in(module, arc->caller) : 0;
    Link entry = entry_of(pass->profile, arc),
         link = {.caller = arc->caller, .new_caller = arc->caller};
    if (call && destination_of_call(module->destinations, call).address == piece->start)
      join_piece(module, &link, piece->start);
    if (piece && (link.new_caller == NO_ID || g_hash_table_contains(entries, &entry)))
      arc->calls = 0;
    else
      arc->caller = link.new_caller;
  }
}

static void read_link(CallPass *pass, const OpenModule *module, const Site *sites, Link *link) {
  uint64_t call = address_in(module, link->caller), callee = address_in(module, link->callee);
  if (call)
    read_call(module, link, &sites[link->caller], call, callee);
  else if (callee && link->tail_calls)
    tail_search_continue(link->tail_calls, module, callee);
  bool is_folded = callee && binary_is_folded(module->binary, callee);
  if (is_folded)
    unfold_callee(module, link, call, callee);
  Id stall = callee ? sites[link->callee].stall : NO_ID;
  if (stall == NO_ID || (call && !is_folded && changes_nothing(link)))
    return;
  Link *twin = link_stall(pass, link, stall);
  if (twin && is_folded)
    unfold_callee(module, twin, call, address_in(module, stall));
}

void call_pass_read_module(CallPass *pass, const OpenModule *module, const Site *sites) {
  const GPtrArray *links = pass->by_module->pdata[module->id];
  for (guint i = 0, count = links->len; i < count; i++)
    read_link(pass, module, sites, links->pdata[i]);
  if (pass->mends && pass->profile->has_stacks)
    mend_arcs(pass, module);
}

/* Only our own recorders are known never to skip a frame, as a walk by frame pointers does. */
static bool mend_stack(Trace *trace, G_GNUC_UNUSED Value *values, void *data) {
  CallPass *pass = data;
  GArray *stack = g_array_set_size(pass->stack, 0);
  g_array_append_val(stack, trace->locations[trace->depth - 1]);
  for (uint32_t i = trace->depth - 1; i > 0; i--) {
    const Link *link = find_link(pass, trace->locations[i], trace->locations[i - 1]);
    if (link && link->new_caller == NO_ID)
      g_array_set_size(stack, stack->len - 1);
    else if (link && link->new_caller != link->caller)
      g_array_index(stack, Id, stack->len - 1) = link->new_caller;
    if (link && link->tail_calls)
      tail_search_append(link->tail_calls, pass->profile->processes->len > 0, stack);
    g_array_append_vals(stack, link ? &link->new_callee : &trace->locations[i - 1], 1);
  }
  const Link *last = trace->is_allocation ? find_link(pass, trace->locations[0], NO_ID) : NULL;
  if (last && last->tail_calls)
    tail_search_append(last->tail_calls, true, stack);
  Id *locations = &g_array_index(stack, Id, 0);
  for (guint low = 0, high = stack->len - 1; low < high; low++, high--) {
    Id outer = locations[low];
    locations[low] = locations[high];
    locations[high] = outer;
  }
  trace->locations = locations;
  trace->depth = MIN(stack->len, MAX_STACK_DEPTH);
  trace->is_truncated |= stack->len > MAX_STACK_DEPTH;
  return true;
}

static gboolean is_idle_entry(void *link, G_GNUC_UNUSED void *value, G_GNUC_UNUSED void *data) {
  return changes_nothing(link);
}

void call_pass_finish(CallPass *pass) {
  for (guint i = 0; pass->profile->has_stacks && i < pass->profile->arcs->len; i++) {
    Arc *arc = &g_array_index(pass->profile->arcs, Arc, i);
    Id jump = find_last_jump(pass, arc);
    arc->caller = jump == NO_ID ? arc->caller : jump;
  }
  g_hash_table_foreach_remove(pass->links, is_idle_entry, NULL);
  if (g_hash_table_size(pass->links) > 0)
    profile_rewrite_traces(pass->profile, mend_stack, pass);
  g_hash_table_unref(pass->links);
  g_ptr_array_unref(pass->by_module);
  g_array_unref(pass->stack);
  g_free(pass);
}
