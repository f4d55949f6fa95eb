/* Takes the user and the password out of a camera's URI. GUri would refuse or
 * misread the passwords that people paste in, and quote them in its errors. */
#include "watch/address.h"

#include <string.h>

#include "file/refuse.h"

static gboolean
find_scheme (const gchar *uri, CuvScheme *scheme)
{
  static const struct
  {
    const gchar *start;
    CuvScheme scheme;
  } known[] = {
    { "rtsp://", CUV_SCHEME_RTSP },
    { "rtsps://", CUV_SCHEME_RTSP },
    { "http://", CUV_SCHEME_HTTP },
    { "https://", CUV_SCHEME_HTTP },
    { "file://", CUV_SCHEME_FILE },
  };

  for (guint i = 0; i < G_N_ELEMENTS (known); i++) {
    if (!g_ascii_strncasecmp (uri, known[i].start, strlen (known[i].start))) {
      *scheme = known[i].scheme;
      return TRUE;
    }
  }
  return FALSE;
}

/* A text that is no valid escaping was not meant as one. */
static gchar *
unescape (const gchar *text)
{
  g_autofree gchar *plain = g_uri_unescape_string (text, NULL);

  return g_strdup (plain && g_utf8_validate (plain, -1, NULL) ? plain : text);
}

static void
take_credentials (CuvAddress *address, const gchar *credentials)
{
  g_auto (GStrv) parts = g_strsplit (credentials, ":", 2);

  if (!parts[0])
    return;
  g_free (address->user);
  address->user = unescape (parts[0]);
  if (!parts[1])
    return;
  g_free (address->password);
  address->password = unescape (parts[1]);
  address->was_unescaped = !g_str_equal (address->password, parts[1]);
}

gboolean
cuv_address_parse (CuvAddress *address, const gchar *uri, GError **error)
{
  g_autofree gchar *scheme = NULL, *authority = NULL, *without_path = NULL;
  const gchar *start, *path;
  gchar *at;

  if (!find_scheme (uri, &address->scheme))
    return CUV_REFUSE (error,
        "it must start with rtsp://, rtsps://, http://, https:// or file://");
  start = strstr (uri, "://") + 3;
  scheme = g_ascii_strdown (uri, start - uri);
  if (address->scheme == CUV_SCHEME_FILE) {
    address->uri = g_strconcat (scheme, start, NULL);
    return *start == '/' ||
        CUV_REFUSE (error, "a file's whole path must follow file://");
  }

  path = start + strcspn (start, "/?#");
  if (strchr (path, '@'))
    return CUV_REFUSE (error,
        "an @ follows a /, ? or #. Give a password with those signs in the key "
        "\"password\", and write an @ of the path as %%40");
  authority = g_strndup (start, path - start);
  at = strrchr (authority, '@');
  address->host = g_strdup (at ? at + 1 : authority);
  if (at) {
    *at = '\0';
    take_credentials (address, authority);
  }

  without_path = g_strconcat (scheme, address->host, NULL);
  address->uri = g_strconcat (without_path, path, NULL);
  if (strpbrk (address->uri, " \t"))
    return CUV_REFUSE (error,
        "it has a space. Write that as %%20, and give a comment its own line");
  return (*address->host &&
             g_uri_is_valid (without_path, G_URI_FLAGS_NONE, NULL)) ||
      CUV_REFUSE (error, "its host or its port is malformed");
}

void
cuv_address_clear (CuvAddress *address)
{
  g_free (address->uri);
  g_free (address->host);
  g_free (address->user);
  g_free (address->password);
}
