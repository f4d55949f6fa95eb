/* `cudavision get-model`: downloads the face model and checks it. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "commands.h"
#include "common/console.h"
#include "config.h"
#include "file/file.h"
#include "file/refuse.h"
#include "network/network.h"

#ifdef HAVE_CURL
#include <curl/curl.h>
#endif

#define FILE_NAME CUV_NETWORK_DEFAULT ".onnx"
#define DEFAULT_HUB "https://huggingface.co"
#define PLACE_ON_HUB "/opencv/face_detection_yunet/resolve/main/" FILE_NAME
#define SHA256 \
  "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4"
#define PATIENCE 30L /* seconds */
#define MAX_REDIRECTS 10L

static gboolean
is_the_model (gconstpointer data, gsize size)
{
  g_autofree gchar *sum =
      g_compute_checksum_for_data (G_CHECKSUM_SHA256, data, size);

  return g_str_equal (sum, SHA256);
}

static gboolean
holds_the_model (const gchar *path)
{
  gsize size;
  g_autofree gchar *data =
      cuv_file_read (path, CUV_NETWORK_MAX_FILE_SIZE, &size, NULL);

  return data && is_the_model (data, size);
}

#ifdef HAVE_CURL
static size_t
on_data (char *data, size_t one, size_t size, void *user_data)
{
  GByteArray *body = user_data;

  if (body->len + size > CUV_NETWORK_MAX_FILE_SIZE)
    return 0;
  g_byte_array_append (body, (const guint8 *) data, size);
  return size;
}

static gboolean
download (const gchar *address, GByteArray *body, GError **error)
{
  gchar reason[CURL_ERROR_SIZE] = "";
  CURL *curl = curl_easy_init ();
  CURLcode result;

  curl_easy_setopt (curl, CURLOPT_URL, address);
  curl_easy_setopt (curl, CURLOPT_USERAGENT, PACKAGE "/" VERSION);
  curl_easy_setopt (curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt (curl, CURLOPT_MAXREDIRS, MAX_REDIRECTS);
  curl_easy_setopt (curl, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt (curl, CURLOPT_CONNECTTIMEOUT, PATIENCE);
  curl_easy_setopt (curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt (curl, CURLOPT_LOW_SPEED_TIME, PATIENCE);
  curl_easy_setopt (curl, CURLOPT_ERRORBUFFER, reason);
  curl_easy_setopt (curl, CURLOPT_WRITEFUNCTION, on_data);
  curl_easy_setopt (curl, CURLOPT_WRITEDATA, body);
  result = curl_easy_perform (curl);
  curl_easy_cleanup (curl);

  if (result == CURLE_WRITE_ERROR)
    return CUV_REFUSE (error, "the file there is far too large");
  return result == CURLE_OK ||
      CUV_REFUSE (error, "%s", *reason ? reason : curl_easy_strerror (result));
}
#else
static gboolean
download (const gchar *address, GByteArray *body, GError **error)
{
  return CUV_REFUSE (error,
      "this build has no libcurl. Save the file in cudavision/models under %s",
      g_get_user_data_dir ());
}
#endif

static gchar *
make_address (void)
{
  const gchar *endpoint = g_getenv ("HF_ENDPOINT");
  g_autofree gchar *hub =
      g_strdup (endpoint && *endpoint ? endpoint : DEFAULT_HUB);

  for (gsize end = strlen (hub); end > 0 && hub[end - 1] == '/'; end--)
    hub[end - 1] = '\0';
  return g_strconcat (hub, PLACE_ON_HUB, NULL);
}

/* A mirror's address may hold a password. */
static gchar *
make_showable (const gchar *address)
{
  g_autoptr (GUri) uri = g_uri_parse (address, G_URI_FLAGS_ENCODED, NULL);

  return uri ? g_uri_to_string_partial (uri, G_URI_HIDE_USERINFO)
             : g_strdup ("the model from HF_ENDPOINT");
}

static gboolean
fetch (GByteArray *body, GError **error)
{
  g_autofree gchar *address = make_address ();
  g_autofree gchar *shown = make_showable (address);

  if (download (address, body, error) &&
      (is_the_model (body->data, body->len) ||
          CUV_REFUSE (error,
              "the %u bytes that came do not have the model's SHA-256 checksum",
              body->len)))
    return TRUE;
  g_prefix_error (error, "Cannot download %s: ", shown);
  return FALSE;
}

static gboolean
install (const gchar *path, GError **error)
{
  g_autofree gchar *folder = g_path_get_dirname (path);
  g_autoptr (GByteArray) body = g_byte_array_new ();

  if (!fetch (body, error))
    return FALSE;
  if (g_mkdir_with_parents (folder, 0777) != 0)
    return CUV_REFUSE (error, "Cannot make %s: %s", folder, g_strerror (errno));
  return g_file_set_contents (
      path, (const gchar *) body->data, body->len, error);
}

int
cuv_get_model_main (int argc, char **argv)
{
  static const GOptionEntry no_options[] = { { NULL } };
  g_autofree gchar *path = g_build_filename (
      g_get_user_data_dir (), "cudavision", "models", FILE_NAME, NULL);
  g_autoptr (GError) error = NULL;

  if (!cuv_parse_arguments (argc, argv, NULL,
          "Downloads the face model YuNet from OpenCV's page on the Hugging "
          "Face hub,\nor from the mirror in HF_ENDPOINT, checks it, and prints "
          "where it is.",
          no_options))
    return CUV_EXIT_USAGE;
  if (!holds_the_model (path) && !install (path, &error))
    return cuv_fail (error, EXIT_FAILURE);
  puts (path);
  return EXIT_SUCCESS;
}
