#include "read/foreign.h"

#include <glib.h>
#include <stdbool.h>

#define CONVERT_WITH_PPROF "convert it with: go tool pprof -proto PROGRAM FILE > profile.pb.gz"
#define UNPACK_WITH(command) "unpack it with: " command " FILE | bprof --flat -i -"

static const ForeignFormat
    PERF_DATA = {"perf's own perf.data", "convert it with: perf script -i FILE > perf.txt"},
    GPERFTOOLS = {"a gperftools CPU profile", CONVERT_WITH_PPROF},
    LEGACY_TEXT = {"a legacy pprof text profile, as of gperftools' heap profiler",
                   CONVERT_WITH_PPROF},
    CALLGRIND = {"a callgrind or cachegrind profile, which holds no stacks",
                 "view it with: callgrind_annotate FILE"},
    UTF16 = {"UTF-16 text", "convert it with: iconv -f UTF-16 -t UTF-8 FILE > profile.txt"},
    UTF32 = {"UTF-32 text", "convert it with: iconv -f UTF-32 -t UTF-8 FILE > profile.txt"},
    UTF16LE = {"UTF-16 text", "convert it with: iconv -f UTF-16LE -t UTF-8 FILE > profile.txt"},
    UTF16BE = {"UTF-16 text", "convert it with: iconv -f UTF-16BE -t UTF-8 FILE > profile.txt"},
    ELF = {"an executable or library, not a profile",
           "name the executable first and its profiles after it"},
    GPROF_REPORT = {"a report that gprof printed",
                    "give bprof what it was made from: bprof PROGRAM gmon.out"},
    JFR = {"a Java Flight Recorder file", "convert it with: jfrconv -o collapsed FILE stacks.txt"},
    JSON = {"JSON, which bprof writes but does not read",
            "save the profile as pprof or as folded stacks"},
    MARKUP = {"an HTML or SVG page", "give bprof the profile that it was made from"},
    GZIP = {"gzipped twice", UNPACK_WITH("gzip -dc")},
    BZIP2 = {"compressed with bzip2", UNPACK_WITH("bzip2 -dc")},
    XZ = {"compressed with xz", UNPACK_WITH("xz -dc")},
    ZSTD = {"compressed with zstd", UNPACK_WITH("zstd -dc")},
    ZIP = {"a zip archive", "unpack it with: unzip FILE"},
    TAR = {"a tar archive", "unpack it with: tar -xf FILE"};

typedef struct {
  size_t offset;
  const char *bytes;
  size_t size;
  const ForeignFormat *format;
} Magic;

#define MAGIC(offset, bytes, format)                                                               \
  { offset, bytes, sizeof(bytes) - 1, &(format) }

static const Magic MAGICS[] = {
    MAGIC(0, "PERFILE2", PERF_DATA),
    MAGIC(0, "2ELIFREP", PERF_DATA),
    MAGIC(0, "PERFFILE", PERF_DATA),
    MAGIC(0, "\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0", GPERFTOOLS),
    MAGIC(0, "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\3", GPERFTOOLS),
    MAGIC(0, "\0\0\0\0\3\0\0\0", GPERFTOOLS),
    MAGIC(0, "\0\0\0\0\0\0\0\3", GPERFTOOLS),
    MAGIC(0, "heap profile:", LEGACY_TEXT),
    MAGIC(0, "heap_v2/", LEGACY_TEXT),
    MAGIC(0, "goroutine profile:", LEGACY_TEXT),
    MAGIC(0, "--- contention", LEGACY_TEXT),
    MAGIC(0, "--- mutex:", LEGACY_TEXT),
    MAGIC(0, "# callgrind format", CALLGRIND),
    MAGIC(0, "version: 1\ncreator:", CALLGRIND),
    MAGIC(0, "desc: I1 cache:", CALLGRIND),
    MAGIC(0, "events: ", CALLGRIND),
    MAGIC(0, "\xff\xfe\0\0", UTF32),
    MAGIC(0, "\0\0\xfe\xff", UTF32),
    MAGIC(0, "\xff\xfe", UTF16),
    MAGIC(0, "\xfe\xff", UTF16),
    MAGIC(0, "\177ELF", ELF),
    MAGIC(0, "Flat profile:", GPROF_REPORT),
    MAGIC(0, "FLR\0", JFR),
    MAGIC(0, "{\"", JSON),
    MAGIC(0, "{\n", JSON),
    MAGIC(0, "[{", JSON),
    MAGIC(0, "<?xml", MARKUP),
    MAGIC(0, "<!DOCTYPE", MARKUP),
    MAGIC(0, "<!doctype", MARKUP),
    MAGIC(0, "\x1f\x8b", GZIP),
    MAGIC(4, "1AY&SY", BZIP2),
    MAGIC(0, "\3757zXZ", XZ),
    MAGIC(0, "\x28\xb5\x2f\xfd", ZSTD),
    MAGIC(0, "PK\3\4", ZIP),
    MAGIC(257, "ustar\0", TAR),
    MAGIC(257, "ustar  \0", TAR),
};

/* Whether the file begins with four ASCII characters of two bytes, the zero one at `zero`. */
static bool is_wide_text(const uint8_t *bytes, size_t size, int zero) {
  for (size_t i = 0; i < 8; i += 2)
    if (i + 2 > size || bytes[i + zero] != 0 ||
        !(g_ascii_isprint(bytes[i + !zero]) || g_ascii_isspace(bytes[i + !zero])))
      return false;
  return true;
}

const ForeignFormat *foreign_format_of(const uint8_t *bytes, size_t size) {
  for (const Magic *magic = MAGICS; magic < MAGICS + G_N_ELEMENTS(MAGICS); magic++)
    if (size >= magic->offset + magic->size &&
        memcmp(bytes + magic->offset, magic->bytes, magic->size) == 0)
      return magic->format;
  if (is_wide_text(bytes, size, 1))
    return &UTF16LE;
  return is_wide_text(bytes, size, 0) ? &UTF16BE : NULL;
}
