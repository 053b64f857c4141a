#!/bin/sh
# Usage: embed_libunwind.sh LIBRARY READELF
# Prints a C file that lays out libunwind's shared library as a loader would, in a section of ours,
# and gives its functions hidden names. sigsafe/private_libunwind.c does the rest at run time.
set -eu
library=$1
listing=$(LC_ALL=C $2 --wide --segments --dyn-syms "$library")

printf '%s\n' "$listing" | LIBRARY=$library awk '
function emit(line) { print "__asm__(\"" line "\");" }
function join(text, line) { return text line "\\n" }
function name(symbol, place) {
  return ".globl " symbol "\\n.hidden " symbol "\\n.set " symbol ", " place
}
function bytes(place) {
  return ".org " place "\\n.incbin \\\"" ENVIRON["LIBRARY"] "\\\", " $2 ", " $5
}

# Fields: type, offset, address, physical address, size in the file and in memory, flags, alignment.
$1 == "LOAD" {
  if ($7 ~ /W/ && !data_start) data_start = $3
  if (data_start) data = join(data, bytes($3 " - " data_start))
  else code = join(code, bytes($3))
  end = $3 " + " $6
  page = $NF
}

$4 == "FUNC" && $7 != "UND" && $8 ~ /^_U/ {
  functions = join(functions, name($8, "libunwind_image + 0x" $2))
}

END {
  if (!data_start || !functions) exit 1
  code = join(".pushsection bmon_libunwind, \\\"ax\\\", %progbits\\n", ".balign " page) \
    join("", name("libunwind_image", ".")) code
  code = join(code, ".org " data_start "\\n" name("libunwind_data", "."))
  code = join(code, ".org " end "\\n.balign " page ", 0\\n" name("libunwind_end", "."))
  emit(code functions ".popsection")
  data = join(".pushsection .rodata.bmon_libunwind, \\\"a\\\"\\n", name("libunwind_seed", ".")) data
  emit(join(data, name("libunwind_seed_end", ".")) ".popsection")
}'
