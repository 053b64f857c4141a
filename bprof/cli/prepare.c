#include "cli/prepare.h"

#include "analyze/units.h"
#include "analyze/waiting.h"
#include "base/errors.h"
#include "base/notes.h"
#include "base/text.h"
#include "cli/advice.h"
#include "cli/corrections.h"
#include "cli/load.h"
#include "model/rewrite.h"
#include "source/moves.h"
#include "source/pairing.h"
#include "source/project.h"
#include "symbol/demangle.h"
#include "symbol/symbolize.h"
#include "transform/canonical.h"
#include "transform/filter.h"
#include "transform/heap_rates.h"
#include "transform/merge.h"
#include "transform/start_routines.h"
#include "transform/thin.h"

static bool is_users_source(const char *path, void *tree) {
  return source_tree_claims(tree, path);
}

static bool is_users_found_source(const char *path, void *tree) {
  return source_tree_is_yours(tree, path);
}

/* Own time never lands in a system library. */
static bool asks_for_own_time(const Options *options) {
  return !options->view.has_sort && options->source_maps->len == 0 &&
         !options_filter_stacks(options) && !options->base;
}

static bool annotates_own_time(const Options *options) {
  return options->mode == &ANNOTATE_MODE && options->annotate.columns.first != MEASURE_SELF &&
         asks_for_own_time(options);
}

/* That table leaves out all other lines, if the user's have any time. */
static bool ranks_own_lines(const Options *options) {
  return options->mode == find_mode("--lines") && !options->as_json &&
         options->view.rows != ALL_ROWS && asks_for_own_time(options) && !options->thread &&
         !options->wrapper && !stretch_is_chosen(&options->stretch);
}

static void adopt_root(SourceTree *tree, const char *root) {
  if (root)
    source_tree_adopt(tree, root);
}

/* A build directory says whose it is, and may hold generated sources of its own. */
static void adopt_root_of_build(const Options *options, SourceTree *tree) {
  g_autofree char *current = g_get_current_dir(), *real = realpath(current, NULL);
  if (options->directories->len == 0 && real)
    adopt_root(tree, build_around(real).root);
}

static void adopt_root_of_sources(Profile *profile, const Options *options, SourceTree *tree) {
  if (options->directories->len > 0 || source_tree_project(tree))
    return;
  for (Id id = 0; id < profile->files->len; id++)
    if (source_tree_claims(tree, profile_file(profile, id)->path) &&
        g_path_is_absolute(profile_file(profile, id)->path))
      return;
  source_tree_place(tree, profile);
  for (Id id = 0; id < profile->files->len; id++)
    if (profile_file(profile, id)->is_yours)
      return;
  adopt_root(tree, root_of_sources(profile));
}

static void tell_of_root(const Profile *profile, const SourceTree *tree) {
  for (Id id = 0; id < profile->files->len; id++)
    if (profile_file(profile, id)->is_yours &&
        !source_tree_may_annotate(tree, profile_file(profile, id)->path)) {
      note_info("taking the sources under %s, the project's root, for yours; -d names others",
                source_tree_project(tree));
      return;
    }
}

static bool name_code(Profile *profile, const Options *options, SourceTree *tree, bool is_base,
                      GError **error) {
  SymbolOptions symbols = {
      .debug_dirs = strings_of(options->debug_dirs),
      .wants_code_lines = options->mode->shows_sources && !is_base ? is_users_source : NULL,
      .skip_system_lines = annotates_own_time(options),
      .outranks_system_lines = ranks_own_lines(options) ? is_users_found_source : NULL,
      .needs_lines = options->mode == &ANNOTATE_MODE && !is_base,
      .lists_routines = (options->mode->shows_code || options->view.shows_why) && !is_base,
      .keeps_mangled = options->keeps_mangled,
      .data = tree,
  };
  if (is_base)
    fingerprints_load(profile);
  if (!symbolize(profile, &symbols, error))
    return false;
  if (options->keeps_mangled)
    use_linkage_names(profile);
  else
    demangle_functions(profile);
  profile_name_unknown_code(profile);
  if (!is_base)
    adopt_root_of_sources(profile, options, tree);
  (is_base ? source_tree_place : source_tree_resolve)(tree, profile);
  return true;
}

static bool keep_stretch(Profile *profile, const Options *options, GError **error) {
  if (!options->mode->keeps_times && !options_need_times(options))
    return true;
  if (select_stretch(profile, &options->stretch))
    return true;
  Moment from = options->stretch.from, to = options->stretch.to;
  if (from.is_given && to.is_given && !from.is_from_end && !to.is_from_end && from.ns >= to.ns)
    return fail(error, "--from and --to leave nothing; give --from the earlier time");
  g_autofree char *length = format_time(profile->run_length_ns);
  return fail(error,
              "--from and --to leave nothing of %s, whose run took %s; choose a stretch inside "
              "that, which --timeline shows",
              profile_name(profile), length);
}

/* A base in pprof's format has no times, and may well have been exported from the same stretch. */
static bool keep_stretch_of_base(Profile *base, const Options *options, GError **error) {
  if (!stretch_is_chosen(&options->stretch))
    return true;
  if (metric_has_times(profile_shown_metric(base)))
    return keep_stretch(base, options, error);
  note_warning("the base %s has no times, so all of it is subtracted from the stretch; export it "
               "with the same --from and --to",
               profile_name(base));
  return true;
}

static void choose_threads(Profile *profile, const Options *options, bool has_names) {
  if (has_names && profile->threads->len > 0 &&
      (options->mode->keeps_threads || options->thread || waiting_is_split(profile)))
    find_start_routines(profile);
  if (options->thread)
    filter_threads(profile, options->thread);
}

static bool has_too_many_runs(const Profile *profile) {
  const GArray *runs = profile_shown_metric(profile)->runs;
  return runs->len > 0 && g_array_index(runs, RunTotal, 0).is_many;
}

static bool subtract_base(Profile *profile, Profile *base, const Options *options, SourceTree *tree,
                          GError **error) {
  g_autoptr(GError) cause = NULL;
  if (!name_code(base, options, tree, true, &cause))
    return fail(error,
                "the base %s needs the executable that made it, which is gone or was rebuilt; save "
                "a base with --export=pprof before you rebuild",
                options->base);
  choose_threads(base, options, true);
  profile_forget_times(profile);
  pair_files(base, profile, tree);
  pair_functions(base, profile);
  follow_moved_lines(base, profile);
  match_heap_rates(profile, base);
  guint runs = MAX(profile_shown_metric(profile)->runs->len, 1),
        base_runs = MAX(profile_shown_metric(base)->runs->len, 1);
  bool is_by_run = options->has_limit || profile->is_repeated || base->is_repeated;
  const Profile *overfull = has_too_many_runs(base)      ? base
                            : has_too_many_runs(profile) ? profile
                                                         : NULL;
  if (is_by_run && overfull)
    return fail(error,
                "%s has more than the limit of %d runs for a comparison run for run; sum fewer",
                profile_name(overfull), MOST_RUNS);
  if (is_by_run && runs != base_runs) {
    note_info("the base has %u run%s and this profile %u, so the base is scaled to match",
              base_runs, plural(base_runs), runs);
    profile->base_factor = (double)runs / base_runs;
    scale_profile(base, profile->base_factor);
  }
  return merge_base(profile, base, error);
}

static void transform(Profile *profile, const Options *options) {
  if (options->wrapper && !mark_wrappers(profile, options->wrapper))
    note_warning("--wrapper matches no function or file of %s; --flat lists them",
                 profile_name(profile));
  if (options_filter_stacks(options))
    filter_stacks(profile, &options->focus, &options->ignore);
  warn_if_empty(profile, options);
  warn_if_in_step(profile);
  if (options->is_canonical)
    make_stacks_canonical(profile, options->mode->shows_lines ? FOLD_LOCATIONS : FOLD_FUNCTIONS);
  if (options->sample_period > 1)
    thin_samples(profile, options->sample_period);
  if (options->mode->can_be_base && !profile->has_base)
    fingerprints_save(profile);
}

Profile *prepare_profile(const Options *options, SourceTree *tree, GError **error) {
  Module identity = {0};
  if (!identify_program(options, &identity, error))
    return NULL;
  const Module *program = identity.path ? &identity : NULL;
  g_autoptr(Profile) profile = load_profiles(options, program, error);
  if (profile && profile->arcs->len > 0 &&
      (options->thread || stretch_is_chosen(&options->stretch)))
    note_info("leaving out the call counts, which are of the whole run and all its threads");
  if (!profile || !keep_stretch(profile, options, error))
    return NULL;
  g_autoptr(Profile) base = options->base ? load_base(options, program, profile, error) : NULL;
  if (options->base && (!base || !keep_stretch_of_base(base, options, error)))
    return NULL;
  agree_on_corrections(profile, base, options->is_as_sampled);
  bool needs_names =
      !options->mode->keeps_addresses || options_filter_stacks(options) || options->base;
  adopt_root_of_build(options, tree);
  if (needs_names && !name_code(profile, options, tree, false, error))
    return NULL;
  tell_of_root(profile, tree);
  if (options->mode->shows_lines && options->mode != &ANNOTATE_MODE && needs_names)
    advise_debug_build(profile);
  choose_threads(profile, options, needs_names);
  if (base && !subtract_base(profile, base, options, tree, error))
    return NULL;
  transform(profile, options);
  return g_steal_pointer(&profile);
}
