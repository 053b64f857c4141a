#include "model/routine.h"

enum { TEXT_CHUNK_SIZE = 1024 };

static void routine_free(Routine *routine) {
  g_array_unref(routine->instructions);
  g_array_unref(routine->frames);
  g_string_chunk_free(routine->texts);
  g_free(routine);
}

Routine *profile_add_routine(Profile *profile, Id module, uint64_t start, uint64_t end) {
  Routine *routine = g_new(Routine, 1);
  *routine = (Routine){.module = module,
                       .start = start,
                       .end = end,
                       .instructions = g_array_new(FALSE, FALSE, sizeof(ListedInstruction)),
                       .frames = g_array_new(FALSE, FALSE, sizeof(Frame)),
                       .texts = g_string_chunk_new(TEXT_CHUNK_SIZE)};
  g_ptr_array_set_free_func(profile->routines, (GDestroyNotify)routine_free);
  g_ptr_array_add(profile->routines, routine);
  return routine;
}

static int compare_routines(const void *left, const void *right) {
  const Routine *a = *(Routine *const *)left, *b = *(Routine *const *)right;
  if (a->module != b->module)
    return a->module < b->module ? -1 : 1;
  return (a->start > b->start) - (a->start < b->start);
}

void profile_sort_routines(Profile *profile) {
  g_ptr_array_sort(profile->routines, compare_routines);
}

Id routine_function(const Routine *routine) {
  const ListedInstruction *first = routine_instruction(routine, 0);
  return routine_frames(routine, first)[first->frame_count - 1].function;
}

Id routine_find_instruction(const Routine *routine, uint64_t address) {
  if (address < routine->start || address >= routine->end)
    return NO_ID;
  return instruction_index(routine->instructions, address);
}

Id profile_find_routine(const Profile *profile, Id module, uint64_t address) {
  for (Id low = 0, high = profile->routines->len; low < high;) {
    Id middle = low + (high - low) / 2;
    const Routine *routine = profile_routine(profile, middle);
    if (routine->module == module && address >= routine->start && address < routine->end)
      return middle;
    if (routine->module == module ? routine->start < address : routine->module < module)
      low = middle + 1;
    else
      high = middle;
  }
  return NO_ID;
}
