/* Waits for many brief io_uring timeouts. The kernel runs CPU timers inside that wait. */
#include "common.h"

#include <liburing.h>

int main(void) {
  struct io_uring ring;
  CHECK(io_uring_queue_init(4, &ring, 0) == 0);
  for (int i = 0; i < 20000; i++) {
    struct __kernel_timespec brief = {.tv_nsec = 15000};
    struct io_uring_cqe *completion;
    io_uring_prep_timeout(io_uring_get_sqe(&ring), &brief, 0, 0);
    CHECK(io_uring_submit(&ring) == 1 && io_uring_wait_cqe(&ring, &completion) == 0);
    io_uring_cqe_seen(&ring, completion);
  }
  puts("done");
}
