/* The cameras that a configuration describes. */
#pragma once

#include "common/analysis.h"
#include "watch/address.h"

typedef struct
{
  gchar *name;
  CuvAddress address;
  gboolean uses_udp;
  gdouble timeout; /* seconds */
  CuvSettings *analysis;

  gchar *folder; /* its own, or NULL to save no clips */
  GHashTable *recording; /* texts, by the name of cudavisionrecord's property */
  gdouble keep_days; /* 0 is for ever */
  guint64 max_disk; /* bytes; 0 is no limit */
  gboolean has_own_max_disk; /* or else shares it with the others */
} CuvCamera;

/* CuvCamera, in the file's order. An error names the line, the group and the
 * key. It needs cuv_runtime_start(). */
GPtrArray *cuv_config_read (const gchar *path, GError **error);
