/* Names clips, and deletes those that are too old or too many.
 *
 * A name ends with a checksum of itself and of the camera's name. That tells
 * this command's clips from all other files, renamed clips among them, without
 * a list that a crash could leave wrong. Stored clips depend on the rule. */
#include "watch/archive.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#include "common/console.h"
#include "file/refuse.h"

#define CHECKSUM_LENGTH 6
#define SECONDS_IN_A_DAY 86400
#define LONGEST_REST (10 * G_TIME_SPAN_SECOND)
/* However many clips there are, listing them takes this share of the time. */
#define REST_FOR_WORK 20

struct CuvArchive
{
  GPtrArray *cameras;
  gint64 earliest_pruning, latest_pruning;

  GMutex lock;
  GHashTable *open_clips; /* the camera, by the clip's path */
  gboolean has_new_clips;
};

typedef struct
{
  gchar *path;
  gdouble modified; /* seconds since 1970 */
  guint64 size;
} Clip;

CuvArchive *
cuv_archive_new (GPtrArray *cameras)
{
  CuvArchive *archive = g_new0 (CuvArchive, 1);

  archive->cameras = cameras;
  g_mutex_init (&archive->lock);
  archive->open_clips =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return archive;
}

void
cuv_archive_free (CuvArchive *archive)
{
  g_mutex_clear (&archive->lock);
  g_hash_table_unref (archive->open_clips);
  g_free (archive);
}

gboolean
cuv_archive_prepare (const CuvCamera *camera, GError **error)
{
  return !camera->folder ||
      (g_mkdir_with_parents (camera->folder, 0777) == 0 &&
          g_access (camera->folder, W_OK | X_OK) == 0) ||
      CUV_REFUSE (error, "[camera %s] clips: cannot write to %s: %s",
          camera->name, camera->folder, g_strerror (errno));
}

static gchar *
make_name (const CuvCamera *camera, const gchar *stem, const gchar *ending)
{
  g_autofree gchar *text = g_strconcat (camera->name, "/", stem, NULL);
  g_autofree gchar *checksum =
      g_compute_checksum_for_string (G_CHECKSUM_SHA256, text, -1);

  return g_strdup_printf (
      "%s_%.*s.%s", stem, CHECKSUM_LENGTH, checksum, ending);
}

static gboolean
is_own_name (const CuvCamera *camera, const gchar *name)
{
  const gchar *checksum = strrchr (name, '_');
  g_autofree gchar *stem = NULL, *expected = NULL;

  if (!checksum)
    return FALSE;
  stem = g_strndup (name, checksum - name);
  expected =
      make_name (camera, stem, g_str_has_suffix (name, "mkv") ? "mkv" : "mp4");
  return g_str_equal (name, expected);
}

gchar *
cuv_archive_open_clip (
    CuvArchive *archive, const CuvCamera *camera, const gchar *ending)
{
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();
  g_autofree gchar *time = g_date_time_format (now, "%F_%H-%M-%S");
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&archive->lock);

  /* Someone may have deleted the folder. The recorder reports a failure. */
  cuv_archive_prepare (camera, NULL);
  for (guint n = 1;; n++) {
    g_autofree gchar *stem =
        n > 1 ? g_strdup_printf ("%s-%u", time, n) : g_strdup (time);
    g_autofree gchar *name = make_name (camera, stem, ending);
    g_autofree gchar *path = g_build_filename (camera->folder, name, NULL);

    if (!g_file_test (path, G_FILE_TEST_EXISTS) &&
        g_hash_table_insert (
            archive->open_clips, g_strdup (path), (gpointer) camera))
      return g_steal_pointer (&path);
  }
}

static gboolean
is_of_camera (gpointer path, gpointer owner, gpointer camera)
{
  return owner == camera;
}

void
cuv_archive_close_clip (
    CuvArchive *archive, const CuvCamera *camera, const gchar *path)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&archive->lock);

  if (path ? g_hash_table_remove (archive->open_clips, path)
           : g_hash_table_foreach_remove (
                 archive->open_clips, is_of_camera, (gpointer) camera) > 0)
    archive->has_new_clips = TRUE;
}

static gboolean
delete_clip (CuvArchive *archive, const Clip *clip)
{
  g_autofree gchar *folder = g_path_get_dirname (clip->path);
  gboolean is_open;

  g_mutex_lock (&archive->lock);
  is_open = g_hash_table_contains (archive->open_clips, clip->path);
  g_mutex_unlock (&archive->lock);
  if (is_open)
    return FALSE;
  if (g_unlink (clip->path) == 0 || errno == ENOENT)
    return TRUE;
  cuv_say_once ("Cannot delete clips in %s: %s", folder, g_strerror (errno));
  return FALSE;
}

static void
clear_clip (gpointer clip)
{
  g_free (((Clip *) clip)->path);
}

static GArray *
new_clip_list (void)
{
  GArray *clips = g_array_new (FALSE, FALSE, sizeof (Clip));

  g_array_set_clear_func (clips, clear_clip);
  return clips;
}

/* Deletes the camera's expired clips, and adds the others to @kept. */
static void
expire_clips (CuvArchive *archive, const CuvCamera *camera, GArray *kept)
{
  g_autoptr (GDir) folder = g_dir_open (camera->folder, 0, NULL);
  gdouble oldest = (gdouble) g_get_real_time () / G_USEC_PER_SEC -
      camera->keep_days * SECONDS_IN_A_DAY;
  const gchar *name;

  while (folder && (name = g_dir_read_name (folder))) {
    g_autofree gchar *path = g_build_filename (camera->folder, name, NULL);
    GStatBuf status;
    Clip clip;

    if (!is_own_name (camera, name) || g_lstat (path, &status) != 0 ||
        !S_ISREG (status.st_mode))
      continue;
    clip = (Clip){ path, status.st_mtim.tv_sec + status.st_mtim.tv_nsec / 1e9,
      status.st_size };
    if (camera->keep_days == 0 || clip.modified >= oldest ||
        !delete_clip (archive, &clip)) {
      clip.path = g_steal_pointer (&path);
      g_array_append_val (kept, clip);
    }
  }
}

static gint
compare_ages (gconstpointer a, gconstpointer b)
{
  const Clip *first = a, *second = b;

  return (first->modified > second->modified) -
      (first->modified < second->modified);
}

static void
fit_clips (CuvArchive *archive, GArray *clips, guint64 max_disk)
{
  guint64 total = 0;

  if (max_disk == 0)
    return;
  for (guint i = 0; i < clips->len; i++)
    total += g_array_index (clips, Clip, i).size;
  g_array_sort (clips, compare_ages);
  for (guint i = 0; i < clips->len && total > max_disk; i++) {
    const Clip *clip = &g_array_index (clips, Clip, i);

    if (delete_clip (archive, clip))
      total -= clip->size;
  }
}

void
cuv_archive_prune (CuvArchive *archive)
{
  g_autoptr (GArray) shared = new_clip_list ();
  guint64 shared_max_disk = 0;

  for (guint i = 0; i < archive->cameras->len; i++) {
    const CuvCamera *camera = archive->cameras->pdata[i];
    g_autoptr (GArray) own = new_clip_list ();

    if (!camera->folder || (camera->keep_days == 0 && camera->max_disk == 0))
      continue;
    expire_clips (archive, camera, camera->has_own_max_disk ? own : shared);
    if (camera->has_own_max_disk)
      fit_clips (archive, own, camera->max_disk);
    else
      shared_max_disk = camera->max_disk;
  }
  fit_clips (archive, shared, shared_max_disk);
}

void
cuv_archive_prune_when_due (CuvArchive *archive)
{
  gint64 start = g_get_monotonic_time (), end;
  gboolean has_new_clips;

  if (start < archive->earliest_pruning)
    return;
  g_mutex_lock (&archive->lock);
  has_new_clips = archive->has_new_clips;
  archive->has_new_clips = FALSE;
  g_mutex_unlock (&archive->lock);
  if (!has_new_clips && start < archive->latest_pruning)
    return;

  cuv_archive_prune (archive);
  end = g_get_monotonic_time ();
  archive->earliest_pruning = end + (end - start) * REST_FOR_WORK;
  archive->latest_pruning = end + LONGEST_REST;
}
