/* Reads a user's file whole. */
#include "file/file.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "file/refuse.h"

gboolean
cuv_file_check_size (guint64 size, gsize limit, GError **error)
{
  return size <= limit ||
      CUV_REFUSE (error, "it is too large: the limit on file size is %zu MiB",
          limit >> 20);
}

/* Reading a pipe or a device could take for ever. */
static gboolean
check_file (const gchar *path, gsize limit, GError **error)
{
  GStatBuf status;

  if (g_stat (path, &status) != 0 || g_access (path, R_OK) != 0) {
    g_set_error_literal (
        error, CUV_ERROR, CUV_ERROR_NOT_FOUND, g_strerror (errno));
    return FALSE;
  }
  if (S_ISDIR (status.st_mode))
    return CUV_REFUSE (error, "it is a folder, not a file");
  if (!S_ISREG (status.st_mode))
    return CUV_REFUSE (error, "it is not a regular file");
  return cuv_file_check_size (status.st_size, limit, error);
}

gchar *
cuv_file_read (const gchar *path, gsize limit, gsize *size, GError **error)
{
  gchar *data = NULL;

  if (check_file (path, limit, error))
    g_file_get_contents (path, &data, size, error);
  return data;
}
