#include "roll.h"

#include "sigsafe/append.h"
#include "sigsafe/store.h"

#include <fcntl.h>
#include <sys/time.h>

/* bprof answers at once, unless it has been stopped. */
static const struct timeval PATIENCE = {.tv_sec = 2};

/* Once bprof is gone, anybody could take its socket's name. */
static bool is_trusted(long door) {
  struct ucred peer = {0};
  socklen_t size = sizeof peer;
  return SYS(getsockopt, door, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
         (peer.uid == 0 || peer.uid == SYS(geteuid));
}

static long receive_descriptor(long door) {
  union {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
  } control = {0};
  char byte = 0;
  struct msghdr message = {.msg_iov = &(struct iovec){&byte, 1},
                           .msg_iovlen = 1,
                           .msg_control = &control,
                           .msg_controllen = sizeof control};
  int fd = -1;
  if (SYS(recvmsg, door, &message, MSG_CMSG_CLOEXEC) == 1 && control.header.cmsg_type == SCM_RIGHTS)
    memcpy(&fd, CMSG_DATA(&control.header), sizeof fd);
  return fd;
}

static long ask_bprof(const char *directory) {
  long door = SYS(socket, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (door < 0)
    return door;
  SYS(setsockopt, door, SOL_SOCKET, SO_SNDTIMEO, &PATIENCE, sizeof PATIENCE);
  SYS(setsockopt, door, SOL_SOCKET, SO_RCVTIMEO, &PATIENCE, sizeof PATIENCE);
  struct sockaddr_un address = bmon_door_address(bmon_run_id(directory));
  bool is_open = SYS(connect, door, &address, sizeof address) == 0 && is_trusted(door);
  long fd = is_open ? receive_descriptor(door) : -1;
  SYS(close, door);
  return fd;
}

void roll_join(const char *directory) {
  char path[PATH_MAX] = "";
  append(path, sizeof path, directory);
  append(path, sizeof path, "/" BMON_ROLL_NAME);
  long fd = SYS(openat, AT_FDCWD, path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
  if (fd < 0)
    fd = ask_bprof(directory);
  if (fd < 0)
    return;
  store_join(fd);
  SYS(close, fd);
}
