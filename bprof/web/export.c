/* The viewer as one file, with each resource in a <script> element that is data and never runs. */
#include "web/viewer.h"

#include "base/errors.h"
#include "web/page.h"
#include "web/resources.h"

#include <zlib.h>

/* JSON has "<" only in strings, and without one nothing can end the element. */
static void write_json(GBytes *bytes, FILE *out) {
  gsize size;
  const char *text = g_bytes_get_data(bytes, &size), *end = text + size;
  for (const char *bracket; (bracket = memchr(text, '<', end - text)); text = bracket + 1) {
    fwrite(text, 1, bracket - text, out);
    fputs("\\u003c", out);
  }
  fwrite(text, 1, end - text, out);
}

static bool write_packed(GBytes *bytes, FILE *out, GError **error) {
  gsize size;
  const Bytef *data = g_bytes_get_data(bytes, &size);
  uLongf packed_size = compressBound(size);
  g_autofree Bytef *packed = g_malloc(packed_size);
  int status = compress2(packed, &packed_size, data, size, Z_BEST_SPEED);
  if (status != Z_OK)
    return fail(error, "cannot compress the stacks: %s", zError(status));
  g_autofree char *text = g_base64_encode(packed, packed_size);
  fputs(text, out);
  return true;
}

bool write_html(const Profile *profile, FILE *out, GError **error) {
  g_autoptr(GPtrArray) resources = resources_new(profile, CODE_OF_HOT);
  g_autofree char *start = page_start(PAGE_EXPORTED);
  fputs(start, out);
  for (guint i = 0; i < resources->len; i++) {
    const Resource *resource = resources->pdata[i];
    fprintf(out, "<script type=\"application/%s\" id=\"%s\">",
            resource->is_json ? "json" : "octet-stream", resource->name);
    if (resource->is_json)
      write_json(resource->bytes, out);
    else if (!write_packed(resource->bytes, out, error))
      return false;
    fputs("</script>\n", out);
  }
  fputs(PAGE_END, out);
  return true;
}
