#include "symbol/addresses.h"

#include "symbol/demangle.h"

/* Modules load at multiples of this, so a run-time address keeps its lower bits. */
enum { PAGE_SIZE = 4096 };
enum { GMON_BIN_SIZE = 4 };

static const char *physical_name(const Profile *profile, const Location *location) {
  if (location->frame_count == 0)
    return NULL;
  const Function *function =
      profile_function(profile, location->frames[location->frame_count - 1].function);
  return function->is_unnamed || *function->name == '[' ? NULL : function->name;
}

/* perf prints file offsets or run-time addresses. The latter are ELF addresses without PIE. */
static bool read_plainly(const ElfFile *file, const Location *location, uint64_t *address) {
  if (location->address_kind != ADDRESS_ELF &&
      elf_file_code_address(file, location->address, address))
    return true;
  *address = location->address;
  return location->address_kind != ADDRESS_FILE_OFFSET && elf_file_holds_code(file, *address);
}

static bool may_be_relocated(const ElfFile *file, const Location *location) {
  return location->address_kind == ADDRESS_PERF && file->header.e_type == ET_DYN &&
         location->address >= file->size;
}

/* Old versions of perf print nonsense for an offset. */
static bool has_symbol_offset(const ElfFile *file, const Location *location) {
  return location->address_kind == ADDRESS_PERF && location->symbol_offset >= 0 &&
         (uint64_t)location->symbol_offset < file->size;
}

/* perf names a caller by its return address. After a call that ends a function, that is the start
 * of the next one, and the reader's step back leaves it with no offset. */
static bool lies_in(const ElfFile *file, const Location *location, const Symbol *symbol,
                    uint64_t address) {
  if (location->address_kind == ADDRESS_PERF && location->symbol_offset < 0 &&
      address + 1 == symbol->start)
    return true;
  if (has_symbol_offset(file, location) && address != symbol->start + location->symbol_offset)
    return false;
  return address >= symbol->start && address < symbol->end;
}

static bool fits_plainly(const ElfFile *file, const Location *location, const GPtrArray *bearers,
                         uint64_t *address) {
  if (!read_plainly(file, location, address))
    return false;
  for (guint i = 0; i < bearers->len; i++) {
    if (lies_in(file, location, bearers->pdata[i], *address))
      return true;
    /* A large file's offsets and addresses overlap. */
    if (location->address_kind == ADDRESS_PERF &&
        lies_in(file, location, bearers->pdata[i], location->address)) {
      *address = location->address;
      return true;
    }
  }
  return false;
}

/* With the load address unknown, the place within a page is all that is left to go by. */
static Fit fit_relocated(const ElfFile *file, const Location *location, const GPtrArray *bearers,
                         uint64_t *address) {
  bool has_offset = has_symbol_offset(file, location);
  Fit fit = FIT_CONTRADICTED;
  for (guint i = 0; i < bearers->len; i++) {
    const Symbol *symbol = bearers->pdata[i];
    uint64_t guess = has_offset
                         ? symbol->start + location->symbol_offset
                         : symbol->start - 1 + (location->address + 1 - symbol->start) % PAGE_SIZE;
    if ((location->address - guess) % PAGE_SIZE != 0 || !lies_in(file, location, symbol, guess))
      continue;
    if ((fit == FIT_CONFIRMED && guess != *address) ||
        (!has_offset && guess + PAGE_SIZE < symbol->end))
      return FIT_NONE;
    fit = FIT_CONFIRMED;
    *address = guess;
  }
  return fit;
}

/* perf guesses at the extent of symbols with no size, and at the order of stubs. */
static bool are_exact(const GPtrArray *bearers) {
  for (guint i = 0; i < bearers->len; i++) {
    const Symbol *symbol = bearers->pdata[i];
    if (!symbol->is_sized || g_str_has_suffix(symbol->name, "@plt"))
      return false;
  }
  return true;
}

static Fit fit_named(Binary *binary, const Location *location, const char *name,
                     uint64_t *address) {
  const ElfFile *file = binary_file(binary);
  const GPtrArray *bearers = symbols_named(binary_symbols(binary), name);
  if (!bearers)
    return symbols_are_complete(binary_symbols(binary)) ? FIT_STRANGER : FIT_NONE;
  if (fits_plainly(file, location, bearers, address))
    return FIT_CONFIRMED;
  Fit fit = may_be_relocated(file, location) ? fit_relocated(file, location, bearers, address)
                                             : FIT_CONTRADICTED;
  return fit == FIT_CONTRADICTED && !are_exact(bearers) ? FIT_NONE : fit;
}

/* gmon.out counts in bins of four bytes, so a function's last ones may be booked past its end. */
static void step_out_of_padding(Symbols *symbols, uint64_t *address) {
  for (uint64_t step = 0; step < GMON_BIN_SIZE; step++) {
    if (symbols_at(symbols, *address - step)) {
      *address -= step;
      return;
    }
  }
}

Fit fit_address(Binary *binary, const Profile *profile, const Location *location,
                uint64_t *address) {
  if (location->address_kind == ADDRESS_NONE)
    return FIT_NONE;
  const ElfFile *file = binary_file(binary);
  const Module *module = profile_module(profile, location->module);
  const char *name = physical_name(profile, location);
  if (name && (!module_is_identified(module) || location->address_kind == ADDRESS_PERF))
    return fit_named(binary, location, name, address);
  bool is_code = read_plainly(file, location, address);
  if (module->has_binned_addresses)
    step_out_of_padding(binary_symbols(binary), address);
  if (is_code || location->address_kind == ADDRESS_ELF)
    return FIT_UNCHECKED;
  /* One such address may come from a bad unwind, so it does not contradict the file. */
  return location->address_kind == ADDRESS_FILE_OFFSET ? FIT_STRANGER : FIT_NONE;
}

/* perf's name may lack the scope and the parameters. */
static bool is_part_of(const char *name, const char *linkage_name) {
  g_autofree char *whole = symbol_function_name(linkage_name);
  g_autofree char *readable = demangle(whole, WITH_PARAMETERS);
  return strstr(whole, name) || (readable && strstr(readable, name));
}

bool fit_stray_address(Binary *binary, const Profile *profile, const Location *location,
                       uint64_t *address) {
  const ElfFile *file = binary_file(binary);
  const char *name = physical_name(profile, location);
  if (!name || !has_symbol_offset(file, location) || !read_plainly(file, location, address))
    return false;
  const Symbol *symbol = symbols_at(binary_symbols(binary), *address);
  if (!symbol || !lies_in(file, location, symbol, *address))
    return false;
  const GPtrArray *bearers = symbols_named(binary_symbols(binary), name);
  if (is_part_of(name, symbol->name) || (bearers && fits_plainly(file, location, bearers, address)))
    return true;
  *address = symbol->start + location->symbol_offset;
  g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(Frame));
  binary_frames(binary, *address, frames);
  Id function = g_array_index(frames, Frame, frames->len - 1).function;
  return is_part_of(name, profile_function(profile, function)->name);
}
