/* Each sample has a nominal weight, which depends only on its clock: a period of the task clock, or
 * the ticks that the timer counted. That is right on average, whatever the program does, so even a
 * thread that ends before its second sample is split fairly.
 *
 * The exact CPU clock then shows how far the sum has drifted, and the next few samples are all
 * scaled alike to make up for it. Giving the drift to the sample that reveals it would favour the
 * code that follows a system call or a switch of threads. */
#include "account.h"

enum {
  MOST_LATE_TICKS = 3,     /* a signal that is later than this was blocked */
  MOST_MISSED_TICKS = 8,   /* a sample says nothing of time further back than this */
  DRIFT_PERIODS = 4,       /* drift is spread over about so many periods of the timer */
  INHERITANCE_PERIODS = 8, /* and an inheritance over so many */
  TRUSTED_PERIODS = 32,    /* a thread may be paid in advance only until it is this old */
  COMPARED_TICKS = 256,
};

static int64_t least(int64_t a, int64_t b) {
  return a < b ? a : b;
}

static int64_t most(int64_t a, int64_t b) {
  return a > b ? a : b;
}

Account account_open(int64_t period_ns, int64_t tick_ns, Reading now, int64_t inherited_ns,
                     uint64_t random) {
  return (Account){.tick_ns = tick_ns,
                   .timer_period_ns = most(period_ns, tick_ns),
                   .last = now,
                   .phase_ns = period_ns > tick_ns ? (int64_t)(random % period_ns) : 0,
                   .inherited_ns = inherited_ns};
}

/* Time that a tick has paid in advance must not be sampled again. */
int64_t account_use_task_clock(Account *account, int64_t period_ns, uint64_t random) {
  account->task_period_ns = account->task_weight_ns = period_ns;
  account->recent = (Comparison){0};
  return period_ns ? most(-account->owed_ns, 0) + 1 + (int64_t)(random % period_ns) : 0;
}

int64_t account_limit(const Account *account) {
  return account->timer_period_ns + MOST_MISSED_TICKS * account->tick_ns;
}

/* The part of `amount` that falls to a sample, if it is to be spread over `periods`. */
static int64_t portion(const Account *account, int64_t amount, int64_t nominal, int periods) {
  int64_t stretch = periods * account->timer_period_ns;
  return (int64_t)((double)amount * (double)least(nominal, stretch) / (double)stretch);
}

/* The first sample of a short thread must weigh a whole period, for the threads that got none. But
 * an advance that a thread still had at its end would hide what other threads have lost. */
static int64_t allowed_advance(const Account *account) {
  return most(account->timer_period_ns - account->age_ns / TRUSTED_PERIODS, 0);
}

/* `most_ns` bounds the part that is the thread's own time. */
static int64_t pay(Account *account, int64_t nominal, int64_t most_ns) {
  int64_t drift = portion(account, account->drift_ns, nominal, DRIFT_PERIODS);
  int64_t legacy = portion(account, account->inherited_ns, nominal, INHERITANCE_PERIODS);
  int64_t own = least(nominal + most(drift, -nominal / 2), most(most_ns, 0));
  legacy = most(legacy, -own / 4);
  account->owed_ns -= own;
  account->inherited_ns -= legacy;
  return own + legacy;
}

/* Takes in a reading. Returns how far each clock has moved. */
static Reading advance(Account *account, Reading now) {
  Reading step = {now.cpu_ns - account->last.cpu_ns, now.ticked_ns - account->last.ticked_ns,
                  now.user_ticked_ns - account->last.user_ticked_ns};
  account->last = now;
  account->owed_ns += step.cpu_ns;
  account->age_ns += step.cpu_ns;
  return step;
}

/* A long system call delays the signal too, but its ticks are not in user mode. */
static bool was_blocked(const Account *account, Reading step) {
  return step.user_ticked_ns > account->timer_period_ns + MOST_LATE_TICKS * account->tick_ns;
}

static Charge write_off(Account *account, int64_t kept_ns, Gap gap) {
  int64_t lost = most(account->owed_ns - kept_ns, 0);
  account->owed_ns -= lost;
  return (Charge){.lost_ns = lost, .gap = lost ? gap : GAP_NONE};
}

/* Chance leaves gaps between ticks, which later samples make up for. A far longer one is no chance.
 */
static Charge write_off_excess(Account *account, Reading step) {
  bool is_chance =
      account->task_period_ns || step.cpu_ns - step.ticked_ns < 2 * account_limit(account);
  bool throttled = account->task_weight_ns > account->task_period_ns;
  return write_off(account, is_chance ? account_limit(account) : 0,
                   throttled ? GAP_THROTTLED : GAP_BETWEEN_TICKS);
}

/* With no drift at all, the timer's samples lie within one period, and the task clock's last signal
 * lies up to a period back. */
static void note_drift(Account *account) {
  int64_t low = account->task_period_ns ? -account->task_weight_ns : -allowed_advance(account);
  int64_t high = account->task_period_ns ? -low : low + account->timer_period_ns;
  account->drift_ns = account->owed_ns - most(low, least(account->owed_ns, high));
}

/* The ticks are a random sample of the thread's time, so they tell the user time within a known
 * error. Where the task clock's samples miss that by 3.5 errors, they get a new weight. */
static void compare_clocks(Account *account, int64_t user_ns, int64_t kernel_ns) {
  Comparison *recent = &account->recent;
  recent->user_ns += user_ns;
  recent->kernel_ns += kernel_ns;
  double tick = (double)account->tick_ns, user = (double)recent->user_ns;
  double kernel = (double)recent->kernel_ns + 2 * tick; /* none so far does not prove none */
  double miss = user - (double)(recent->task_samples * account->task_weight_ns);
  bool disagree = miss * miss > 12 * tick * kernel * (user + tick) / (user + kernel);
  if (disagree)
    account->task_weight_ns =
        most(account->task_period_ns,
             least(recent->user_ns / most(recent->task_samples, 1), account->tick_ns));
  if (disagree || user + kernel > COMPARED_TICKS * tick)
    *recent = (Comparison){0};
}

static Mode mode_of_tick(Reading step, Spot spot) {
  if (spot == SPOT_KERNEL || (spot == SPOT_EITHER && step.user_ticked_ns <= 0))
    return MODE_KERNEL;
  bool all_user = step.user_ticked_ns >= step.ticked_ns;
  return all_user || (spot == SPOT_USER && step.user_ticked_ns > 0) ? MODE_USER : MODE_UNKNOWN;
}

/* A timer that is slower than the tick fires once in so many ticks' worth of time. */
static int64_t count_periods(Account *account, int64_t ticked_ns) {
  if (account->timer_period_ns == account->tick_ns)
    return ticked_ns;
  int64_t passed = account->phase_ns + ticked_ns;
  account->phase_ns = passed % account->timer_period_ns;
  return passed - account->phase_ns;
}

/* Beside a task clock, only ticks in the kernel are samples. Those that interrupted no system call
 * or fault fell into the delivery of our own signals, which the task clock's period covers. */
static int64_t count_kernel_ticks(Account *account, Reading step, Spot spot) {
  int64_t kernel_ns = spot == SPOT_USER ? 0 : most(step.ticked_ns - step.user_ticked_ns, 0);
  compare_clocks(account, least(step.ticked_ns - kernel_ns, step.cpu_ns), kernel_ns);
  return kernel_ns;
}

Charge account_tick(Account *account, Reading now, Spot spot) {
  Reading step = advance(account, now);
  int64_t nominal = count_periods(account, step.ticked_ns);
  bool blocked = spot == SPOT_HELD_BACK || account->was_held_back || was_blocked(account, step);
  account->was_held_back = false;
  Charge charge = {0};
  if (blocked) {
    account->recent = (Comparison){0};
    charge = write_off(account, 0, GAP_BLOCKED);
  } else {
    if (account->task_period_ns)
      nominal = count_kernel_ticks(account, step, spot);
    int64_t weight_ns =
        pay(account, nominal,
            account->task_period_ns ? INT64_MAX : account->owed_ns + allowed_advance(account));
    charge = write_off_excess(account, step);
    charge.weight_ns = weight_ns;
    charge.mode = account->task_period_ns ? MODE_KERNEL : mode_of_tick(step, spot);
  }
  note_drift(account);
  return charge;
}

/* The task clock fires only in user mode, but that includes the moment of leaving the kernel. */
Charge account_task_sample(Account *account, Spot spot) {
  account->was_held_back |= spot == SPOT_HELD_BACK;
  if (spot == SPOT_HELD_BACK || !account->task_period_ns)
    return (Charge){0};
  account->recent.task_samples++;
  return (Charge){.weight_ns = pay(account, account->task_weight_ns, INT64_MAX),
                  .mode = spot == SPOT_KERNEL ? MODE_KERNEL : MODE_USER};
}

Charge account_close(Account *account, Reading now) {
  Reading step = advance(account, now);
  return account->was_held_back || was_blocked(account, step) ? write_off(account, 0, GAP_BLOCKED)
                                                              : write_off_excess(account, step);
}
