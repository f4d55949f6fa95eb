/* Finds a model's file, and unpacks it or says what else it is. */
#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#include "file/file.h"
#include "network/read/onnx.h"

#define FOLDER "cudavision/models"
#define DEFAULT_FILE CUV_NETWORK_DEFAULT ".onnx"
#define DEFAULT_ADDRESS \
  "https://huggingface.co/opencv/face_detection_yunet/resolve/" \
  "main/" DEFAULT_FILE

/* Two bytes of a file can unpack into a struct, so the file's size alone bounds
 * neither time nor memory well. */
#define MAX_PARTS 50000
/* How ONNX files begin: with the tag of their version. */
#define VERSION_TAG 0x08

static void *
allocate_part (void *n_parts, size_t size)
{
  return ++*(guint *) n_parts > MAX_PARTS ? NULL : g_try_malloc (MAX (size, 1));
}

static void
free_part (void *n_parts, void *part)
{
  g_free (part);
}

static gboolean
is_text (const gchar *text)
{
  while (g_ascii_isprint (*text) || g_ascii_isspace (*text))
    text++;
  return !*text;
}

static gboolean
refuse_other_file (const gchar *data, gsize size, GError **error)
{
  g_autofree gchar *start = g_strndup (data, MIN (size, 1024));
  g_autofree gchar *lower = NULL;
  gchar *text;

  if (size == 0)
    return CUV_REFUSE (error, "it is empty");
  if (data[0] == VERSION_TAG)
    return CUV_REFUSE (error, "it is cut off or damaged; download it again");
  if (g_str_has_prefix (start, "PK\x03\x04"))
    return CUV_REFUSE (error,
        "it is a ZIP archive or a PyTorch checkpoint, not an ONNX model");
  if (g_str_has_prefix (start, "\x1f\x8b"))
    return CUV_REFUSE (error, "it is compressed with gzip; unpack it");

  text =
      g_strstrip (start + (g_str_has_prefix (start, "\xef\xbb\xbf") ? 3 : 0));
  lower = g_ascii_strdown (text, -1);
  if (g_str_has_prefix (text, "version https://git-lfs"))
    return CUV_REFUSE (error,
        "it is a Git LFS pointer, not the model; run \"git lfs pull\", or "
        "download the file itself");
  if (strstr (lower, "<!doctype html") || strstr (lower, "<html"))
    return CUV_REFUSE (
        error, "it is a web page, not the model; download the raw file");
  if (text[0] == '<')
    return CUV_REFUSE (
        error, "it is XML, not an ONNX model; cascades are for cudahaardetect");
  /* A failed download leaves the server's answer. */
  if (strlen (text) >= 8 && is_text (text))
    return CUV_REFUSE (error, "it is not an ONNX model, but text: %s",
        cuv_onnx_show (text).text);
  return CUV_REFUSE (error, "it is not an ONNX model");
}

CuvNetwork *
cuv_network_parse (gconstpointer data, gsize size, GError **error)
{
  guint n_parts = 0;
  ProtobufCAllocator allocator = { allocate_part, free_part, &n_parts };
  CuvOnnx__Model *model;
  CuvNetwork *network = NULL;

  if (!cuv_file_check_size (size, CUV_NETWORK_MAX_FILE_SIZE, error))
    return NULL;
  model = cuv_onnx__model__unpack (&allocator, size, data);
  if (model && model->graph)
    network = cuv_network_from_graph (model->graph, error);
  else if (n_parts > MAX_PARTS)
    g_set_error (error, CUV_ERROR, CUV_ERROR_BAD_FILE,
        "it has too many parts: the limit is %d", MAX_PARTS);
  else
    refuse_other_file (data, size, error);
  if (model)
    cuv_onnx__model__free_unpacked (model, &allocator);
  return network;
}

static gchar *
find_in (const gchar *data_folder, const gchar *file)
{
  g_autofree gchar *path = g_build_filename (data_folder, FOLDER, file, NULL);

  return g_file_test (path, G_FILE_TEST_EXISTS) ? g_steal_pointer (&path)
                                                : NULL;
}

static void
explain_missing (const gchar *model, const gchar *file, GError **error)
{
  g_autofree gchar *folder =
      g_build_filename (g_get_user_data_dir (), FOLDER, NULL);
  g_autofree gchar *shown = g_filename_display_name (folder);
  g_autofree gchar *target = g_build_filename (shown, DEFAULT_FILE, NULL);
  g_autofree gchar *quoted = g_shell_quote (target);
  g_autofree gchar *cause = strchr (model, G_DIR_SEPARATOR)
      ? g_strdup (g_strerror (ENOENT))
      : g_strdup_printf ("no such file, and not found in %s or in " FOLDER
                         " of the system's data folders",
            shown);

  g_set_error (error, CUV_ERROR, CUV_ERROR_NOT_FOUND,
      "%s. Fetch %s with: curl -fL --create-dirs -o %s " DEFAULT_ADDRESS, cause,
      g_str_equal (file, DEFAULT_FILE) ? "it" : "the default model", quoted);
}

static gchar *
find_file (const gchar *model, GError **error)
{
  const gchar *const *folder = g_get_system_data_dirs ();
  g_autofree gchar *file = g_strconcat (
      model, g_str_has_suffix (model, ".onnx") ? "" : ".onnx", NULL);
  gchar *path = NULL;

  if (strchr (model, G_DIR_SEPARATOR)) {
    if (g_access (model, F_OK) == 0 || errno != ENOENT)
      return g_strdup (model);
  } else if (g_file_test (model, G_FILE_TEST_IS_REGULAR)) {
    return g_strdup (model);
  } else {
    path = find_in (g_get_user_data_dir (), file);
    while (!path && *folder)
      path = find_in (*folder++, file);
  }
  if (!path)
    explain_missing (model, file, error);
  return path;
}

CuvNetwork *
cuv_network_load (const gchar *model, GError **error)
{
  g_autofree gchar *path = find_file (model, error);
  gsize size = 0;
  g_autofree gchar *data = path
      ? cuv_file_read (path, CUV_NETWORK_MAX_FILE_SIZE, &size, error)
      : NULL;
  CuvNetwork *network = data ? cuv_network_parse (data, size, error) : NULL;

  if (!network) {
    g_autofree gchar *name = g_filename_display_name (path ? path : model);

    g_prefix_error (error, "Cannot load the model \"%s\": ", name);
  }
  return network;
}
