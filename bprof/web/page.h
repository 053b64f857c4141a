/* The viewer's one HTML page, with its style and script inside. */
#ifndef BPROF_WEB_PAGE_H
#define BPROF_WEB_PAGE_H

/* Made from page/ by embed.sh. */
extern const char PAGE_STYLE[], PAGE_SCRIPT[];

/* What follows the start of the page and any embedded resources. */
#define PAGE_END "</body>\n</html>\n"

typedef enum { PAGE_SERVED, PAGE_EXPORTED } PageForm;

/* A Content-Security-Policy that allows our style and script, by their hashes, and no other. The
 * caller frees this and the next. */
char *page_policy(PageForm form);

char *page_start(PageForm form);

#endif
