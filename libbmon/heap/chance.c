#include "chance.h"

static const double LOG_OF_2 = 0.6931471805599453;

/* SplitMix64. */
uint64_t next_random(uint64_t *state) {
  uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
  bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
  return bits ^ bits >> 31;
}

/* The logarithm of bits / 2^64, by the series of atanh. */
static double log_of_fraction(uint64_t bits) {
  int halvings = __builtin_clzl(bits | 1);
  double near_one = (double)((bits | 1) << halvings) / 0x1p64;
  double ratio = (near_one - 1) / (near_one + 1), power = ratio, sum = 0;
  for (int odd = 1; odd < 20; odd += 2, power *= ratio * ratio)
    sum += power / odd;
  return 2 * sum - halvings * LOG_OF_2;
}

int64_t draw_gap(uint64_t *state, uint64_t mean) {
  return 1 + (int64_t)(-log_of_fraction(next_random(state)) * (double)mean);
}

/* 1 - exp(-x). Each doubling of x turns p into p (2 - p). */
static double chance_of_pick(double x) {
  enum { DOUBLINGS = 16, AS_GOOD_AS_CERTAIN = 40 };
  if (x > AS_GOOD_AS_CERTAIN)
    return 1;
  x /= 1 << DOUBLINGS;
  double chance = x * (1 - x / 2 * (1 - x / 3));
  for (int i = 0; i < DOUBLINGS; i++)
    chance *= 2 - chance;
  return chance;
}

/* Rounds up as often as the fraction says, so that sums stay right. */
static uint64_t round_fairly(uint64_t *state, double value) {
  return (uint64_t)(value + (double)(next_random(state) >> 12) / 0x1p52);
}

Worth worth_of_pick(uint64_t *state, uint64_t size, uint64_t mean) {
  double alike = mean == 1 ? 1 : 1 / chance_of_pick((double)(size ?: 1) / (double)mean);
  if (alike == 1)
    return (Worth){size, 1};
  return (Worth){round_fairly(state, alike * (double)size), round_fairly(state, alike)};
}
