#include "record/outside/faults.h"

#include "record/proc.h"

#include <linux/perf_event.h>
#include <sys/resource.h>

uint64_t faults_so_far(const Plan *plan, const Target *target) {
  if (plan->has_kernel || !plan->event || plan->event->type != PERF_TYPE_SOFTWARE)
    return 0;
  struct rusage usage;
  getrusage(RUSAGE_CHILDREN, &usage);
  uint64_t minor = usage.ru_minflt, major = usage.ru_majflt;
  if (target->is_attached) {
    minor = proc_stat_field(target->pid, STAT_MINOR_FAULTS);
    major = proc_stat_field(target->pid, STAT_MAJOR_FAULTS);
  }
  return (plan->event->config == PERF_COUNT_SW_PAGE_FAULTS_MAJ ? 0 : minor) +
         (plan->event->config == PERF_COUNT_SW_PAGE_FAULTS_MIN ? 0 : major);
}
