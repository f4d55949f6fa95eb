/* Reads a key file. GKeyFile gets one line at a time, since it would merge
 * groups and keys that stand twice, and it knows no line numbers. */
#include "watch/entries.h"

#include <string.h>

#include "file/file.h"
#include "file/refuse.h"

#define MAX_FILE_SIZE (4 << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static void
clear_entry (gpointer data)
{
  CuvEntry *entry = data;

  g_free (entry->key);
  g_free (entry->value);
}

static void
clear_group (gpointer data)
{
  CuvGroup *group = data;

  g_free (group->name);
  g_array_unref (group->entries);
}

const CuvEntry *
cuv_group_find (const CuvGroup *group, const gchar *key)
{
  for (guint i = 0; i < group->entries->len; i++) {
    const CuvEntry *entry = &g_array_index (group->entries, CuvEntry, i);

    if (g_str_equal (entry->key, key))
      return entry;
  }
  return NULL;
}

static void
add_group (GArray *groups, guint line, const gchar *name)
{
  CuvGroup group = { line, g_strstrip (g_strdup (name)),
    g_array_new (FALSE, FALSE, sizeof (CuvEntry)) };

  g_array_set_clear_func (group.entries, clear_entry);
  g_array_append_val (groups, group);
}

static gboolean
add_entry (GArray *groups, guint line, const gchar *key, const gchar *value,
    GError **error)
{
  const CuvEntry *earlier;
  CuvGroup *group;
  CuvEntry entry;

  if (groups->len == 0)
    return CUV_REFUSE (
        error, "%s stands before the first group, such as [defaults]", key);
  group = &g_array_index (groups, CuvGroup, groups->len - 1);
  earlier = cuv_group_find (group, key);
  if (earlier)
    return CUV_REFUSE (error, "[%s] %s: it is set on line %u already",
        group->name, key, earlier->line);
  entry = (CuvEntry){ line, g_strdup (key), g_strdup (value) };
  g_array_append_val (group->entries, entry);
  return TRUE;
}

static gboolean
read_line (GArray *groups, guint line, const gchar *text, GError **error)
{
  g_autoptr (GKeyFile) file = g_key_file_new ();
  g_autofree gchar *in_group = g_strconcat ("[.]\n", text, NULL);
  g_auto (GStrv) names = NULL, keys = NULL;
  g_autofree gchar *value = NULL;

  if (!*text || *text == '#' || *text == ';')
    return TRUE;
  if (!g_utf8_validate (text, -1, NULL))
    return CUV_REFUSE (error, "it is not UTF-8 text");
  if (*text == '[')
    g_strdelimit (in_group, "\t", ' ');
  if (g_key_file_load_from_data (
          file, in_group, -1, G_KEY_FILE_KEEP_TRANSLATIONS, NULL)) {
    names = g_key_file_get_groups (file, NULL);
    keys = g_key_file_get_keys (file, ".", NULL, NULL);
  }
  /* An address, or a password without its =, may pass for a group or key. */
  if (names && names[1] && !strstr (names[1], "://")) {
    add_group (groups, line, names[1]);
    return TRUE;
  }
  if (!keys || !keys[0] || !g_regex_match_simple ("^[\\w-]+$", keys[0], 0, 0))
    return CUV_REFUSE (
        error, "it is neither [a group], a key=value nor a # comment");
  value = g_key_file_get_value (file, ".", keys[0], NULL);
  return add_entry (groups, line, keys[0], value, error);
}

static GStrv
read_lines (const gchar *path, GError **error)
{
  gsize size;
  g_autofree gchar *text = cuv_file_read (path, MAX_FILE_SIZE, &size, error);

  if (!text)
    return NULL;
  if (strlen (text) < size) {
    (void) CUV_REFUSE (
        error, "it is UTF-16 or no text at all; save it as UTF-8");
    return NULL;
  }
  return g_regex_split_simple ("\r\n?|\n",
      text + (g_str_has_prefix (text, BYTE_ORDER_MARK) ? 3 : 0), G_REGEX_RAW,
      0);
}

GArray *
cuv_groups_read (const gchar *path, GError **error)
{
  g_autoptr (GArray) groups = g_array_new (FALSE, FALSE, sizeof (CuvGroup));
  g_auto (GStrv) lines = read_lines (path, error);

  g_array_set_clear_func (groups, clear_group);
  if (!lines)
    return NULL;
  for (guint i = 0; lines[i]; i++) {
    if (!read_line (groups, i + 1, g_strstrip (lines[i]), error)) {
      g_prefix_error (error, "line %u: ", i + 1);
      return NULL;
    }
  }
  return g_steal_pointer (&groups);
}
