#include "record/inside/door.h"

#include "bmon_sharing.h"

#include <glib.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

/* Callers that keep coming must not keep us from all else. */
enum { MOST_AT_ONCE = 64 };

int door_open(const char *directory) {
  struct sockaddr_un address = bmon_door_address(bmon_run_id(directory));
  int door = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (bind(door, (struct sockaddr *)&address, sizeof address) == 0 && listen(door, SOMAXCONN) == 0)
    return door;
  close(door);
  return -1;
}

static pid_t parent_of(pid_t pid) {
  static const char LABEL[] = "\nPPid:";
  g_autofree char *path = g_strdup_printf("/proc/%d/status", pid);
  g_autofree char *status = NULL;
  const char *line = g_file_get_contents(path, &status, NULL, NULL) ? strstr(status, LABEL) : NULL;
  return line ? strtol(line + strlen(LABEL), NULL, 10) : 0;
}

/* Orphans of the run become our children, so this holds for daemons too. If an ancestor ends just
 * as we follow the line, a second try finds the new one. */
static bool is_descendant(pid_t pid) {
  for (int attempt = 0; attempt < 2; attempt++)
    for (pid_t ancestor = pid; ancestor > 0; ancestor = parent_of(ancestor))
      if (ancestor == getpid())
        return true;
  return false;
}

static void send_descriptor(int caller, int fd) {
  union {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof fd)];
  } control = {0};
  control.header.cmsg_len = CMSG_LEN(sizeof fd);
  control.header.cmsg_level = SOL_SOCKET;
  control.header.cmsg_type = SCM_RIGHTS;
  memcpy(CMSG_DATA(&control.header), &fd, sizeof fd);
  struct msghdr message = {.msg_iov = &(struct iovec){(char[]){0}, 1},
                           .msg_iovlen = 1,
                           .msg_control = &control,
                           .msg_controllen = sizeof control};
  sendmsg(caller, &message, MSG_DONTWAIT | MSG_NOSIGNAL);
}

void door_answer(int door, int roll) {
  for (int i = 0; i < MOST_AT_ONCE; i++) {
    int caller = accept4(door, NULL, NULL, SOCK_CLOEXEC);
    if (caller < 0)
      return;
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(caller, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && is_descendant(peer.pid))
      send_descriptor(caller, roll);
    close(caller);
  }
}
