/* Finds a cascade's file, and gives it to the reader of its format. */
#include <string.h>

#include "cascade/read/readers.h"
#include "file/file.h"
#include "file/refuse.h"

#define UTF8_MARK "\xef\xbb\xbf"

static CuvCascade *
read_xml (const gchar *text, gsize size, GError **error)
{
  g_autoptr (CuvXml) root = cuv_xml_parse (text, size, error);
  const CuvXml *xml;

  if (!root)
    return NULL;
  xml = root->first_child;
  if (xml && cuv_xml_find (xml, "stageType"))
    return cuv_cascade_read_traincascade_xml (xml, error);
  if (xml && cuv_xml_find (xml, "size"))
    return cuv_cascade_read_haartraining_xml (xml, error);
  g_set_error (error, CUV_ERROR, CUV_ERROR_BAD_FILE,
      "it holds OpenCV data, but no cascade: there is no <stageType> or "
      "<size>");
  return NULL;
}

static gboolean
starts_with (const gchar *text, gsize size, const gchar *start)
{
  return size >= strlen (start) && memcmp (text, start, strlen (start)) == 0;
}

static gboolean
check_is_xml (const gchar *text, gsize size, GError **error)
{
  gsize first = 0;

  while (first < size && g_ascii_isspace (text[first]))
    first++;
  if (first == size)
    return CUV_REFUSE (error, "it is empty");
  if (starts_with (text, size, "\xff\xfe") ||
      starts_with (text, size, "\xfe\xff"))
    return CUV_REFUSE (error, "it is UTF-16 text; save it as UTF-8");
  return text[first] == '<' ||
      CUV_REFUSE (error, "it is not a cascade: neither XML nor .nvbin");
}

CuvCascade *
cuv_cascade_parse (gconstpointer data, gsize size, GError **error)
{
  const gchar *text = data;

  if (!cuv_file_check_size (size, CUV_CASCADE_MAX_FILE_SIZE, error))
    return NULL;
  if (cuv_cascade_is_nvbin (data, size))
    return cuv_cascade_read_nvbin (data, size, error);
  if (starts_with (text, size, UTF8_MARK)) {
    text += strlen (UTF8_MARK);
    size -= strlen (UTF8_MARK);
  }
  return check_is_xml (text, size, error) ? read_xml (text, size, error) : NULL;
}

static CuvCascade *
load_file (const gchar *path, GError **error)
{
  /* Cameras that start together wait for the first one's copy. */
  static GMutex lock;
  gsize size;
  gchar *data = cuv_file_read (path, CUV_CASCADE_MAX_FILE_SIZE, &size, error);
  g_autoptr (GBytes) file = NULL;
  CuvCascade *cascade;

  if (!data)
    return NULL;
  file = g_bytes_new_take (data, size);
  g_mutex_lock (&lock);
  cascade = cuv_cascade_find (file);
  if (!cascade && (cascade = cuv_cascade_parse (data, size, error)))
    cuv_cascade_remember (cascade, file);
  g_mutex_unlock (&lock);
  return cascade;
}

static GStrv
list_data_folders (void)
{
  g_autoptr (GStrvBuilder) folders = g_strv_builder_new ();
  const gchar *conda = g_getenv ("CONDA_PREFIX");

  g_strv_builder_add (folders, g_get_user_data_dir ());
  if (conda && *conda) {
    g_autofree gchar *share = g_build_filename (conda, "share", NULL);

    g_strv_builder_add (folders, share);
  }
  g_strv_builder_addv (folders, (const gchar **) g_get_system_data_dirs ());
  g_strv_builder_add_many (folders, "/usr/local/share", "/usr/share", NULL);
  return g_strv_builder_end (folders);
}

/* @kind is "haarcascade" or "lbpcascade". */
static gchar *
find_of_kind (const gchar *name, const gchar *kind)
{
  static const gchar *const packages[] = { "opencv5", "opencv4", "opencv",
    "OpenCV" };
  g_auto (GStrv) folders = list_data_folders ();
  g_autofree gchar *prefix = g_strconcat (kind, "_", NULL);
  g_autofree gchar *file =
      g_strconcat (kind, "s/", g_str_has_prefix (name, prefix) ? "" : prefix,
          name, g_str_has_suffix (name, ".xml") ? "" : ".xml", NULL);

  for (GStrv folder = folders; *folder; folder++) {
    for (guint i = 0; i < G_N_ELEMENTS (packages); i++) {
      g_autofree gchar *path =
          g_build_filename (*folder, packages[i], file, NULL);

      if (g_file_test (path, G_FILE_TEST_IS_REGULAR))
        return g_steal_pointer (&path);
    }
  }
  return NULL;
}

static gchar *
find_file (const gchar *profile, GError **error)
{
  gchar *path;

  if (strchr (profile, G_DIR_SEPARATOR) ||
      g_file_test (profile, G_FILE_TEST_IS_REGULAR))
    return g_strdup (profile);
  if ((path = find_of_kind (profile, "haarcascade")) ||
      (path = find_of_kind (profile, "lbpcascade")))
    return path;
  if (g_file_test (profile, G_FILE_TEST_EXISTS))
    return g_strdup (profile);
  g_set_error (error, CUV_ERROR, CUV_ERROR_NOT_FOUND,
      "no such file, and not found in OpenCV's data folders, such as "
      "/usr/share/opencv4 from the package opencv-data");
  return NULL;
}

CuvCascade *
cuv_cascade_load (const gchar *profile, GError **error)
{
  g_autofree gchar *path = find_file (profile, error);
  CuvCascade *cascade = path ? load_file (path, error) : NULL;

  if (!cascade) {
    g_autofree gchar *name = g_filename_display_name (path ? path : profile);

    g_prefix_error (error, "Cannot load the cascade \"%s\": ", name);
  }
  return cascade;
}
