/* The groups and keys of a GLib key file, in order and with their lines. */
#pragma once

#include <glib.h>

typedef struct
{
  guint line;
  gchar *key, *value;
} CuvEntry;

typedef struct
{
  guint line;
  gchar *name;
  GArray *entries; /* CuvEntry */
} CuvGroup;

/* An array of CuvGroup. Values are as written, without the space around them.
 * Any line may hold a password, so no error quotes one. */
GArray *cuv_groups_read (const gchar *path, GError **error);
const CuvEntry *cuv_group_find (const CuvGroup *group, const gchar *key);
