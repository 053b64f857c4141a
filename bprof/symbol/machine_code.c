#include "symbol/machine_code.h"

#include "base/notes.h"
#include "code/stall.h"
#include "code/sweep.h"
#include "model/routine.h"
#include "symbol/demangle.h"
#include "symbol/disassembly.h"
#include "symbol/locations.h"

struct CodePass {
  Profile *profile;
  const SymbolOptions *options;
  Site *sites; /* by location, for those that there were at the start */
};

/* The work on one module. */
typedef struct {
  const CodePass *whole;
  Binary *binary;
  Decoder *decoder;
  Disassembler *disassembler;
  GArray *frames;
  bool is_binned, steps_back;
} ModulePass;

/* The work on one function. */
typedef struct {
  CodeRange range;
  const Id *locations;
  guint location_count;
  GArray *instructions;
} FunctionPass;

static Site *site_of(const ModulePass *pass, Id location) {
  return &pass->whole->sites[location];
}

static uint64_t address_of(const ModulePass *pass, Id location) {
  return profile_location(pass->whole->profile, location)->address;
}

/* Where the binary has no lines, the names that a reader gave are as good as any. */
static Id add_stall_location(const ModulePass *pass, Id reported, uint64_t address) {
  Profile *profile = pass->whole->profile;
  Location location = *profile_location(profile, reported);
  if (location.address == address)
    return reported;
  binary_frames(pass->binary, address, pass->frames);
  Location found = {.frames = (Frame *)pass->frames->data, .frame_count = pass->frames->len};
  if (location_has_lines(&found) || location_has_lines(&location)) {
    location.frames = found.frames;
    location.frame_count = found.frame_count;
  }
  location.address = address;
  location.imported_callee = NULL;
  return profile_add_location(profile, &location);
}

/* NO_ID for a location in the middle of an instruction: then the decoding has gone astray. */
static Id instruction_starting_at(const ModulePass *pass, const FunctionPass *function,
                                  Id location) {
  uint64_t address = address_of(pass, location);
  guint index = instruction_index(function->instructions, address);
  return g_array_index(function->instructions, Instruction, index).address == address ? index
                                                                                      : NO_ID;
}

static void find_stalls(const ModulePass *pass, const FunctionPass *function) {
  const Instruction *code = &g_array_index(function->instructions, Instruction, 0);
  g_autofree double *samples = g_new0(double, function->instructions->len);
  for (guint i = 0; i < function->location_count; i++) {
    Id index = instruction_starting_at(pass, function, function->locations[i]);
    if (index != NO_ID)
      samples[index] += site_of(pass, function->locations[i])->samples_past_stall;
  }
  g_autoptr(StallFinder) finder =
      stall_finder_new(function->instructions, samples, binary_file(pass->binary));
  for (guint i = 0; i < function->location_count; i++) {
    Site *site = site_of(pass, function->locations[i]);
    Id index = instruction_starting_at(pass, function, function->locations[i]);
    if (index == NO_ID || !site->is_leaf)
      continue;
    site->follows_system_call = index > 0 && code[index - 1].flow == FLOW_SYSTEM_CALL;
    if (!site->follows_system_call && site->samples_past_stall == 0)
      continue;
    Stall stall = site->follows_system_call ? (Stall){index - 1, code[index - 1].work, STALL_FOUND}
                                            : find_stall(finder, index);
    site->stall_work = stall.work;
    site->is_entry = index == 0 && stall.finding == STALL_ELSEWHERE;
    if (stall.finding == STALL_FOUND)
      site->stall =
          add_stall_location(pass, function->locations[i], code[stall.instruction].address);
  }
}

static void describe_sites(const ModulePass *pass, const FunctionPass *function) {
  for (guint i = 0; i < function->location_count; i++) {
    guint index =
        instruction_index(function->instructions, address_of(pass, function->locations[i]));
    const Instruction *instruction = &g_array_index(function->instructions, Instruction, index);
    Site *site = site_of(pass, function->locations[i]);
    site->work = instruction->work;
    site->can_fault = instruction->can_fault;
    site->is_call = instruction->flow == FLOW_CALL;
    site->call_target = instruction->target;
  }
}

static void examine_function(const ModulePass *pass, FunctionPass *function) {
  g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(uint64_t));
  bool has_leaf = false, has_caller = false, has_last_caller = false;
  for (guint i = 0; i < function->location_count; i++) {
    const Site *site = site_of(pass, function->locations[i]);
    uint64_t address = address_of(pass, function->locations[i]);
    if (site->samples_past_stall > 0)
      g_array_append_val(starts, address);
    has_leaf |= site->is_leaf;
    has_caller |= site->is_caller;
    has_last_caller |= site->is_last_caller;
  }
  bool is_listed = pass->whole->options->lists_routines && (has_leaf || has_caller);
  if (!has_leaf && !is_listed && !(has_last_caller && pass->steps_back))
    return;
  g_autoptr(GArray) instructions = sweep_code(pass->decoder, &function->range, starts);
  function->instructions = instructions;
  if (!pass->is_binned)
    describe_sites(pass, function);
  if (pass->steps_back && has_leaf)
    find_stalls(pass, function);
  if (is_listed)
    disassemble_routine(pass->disassembler, &function->range, instructions);
}

static void examine_functions(const ModulePass *pass, const Id *locations, guint count) {
  enum { PROGRESS_STEP = 256 };
  guint done = 0;
  uint64_t covered = 0;
  for (guint first = 0, end; first < count; first = end) {
    if (done++ % PROGRESS_STEP == 0)
      note_progress("reading code", first, count);
    FunctionPass function = {.locations = locations + first};
    end = first + 1;
    if (!binary_function_code(pass->binary, address_of(pass, locations[first]), &function.range))
      continue;
    /* One symbol may lie inside another, but no byte is decoded twice. */
    covered = MAX(covered, function.range.start);
    function.range.bytes += covered - function.range.start;
    function.range.start = covered;
    covered = function.range.end;
    while (end < count && address_of(pass, locations[end]) < function.range.end)
      end++;
    function.location_count = end - first;
    examine_function(pass, &function);
  }
}

/* C++ exports what it calls, and there the callee's own name is the more readable. */
static void read_calls(const ModulePass *pass, Destinations *destinations,
                       const GArray *locations) {
  for (guint i = 0; i < locations->len; i++) {
    Id id = g_array_index(locations, Id, i);
    Location *location = profile_location(pass->whole->profile, id);
    Site *site = site_of(pass, id);
    if (!site->is_caller)
      continue;
    site->called = destination_of_call(destinations, location->address);
    const char *name = site->called.import;
    if (location_has_lines(location))
      location->imported_callee = name && !is_mangled(name) ? name : NULL;
  }
}

CodePass *code_pass_new(Profile *profile, const SymbolOptions *options) {
  CodePass *pass = g_new(CodePass, 1);
  *pass = (CodePass){profile, options, survey_sites(profile)};
  return pass;
}

void code_pass_read_module(CodePass *whole, Id id, Binary *binary, Destinations *destinations,
                           const GArray *locations) {
  Module *module = profile_module(whole->profile, id);
  InstructionSet set = instruction_set_of(binary_file(binary)->header.e_machine);
  Decoder *decoder = destinations_decoder(destinations);
  g_autoptr(Disassembler) disassembler =
      disassembler_new(whole->profile, id, binary, decoder, destinations, whole->options);
  g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(Frame));
  ModulePass pass = {.whole = whole,
                     .binary = binary,
                     .decoder = decoder,
                     .disassembler = disassembler,
                     .frames = frames,
                     .is_binned = module->has_binned_addresses,
                     .steps_back = set != INSTRUCTION_SET_AARCH64 &&
                                   profile_allows(whole->profile, CORRECTION_STALLS)};
  read_calls(&pass, destinations, locations);
  examine_functions(&pass, &g_array_index(locations, Id, 0), locations->len);
}

const Site *code_pass_sites(const CodePass *pass) {
  return pass->sites;
}

void code_pass_finish(CodePass *pass) {
  move_leaves_to_stalls(pass->profile, pass->sites);
  profile_sort_routines(pass->profile);
  g_free(pass->sites);
  g_free(pass);
}
