/* Functions to which gcc gives no linkage name. Each must have a name of its own. */
#include "mark.h"

#define ALWAYS __attribute__((always_inline))

struct Point {};
typedef unsigned long Size;

INLINE void scale(int) {
  MARK(1);
}
INLINE void scale(float) {
  MARK(2);
}
INLINE void scale(const Point &, const Size) {
  MARK(3);
}

namespace left {
INLINE void step() {
  MARK(4);
}
} // namespace left

namespace right {
static void step() {
  MARK(5);
}
} // namespace right

namespace {
struct Box {
  ALWAYS void get() {
    MARK(6);
  }
  ALWAYS void get() const {
    MARK(7);
  }
};
} // namespace

namespace shapes {
NOINLINE void area(const char *) {
  MARK(8);
}
} // namespace shapes

extern "C" NOINLINE void f(int) {
  MARK(9);
}

int main(int count, char **) {
  auto first = [](int) ALWAYS { MARK(10); };
  for (int i = 0; i < count; i++) {
    auto second = [](int) ALWAYS { MARK(11); };
    second(i);
  }
  auto third = [](int) ALWAYS { MARK(12); };
  first(1), third(3);
  scale(1), scale(1.0f), scale(Point(), 2);
  left::step(), right::step();
  Box box;
  box.get(), static_cast<const Box &>(box).get();
  shapes::area(""), f(count);
}
