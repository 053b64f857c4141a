// Code that compilers move into functions of their own making.
#include "burn.h"

#include <coroutine>
#include <thread>

struct Task {
  struct promise_type {
    Task get_return_object() {
      return {std::coroutine_handle<promise_type>::from_promise(*this)};
    }
    std::suspend_always initial_suspend() {
      return {};
    }
    std::suspend_never final_suspend() noexcept {
      return {};
    }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<promise_type> handle;
};

namespace north {
Task flow() {
  burn(0.1);
  co_return;
}
} // namespace north

namespace south {
Task flow() {
  burn(0.2);
  co_return;
}
} // namespace south

__attribute__((noinline)) void in_parallel() {
#pragma omp parallel num_threads(1)
  burn(0.15);
}

int main() {
  north::flow().handle.resume();
  south::flow().handle.resume();
  in_parallel();
  std::thread([] { burn(0.1); }).join(); // the lambda
}
