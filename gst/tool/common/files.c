/* Checks outputs early, and writes them whole or not at all. */
#include "common/files.h"

#include <errno.h>
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <stdio.h>

#include "file/refuse.h"

#define REFUSE_OUTPUT(error, path, cause) \
  CUV_REFUSE (error, "Cannot write \"%s\": %s", path, cause)

gboolean
cuv_is_same_file (const gchar *a, const gchar *b)
{
  g_autofree gchar *whole_a = g_canonicalize_filename (a, NULL);
  g_autofree gchar *whole_b = g_canonicalize_filename (b, NULL);
  GStatBuf first, second;

  if (g_stat (a, &first) != 0 || g_stat (b, &second) != 0)
    return g_str_equal (whole_a, whole_b);
  return first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

gboolean
cuv_check_output (const gchar *path, const gchar *const *inputs, GError **error)
{
  g_autofree gchar *folder = g_path_get_dirname (path);

  for (; *inputs; inputs++) {
    if (cuv_is_same_file (path, *inputs))
      return REFUSE_OUTPUT (error, path, "It is also the input");
  }
  if (!*path)
    return REFUSE_OUTPUT (error, path, "The name is empty");
  if (g_file_test (path, G_FILE_TEST_EXISTS) &&
      !g_file_test (path, G_FILE_TEST_IS_REGULAR))
    return REFUSE_OUTPUT (error, path, "It is a folder, a pipe or a device");
  if (!g_file_test (folder, G_FILE_TEST_IS_DIR))
    return REFUSE_OUTPUT (error, path, "Its folder does not exist");
  return g_access (folder, W_OK) == 0 ||
      REFUSE_OUTPUT (error, path, g_strerror (errno));
}

static gboolean
holds_binary_data (const gchar *path)
{
  FILE *file = fopen (path, "rb");
  gchar start[4096];
  gsize size;

  if (!file)
    return FALSE;
  size = fread (start, 1, sizeof start, file);
  (void) fclose (file);
  return memchr (start, 0, size) != NULL;
}

/* As in "--report *.mp4", where the shell puts a recording after the option. */
gboolean
cuv_check_text_output (
    const gchar *path, const gchar *const *inputs, GError **error)
{
  return cuv_check_output (path, inputs, error) &&
      (!holds_binary_data (path) ||
          REFUSE_OUTPUT (error, path,
              "It exists and is not text, so it may be a recording"));
}

gboolean
cuv_write_text (const gchar *path, const GString *text, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GError) cause = NULL;

  return g_file_replace_contents (file, text->str, text->len, NULL, FALSE,
             G_FILE_CREATE_NONE, NULL, NULL, &cause) ||
      REFUSE_OUTPUT (error, path, cause->message);
}
