/* Numbers clips, and creates their files without touching any other. */
#include "record/location.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>

static gboolean
put_index (const GMatchInfo *match, GString *name, gpointer index)
{
  g_autofree gchar *field = g_match_info_fetch (match, 0);
  g_autofree gchar *width = g_match_info_fetch (match, 1);

  if (g_str_equal (field, "%%"))
    g_string_append_c (name, '%');
  else
    g_string_append_printf (name, *width == '0' ? "%0*u" : "%*u",
        (gint) g_ascii_strtoull (width, NULL, 10), *(guint *) index);
  return FALSE;
}

/* Not by printf, which a `%s` in the name would crash. */
gchar *
gst_cuda_vision_location_format (const gchar *pattern, guint index)
{
  g_autoptr (GRegex) field =
      g_regex_new ("%%|%([0-9]{0,3})[diu]", G_REGEX_RAW, 0, NULL);

  return g_regex_replace_eval (
      field, pattern, -1, 0, 0, put_index, &index, NULL);
}

static void
report (const gchar *name, gint number, GError **error)
{
  g_autofree gchar *shown = g_filename_display_name (name);

  g_set_error (error, GST_RESOURCE_ERROR,
      number == ENOSPC ? GST_RESOURCE_ERROR_NO_SPACE_LEFT
                       : GST_RESOURCE_ERROR_OPEN_WRITE,
      "Cannot create the clip \"%s\": %s", shown, g_strerror (number));
}

/* Returns FALSE if the name is taken. */
static gboolean
try_name (const gchar *name, gchar **created, GError **error)
{
  gint file = g_open (name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

  if (file >= 0) {
    g_close (file, NULL);
    *created = g_strdup (name);
  } else if (errno == EEXIST) {
    return FALSE;
  } else {
    report (name, errno, error);
  }
  return TRUE;
}

gchar *
gst_cuda_vision_location_create (const gchar *name, GError **error)
{
  const gchar *dot = strrchr (name, '.');
  gint stem = (gint) (dot ? (gsize) (dot - name) : strlen (name));
  g_autofree gchar *candidate = g_strdup (name);
  gchar *created = NULL;

  for (guint n = 1; !try_name (candidate, &created, error); n++) {
    g_free (candidate);
    candidate = g_strdup_printf ("%.*s-%u%s", stem, name, n, name + stem);
  }
  return created;
}

gchar *
gst_cuda_vision_location_create_numbered (
    const gchar *pattern, guint *index, GError **error)
{
  g_autofree gchar *name = gst_cuda_vision_location_format (pattern, *index);
  gchar *created = NULL;

  for (;;) {
    g_autofree gchar *tried = name;

    name = gst_cuda_vision_location_format (pattern, ++*index);
    if (g_str_equal (name, tried))
      return gst_cuda_vision_location_create (name, error);
    if (try_name (tried, &created, error))
      return created;
  }
}

gboolean
gst_cuda_vision_location_check (const gchar *name, GError **error)
{
  g_autofree gchar *folder = g_path_get_dirname (name);
  g_autofree gchar *inside = g_build_filename (folder, ".", NULL);

  if (g_access (inside, W_OK | X_OK) == 0)
    return TRUE;
  report (name, errno, error);
  return FALSE;
}
