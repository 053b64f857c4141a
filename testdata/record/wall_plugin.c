#include <unistd.h>

int plugin_wait(void);

int plugin_wait(void) {
  return 1 + usleep(150000);
}
