/* Gives the keys of a configuration their meaning, and checks their values. */
#include "watch/config.h"

#include <math.h>
#include <string.h>

#include "common/properties.h"
#include "common/runtime.h"
#include "file/refuse.h"
#include "watch/entries.h"

#define DEFAULT_TIMEOUT 10
#define MAX_NAME_LENGTH 200

static CuvCamera *
new_camera (const gchar *name)
{
  CuvCamera *camera = g_new0 (CuvCamera, 1);

  camera->name = g_strdup (name);
  camera->timeout = DEFAULT_TIMEOUT;
  camera->analysis = cuv_settings_new ();
  camera->recording =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  return camera;
}

static void
free_camera (CuvCamera *camera)
{
  g_free (camera->name);
  cuv_address_clear (&camera->address);
  cuv_settings_free (camera->analysis);
  g_free (camera->folder);
  g_hash_table_unref (camera->recording);
  g_free (camera);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvCamera, free_camera)

static gboolean
read_number (const gchar *text, gdouble least, gdouble most, const gchar *unit,
    gdouble *number, GError **error)
{
  gchar *end;

  *number = g_ascii_strtod (text, &end);
  return (end > text && !*end && *number >= least && *number <= most) ||
      CUV_REFUSE (
          error, "it must be a number of %s from %g to %g", unit, least, most);
}

/* As for du: 1G and 1GiB are 1024³ bytes, and 1GB is 1000³. */
static gboolean
read_size (const gchar *text, guint64 *bytes, GError **error)
{
  static const gchar prefixes[] = "KMGT";
  g_auto (GStrv) parts =
      g_regex_split_simple ("^(\\d+(?:\\.\\d+)?) *([KMGT]?)((?<=[KMGT])iB|B|)$",
          text, G_REGEX_CASELESS, 0);
  gdouble size;

  if (g_strv_length (parts) < 4)
    return CUV_REFUSE (error, "it must be a size, such as 500M or 200G");
  size = g_ascii_strtod (parts[1], NULL);
  if (*parts[2])
    size *= pow (strlen (parts[3]) == 1 ? 1000 : 1024,
        strchr (prefixes, g_ascii_toupper (*parts[2])) - prefixes + 1);
  *bytes = (guint64) MIN (size, (gdouble) G_MAXINT64);
  /* Taken for bytes, a forgotten unit would delete every clip. */
  return size == 0 || size >= 1000 ||
      CUV_REFUSE (error, "it needs a unit, as in %sG", parts[1]);
}

static gboolean
read_folder (
    CuvCamera *camera, const gchar *text, const gchar *base, GError **error)
{
  g_autofree gchar *parent = g_canonicalize_filename (text, base);

  g_clear_pointer (&camera->folder, g_free);
  if (*text)
    camera->folder = g_build_filename (parent, camera->name, NULL);
  return *text != '~' ||
      CUV_REFUSE (error, "~ is not expanded; write the whole path");
}

static gboolean
read_recording (
    CuvCamera *camera, const gchar *key, const gchar *text, GError **error)
{
  g_autoptr (GstElement) bin = gst_object_ref_sink (gst_bin_new (NULL));
  GstElement *recorder = cuv_bin_make (bin, "cudavisionrecord", error);

  g_hash_table_insert (camera->recording, g_strdup (key), g_strdup (text));
  return recorder && cuv_set_property (recorder, key, text, error);
}

static gboolean
read_value (CuvCamera *camera, const gchar *key, const gchar *text,
    const gchar *base, GError **error)
{
  static const gchar *const recording_keys[] = { "pre-roll", "post-roll",
    "max-delay", "max-duration", NULL };
  CuvAddress *address = &camera->address;

  if (g_str_equal (key, "user") || g_str_equal (key, "password")) {
    gchar **field = *key == 'u' ? &address->user : &address->password;

    g_free (*field);
    *field = g_strdup (text);
    return TRUE;
  }
  if (*text == '"' || *text == '\'')
    return CUV_REFUSE (error, "write it without quotes");
  if (g_str_equal (key, "uri"))
    return cuv_address_parse (address, text, error);
  /* The errors of other keys may quote their values. */
  if (strstr (text, "://"))
    return CUV_REFUSE (error, "an address belongs in the key uri");
  if (g_regex_match_simple ("\\s#", text, 0, 0))
    return CUV_REFUSE (error, "a comment needs a line of its own");

  if (g_str_equal (key, "transport")) {
    camera->uses_udp = g_str_equal (text, "udp");
    return camera->uses_udp || g_str_equal (text, "tcp") ||
        CUV_REFUSE (error, "it must be tcp or udp");
  }
  if (g_str_equal (key, "timeout"))
    return read_number (text, 0.1, 86400, "seconds", &camera->timeout, error);
  if (g_str_equal (key, "clips"))
    return read_folder (camera, text, base, error);
  if (g_str_equal (key, "keep-days"))
    return read_number (text, 0, 36500, "days", &camera->keep_days, error);
  if (g_str_equal (key, "max-disk"))
    return read_size (text, &camera->max_disk, error);
  if (g_strv_contains (recording_keys, key))
    return read_recording (camera, key, text, error);
  return cuv_settings_set (camera->analysis, key, text, error);
}

static gboolean
blame (const CuvGroup *group, const CuvEntry *entry, GError **error)
{
  if (entry)
    g_prefix_error (
        error, "line %u: [%s] %s: ", entry->line, group->name, entry->key);
  else
    g_prefix_error (error, "line %u: [%s]: ", group->line, group->name);
  return FALSE;
}

static gboolean
read_group (
    CuvCamera *camera, const CuvGroup *group, const gchar *base, GError **error)
{
  const CuvEntry *uri = cuv_group_find (group, "uri");

  /* First, so that `user` and `password` win wherever they stand. */
  if (uri && !read_value (camera, uri->key, uri->value, base, error))
    return blame (group, uri, error);
  for (guint i = 0; i < group->entries->len; i++) {
    const CuvEntry *entry = &g_array_index (group->entries, CuvEntry, i);

    if (entry != uri &&
        !read_value (camera, entry->key, entry->value, base, error))
      return blame (group, entry, error);
  }
  return TRUE;
}

static gboolean
is_defaults (const CuvGroup *group)
{
  return g_str_equal (group->name, "defaults");
}

/* The name becomes a folder's. */
static gboolean
read_name (const CuvGroup *group, const gchar **name, GError **error)
{
  if (!g_str_has_prefix (group->name, "camera "))
    return CUV_REFUSE (error, "a group must be [defaults] or [camera NAME]");
  *name = group->name + strlen ("camera");
  *name += strspn (*name, " ");
  return (**name != '.' && !strchr (*name, '/') &&
             strlen (*name) <= MAX_NAME_LENGTH) ||
      CUV_REFUSE (error,
          "a name must not start with a dot, have a / or pass %d bytes",
          MAX_NAME_LENGTH);
}

/* @names holds those of the earlier groups. */
static gboolean
check_group (const CuvGroup *group, GHashTable *names, const gchar **name,
    GError **error)
{
  gboolean has_uri = cuv_group_find (group, "uri") != NULL;

  *name = "";
  if (!is_defaults (group) && !read_name (group, name, error))
    return FALSE;
  if (!g_hash_table_add (names, (gpointer) *name))
    return CUV_REFUSE (error, "this group stands twice");
  if (is_defaults (group))
    return !has_uri || CUV_REFUSE (error, "uri belongs in a camera's group");
  return has_uri || CUV_REFUSE (error, "the key uri is missing");
}

static CuvCamera *
read_camera (const gchar *name, const CuvGroup *group, const CuvGroup *defaults,
    const gchar *base, GError **error)
{
  g_autoptr (CuvCamera) camera = new_camera (name);

  if ((defaults && !read_group (camera, defaults, base, error)) ||
      !read_group (camera, group, base, error))
    return NULL;
  if (!cuv_settings_check (camera->analysis, error)) {
    blame (group, NULL, error);
    return NULL;
  }
  camera->has_own_max_disk = cuv_group_find (group, "max-disk") != NULL;
  return g_steal_pointer (&camera);
}

static gboolean
read_cameras (
    GPtrArray *cameras, GArray *groups, const gchar *base, GError **error)
{
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);
  const CuvGroup *defaults = NULL;

  for (guint i = 0; i < groups->len && !defaults; i++) {
    if (is_defaults (&g_array_index (groups, CuvGroup, i)))
      defaults = &g_array_index (groups, CuvGroup, i);
  }
  for (guint i = 0; i < groups->len; i++) {
    const CuvGroup *group = &g_array_index (groups, CuvGroup, i);
    const gchar *name;
    CuvCamera *camera;

    if (!check_group (group, names, &name, error))
      return blame (group, NULL, error);
    if (is_defaults (group))
      continue;
    camera = read_camera (name, group, defaults, base, error);
    if (!camera)
      return FALSE;
    g_ptr_array_add (cameras, camera);
  }
  return cameras->len > 0 ||
      CUV_REFUSE (error, "it has no group [camera NAME]");
}

GPtrArray *
cuv_config_read (const gchar *path, GError **error)
{
  g_autoptr (GPtrArray) cameras =
      g_ptr_array_new_with_free_func ((GDestroyNotify) free_camera);
  g_autoptr (GArray) groups = cuv_groups_read (path, error);
  g_autofree gchar *whole_path = g_canonicalize_filename (path, NULL);
  g_autofree gchar *base = g_path_get_dirname (whole_path);

  if (!groups || !read_cameras (cameras, groups, base, error)) {
    g_prefix_error (error, "%s: ", path);
    return NULL;
  }
  return g_steal_pointer (&cameras);
}
