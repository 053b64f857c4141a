/* usage: loaded_libraries MS. Works for a while, and then lists all that is loaded but libbmon. */
#include "common.h"

#include <link.h>

static int print_name(struct dl_phdr_info *info, size_t size, void *unused) {
  if (!strstr(info->dlpi_name, "libbmon"))
    puts(info->dlpi_name);
  return 0;
}

int main(int argc, char **argv) {
  spin(duration_ms(argc, argv));
  dl_iterate_phdr(print_name, NULL);
}
