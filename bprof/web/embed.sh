#!/bin/sh
# Usage: embed.sh STYLE MODULE...
# Prints the C file that holds the page's style and script. The modules become one, since an
# exported page has no other files to import from: so they come in the order of their needs, and no
# two may declare the same name.
set -eu

c_string() {
  echo "const char $1[] ="
  od -A n -v -t o1 | sed 's/ /\\/g; s/.*/  "&"/'
  echo ";"
}

style=$1
shift
script=$(sed -e '/^import .*;$/d' -e '/^import /,/;$/d' -e 's/^export //' "$@")

echo '#include "web/page.h"'
c_string PAGE_STYLE <"$style"
printf '%s\n' "$script" | c_string PAGE_SCRIPT
