// Every form of new, each with a size of its own, and what the language promises of them.
#include <cstdint>
#include <cstdio>
#include <new>
#include <vector>

template <int size> struct Plain { char bytes[size]; };
template <int size> struct alignas(256) Aligned { char bytes[size]; };

static void *volatile kept;
static int handled;

template <class T> static T *keep(T *block) {
  kept = block;
  return block;
}

int main() {
  delete keep(new Plain<10>);                        // single
  delete[] keep(new char[20]);                       // array
  delete keep(new (std::nothrow) Plain<30>);         // quiet one
  delete[] keep(new (std::nothrow) char[40]);        // quiet many
  delete keep(new Aligned<256>);                     // wide one
  delete[] keep(new Aligned<256>[2]);                // wide many
  delete keep(new (std::nothrow) Aligned<768>);      // both one
  delete[] keep(new (std::nothrow) Aligned<256>[4]); // both many
  std::vector<int> numbers(1000);                    // container
  keep(numbers.data());
  keep(new char[77]); // lost

  volatile size_t too_much = SIZE_MAX / 4;
  std::set_new_handler([] {
    if (++handled == 2)
      std::set_new_handler(nullptr);
  });
  try {
    keep(new char[too_much]);
  } catch (const std::bad_alloc &) {
    std::printf("thrown after %d, then %d\n", handled, !keep(new (std::nothrow) char[too_much]));
  }
}
