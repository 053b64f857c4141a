// Frees all that it allocates, and uses the standard streams. It allocates for 300 ms of CPU time.
#include <cstdio>
#include <ctime>
#include <memory>

static int *volatile seen;

int main() {
  std::printf("%d\n", std::getchar());
  while (std::clock() < CLOCKS_PER_SEC * 3 / 10)
    for (int i = 0; i < 10000; i++) {
      auto number = std::make_unique<int>(i);
      seen = number.get();
    }
}
