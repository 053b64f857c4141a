#include "web/page.h"

#include <glib.h>

#define ICON                                                                                       \
  "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E"            \
  "%3Cpath fill='%23e8590c' d='M1 1h7v4H1zM1 6h14v4H1zM1 11h4v4H1z'/%3E%3C/svg%3E"

static char *hash_of(const char *text) {
  g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
  guint8 digest[32];
  gsize size = sizeof digest;
  g_checksum_update(checksum, (const guchar *)text, -1);
  g_checksum_get_digest(checksum, digest, &size);
  return g_base64_encode(digest, size);
}

char *page_policy(PageForm form) {
  g_autofree char *script = hash_of(PAGE_SCRIPT);
  g_autofree char *style = hash_of(PAGE_STYLE);
  return g_strdup_printf("default-src 'none'; script-src 'sha256-%s'; style-src 'sha256-%s'; "
                         "img-src data:; base-uri 'none'; form-action 'none'; "
                         "require-trusted-types-for 'script'%s",
                         script, style, form == PAGE_SERVED ? "; connect-src 'self'" : "");
}

char *page_start(PageForm form) {
  g_autofree char *policy = page_policy(form);
  return g_strdup_printf(
      "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
      "<meta http-equiv=\"Content-Security-Policy\" content=\"%s\">\n"
      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
      "<title>bprof</title>\n<link rel=\"icon\" href=\"%s\">\n"
      "<style>%s</style>\n<script type=\"module\">%s</script>\n</head>\n<body>\n"
      "<noscript>This bprof report needs JavaScript.</noscript>\n<div id=\"app\"></div>\n",
      policy, ICON, PAGE_STYLE, PAGE_SCRIPT);
}
