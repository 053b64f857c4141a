/* Serves a fixed table of responses, all made before the first request. */
#include "web/viewer.h"

#include "base/errors.h"
#include "base/notes.h"
#include "web/page.h"
#include "web/resources.h"

#include <errno.h>
#include <microhttpd.h>
#include <netinet/in.h>
#include <signal.h>
#include <unistd.h>

enum { IDLE_SECONDS = 30 };

typedef struct MHD_Response Response;

typedef struct {
  GHashTable *responses; /* by path */
  Response *not_found, *foreign_host, *wrong_method;
  GRegex *local_host;
} Server;

/* The bytes must outlive the response. */
static Response *response_new(const void *bytes, size_t size, const char *type) {
  Response *response = MHD_create_response_from_buffer(size, (void *)bytes, MHD_RESPMEM_PERSISTENT);
  MHD_add_response_header(response, "Content-Type", type);
  MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
  MHD_add_response_header(response, "Cross-Origin-Resource-Policy", "same-origin");
  /* The next bprof on this port has another profile under the same names. */
  MHD_add_response_header(response, "Cache-Control", "no-store");
  return response;
}

static Response *page_response_new(const char *page) {
  Response *response = response_new(page, strlen(page), "text/html; charset=utf-8");
  g_autofree char *in_page = page_policy(PAGE_SERVED);
  g_autofree char *policy = g_strconcat(in_page, "; frame-ancestors 'none'", NULL);
  MHD_add_response_header(response, "Content-Security-Policy", policy);
  return response;
}

static Response *refusal_new(const char *reason) {
  return response_new(reason, strlen(reason), "text/plain; charset=utf-8");
}

static void response_free(void *response) {
  MHD_destroy_response(response);
}

static Server server_new(const char *page, const GPtrArray *resources) {
  Server server = {
      .responses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, response_free),
      .not_found = refusal_new("There is no such page.\n"),
      .foreign_host = refusal_new("bprof answers only to localhost.\n"),
      .wrong_method = refusal_new("bprof answers only GET and HEAD.\n"),
      /* Any port will do, for the sake of ssh -L: it is the name that DNS rebinding cannot fake. */
      .local_host = g_regex_new("^(localhost|127\\.0\\.0\\.1|\\[::1\\])(:[0-9]+)?\\z",
                                G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL),
  };
  MHD_add_response_header(server.wrong_method, "Allow", "GET, HEAD");
  g_hash_table_insert(server.responses, g_strdup("/"), page_response_new(page));
  for (guint i = 0; i < resources->len; i++) {
    const Resource *resource = resources->pdata[i];
    g_hash_table_insert(
        server.responses, g_strconcat("/", resource->name, NULL),
        response_new(g_bytes_get_data(resource->bytes, NULL), g_bytes_get_size(resource->bytes),
                     resource->is_json ? "application/json" : "application/octet-stream"));
  }
  return server;
}

static void server_clear(Server *server) {
  g_hash_table_unref(server->responses);
  response_free(server->not_found);
  response_free(server->foreign_host);
  response_free(server->wrong_method);
  g_regex_unref(server->local_host);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Server, server_clear)

static enum MHD_Result answer(void *data, struct MHD_Connection *connection, const char *path,
                              const char *method, G_GNUC_UNUSED const char *version,
                              G_GNUC_UNUSED const char *body, G_GNUC_UNUSED size_t *body_size,
                              G_GNUC_UNUSED void **request) {
  const Server *server = data;
  const char *host = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Host");
  if (!host || !g_regex_match(server->local_host, host, 0, NULL))
    return MHD_queue_response(connection, MHD_HTTP_FORBIDDEN, server->foreign_host);
  if (!g_str_equal(method, "GET") && !g_str_equal(method, "HEAD"))
    return MHD_queue_response(connection, MHD_HTTP_METHOD_NOT_ALLOWED, server->wrong_method);
  Response *found = g_hash_table_lookup(server->responses, path);
  return found ? MHD_queue_response(connection, MHD_HTTP_OK, found)
               : MHD_queue_response(connection, MHD_HTTP_NOT_FOUND, server->not_found);
}

/* A listening socket, whose port goes to *port; or -1 with errno set. */
static int listen_on_loopback(unsigned *port) {
  struct sockaddr_in address = {
      .sin_family = AF_INET, .sin_port = htons(*port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  socklen_t size = sizeof address;
  int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (listener < 0)
    return -1;
  if (setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
      bind(listener, (struct sockaddr *)&address, size) != 0 || listen(listener, SOMAXCONN) != 0 ||
      getsockname(listener, (struct sockaddr *)&address, &size) != 0) {
    int cause = errno;
    close(listener);
    errno = cause;
    return -1;
  }
  *port = ntohs(address.sin_port);
  return listener;
}

static struct MHD_Daemon *start_daemon(Server *server, unsigned *port, GError **error) {
  int listener = listen_on_loopback(port);
  if (listener < 0 && errno == EADDRINUSE && *port != 0) {
    note_warning("port %u is in use, so bprof takes a free one", *port);
    *port = 0;
    listener = listen_on_loopback(port);
  }
  if (listener < 0) {
    set_error(error, STATUS_FAILURE, "cannot listen on port %u: %s; --serve=0 takes a free port",
              *port, g_strerror(errno));
    return NULL;
  }
  struct MHD_Daemon *daemon =
      MHD_start_daemon(MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL, answer, server,
                       MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_CONNECTION_TIMEOUT,
                       (unsigned)IDLE_SECONDS, MHD_OPTION_END);
  if (!daemon)
    set_error(error, STATUS_FAILURE, "cannot start the server: %s; --export=html needs none",
              g_strerror(errno));
  return daemon;
}

bool serve_viewer(const Profile *profile, unsigned port, void (*ready)(unsigned port),
                  GError **error) {
  g_autoptr(GPtrArray) resources = resources_new(profile, CODE_OF_ALL);
  g_autofree char *start = page_start(PAGE_SERVED);
  g_autofree char *page = g_strconcat(start, PAGE_END, NULL);
  g_auto(Server) server = server_new(page, resources);

  /* Blocked before the server's thread starts, so that only sigwait takes them. */
  sigset_t stops, before;
  sigemptyset(&stops);
  sigaddset(&stops, SIGINT);
  sigaddset(&stops, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &stops, &before);
  struct MHD_Daemon *daemon = start_daemon(&server, &port, error);
  bool has_served = daemon != NULL;
  if (daemon) {
    ready(port);
    sigwait(&stops, &(int){0});
    MHD_stop_daemon(daemon);
  }
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return has_served;
}
