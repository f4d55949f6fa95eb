/* Where a camera is, kept apart from its password. Some cameras take that in
 * the path, so nothing but `host` may ever be shown. */
#pragma once

#include <glib.h>

typedef enum
{
  CUV_SCHEME_RTSP,
  CUV_SCHEME_HTTP,
  CUV_SCHEME_FILE,
} CuvScheme;

typedef struct
{
  CuvScheme scheme;
  gchar *uri; /* without the user and the password */
  gchar *host; /* with any port */
  gchar *user, *password; /* or NULL */
  gboolean was_unescaped; /* the password had a %XX */
} CuvAddress;

/* Keeps the user and the password of @address if @uri has none. */
gboolean cuv_address_parse (
    CuvAddress *address, const gchar *uri, GError **error);
void cuv_address_clear (CuvAddress *address);
