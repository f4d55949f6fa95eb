/* Objects that several back ends use, and the count of their users. */
#include "device/backend-private.h"

typedef struct
{
  gconstpointer context, key;
  gpointer object;
  guint n_users;
} Share;

/* Looked at only when something is set up or freed. */
static GMutex lock;
static GSList *shares;

static Share *
find (const CuvBackend *backend, gconstpointer key)
{
  for (const GSList *link = shares; link; link = link->next) {
    Share *share = link->data;

    if (share->context == backend->context && share->key == key)
      return share;
  }
  return NULL;
}

gpointer
cuv_backend_share_at_once (
    CuvBackend *backend, gconstpointer key, CuvMakeFunc make, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  Share *share = find (backend, key);

  if (!share) {
    gpointer object = make (backend, key, error);

    if (!object)
      return NULL;
    share = g_new (Share, 1);
    *share = (Share){ backend->context, key, object, 0 };
    shares = g_slist_prepend (shares, share);
  }
  share->n_users++;
  return share->object;
}

gpointer
cuv_backend_share (
    CuvBackend *backend, gconstpointer key, CuvMakeFunc make, GError **error)
{
  /* Launches that @make would start share their kernels, under the same lock.
   */
  if (backend->ops->wait)
    backend->ops->wait (backend);
  return cuv_backend_share_at_once (backend, key, make, error);
}

gpointer
cuv_backend_unshare (CuvBackend *backend, gconstpointer key)
{
  gpointer unused = NULL;
  Share *share;

  if (backend->ops->wait)
    backend->ops->wait (backend);
  g_mutex_lock (&lock);
  share = find (backend, key);
  if (--share->n_users == 0) {
    unused = share->object;
    shares = g_slist_remove (shares, share);
    g_free (share);
  }
  g_mutex_unlock (&lock);
  return unused;
}
