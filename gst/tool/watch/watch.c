/* `cudavision watch`: prints the events of many cameras, and saves clips. */
#include <glib-unix.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "commands.h"
#include "common/console.h"
#include "common/runtime.h"
#include "file/refuse.h"
#include "watch/watcher.h"

#define MAX_SHARDS 100000
#define FILES_FOR_A_CAMERA 24
#define FILES_FOR_THE_PROCESS 64
#define TIME_BETWEEN_STARTS (20 * G_TIME_SPAN_MILLISECOND)
#define TICK_MS 250

typedef struct
{
  guint64 index, count;
} Shard;

static CuvOutlet *output, *remarks; /* standard output and standard error */

/* N/N is 0/N, so that shards may be counted from 0 or from 1. */
static gboolean
parse_shard (const gchar *text, Shard *shard)
{
  g_auto (GStrv) parts = g_strsplit (text, "/", 2);

  if (g_strv_length (parts) != 2 ||
      !g_ascii_string_to_unsigned (
          parts[1], 10, 1, MAX_SHARDS, &shard->count, NULL) ||
      !g_ascii_string_to_unsigned (
          parts[0], 10, 0, shard->count, &shard->index, NULL))
    return FALSE;
  shard->index %= shard->count;
  return TRUE;
}

/* GLib and GStreamer abort when they run out of descriptors. */
static gboolean
raise_file_limit (guint n_cameras, GError **error)
{
  guint needed = FILES_FOR_THE_PROCESS + n_cameras * FILES_FOR_A_CAMERA;
  struct rlimit limit;

  getrlimit (RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  return (limit.rlim_max >= needed && setrlimit (RLIMIT_NOFILE, &limit) == 0) ||
      CUV_REFUSE (error,
          "%u cameras need up to %u open files, and the hard limit is %ju. "
          "Raise it (ulimit -Hn, or systemd's LimitNOFILE), or use --shard",
          n_cameras, needed, (uintmax_t) limit.rlim_max);
}

static gboolean
prepare (GPtrArray *cameras, GError **error)
{
  guint n_threads = MAX (1, g_get_num_processors () / MAX (1, cameras->len));
  g_autofree gchar *share = g_strdup_printf ("%u", MIN (n_threads, 8));

  if (!raise_file_limit (cameras->len, error))
    return FALSE;
  for (guint i = 0; i < cameras->len; i++) {
    CuvCamera *camera = cameras->pdata[i];

    if (!cuv_archive_prepare (camera, error))
      return FALSE;
    if (!cuv_settings_get (camera->analysis, "n-threads"))
      cuv_settings_set (camera->analysis, "n-threads", share, NULL);
  }
  return TRUE;
}

static gboolean
on_signal (gpointer stop)
{
  g_cancellable_cancel (stop);
  return G_SOURCE_CONTINUE;
}

static gboolean
on_tick (gpointer archive)
{
  cuv_archive_prune_when_due (archive);
  return G_SOURCE_CONTINUE;
}

static void
watch_until_stopped (
    GPtrArray *cameras, CuvArchive *archive, GCancellable *stop)
{
  GPtrArray *watchers =
      g_ptr_array_new_with_free_func ((GDestroyNotify) cuv_watcher_free);
  guint ticks = g_timeout_add (TICK_MS, on_tick, archive);

  for (guint i = 0; i < cameras->len; i++)
    g_ptr_array_add (watchers,
        cuv_watcher_start (
            cameras->pdata[i], archive, output, i * TIME_BETWEEN_STARTS, stop));
  while (!g_cancellable_is_cancelled (stop))
    g_main_context_iteration (NULL, TRUE);
  g_source_remove (ticks);
  g_ptr_array_unref (watchers);
  cuv_archive_prune (archive);
}

static gboolean
finish_output (GError **error)
{
  guint64 n_lost = cuv_outlet_drain (output);

  if (cuv_outlet_has_failed (output))
    return CUV_REFUSE (error, "Stopped, as standard output cannot be written");
  if (n_lost > 0)
    cuv_say ("Lines lost, as standard output was not read: %" G_GUINT64_FORMAT,
        n_lost);
  return TRUE;
}

static void
add_remark (const gchar *line)
{
  cuv_outlet_add (remarks, line);
}

static gboolean
run (const gchar *path, Shard shard, gboolean only_checks, GCancellable *stop,
    GError **error)
{
  g_autoptr (GPtrArray) all = NULL, own = g_ptr_array_new ();
  g_autoptr (CuvArchive) archive = NULL;

  if (!cuv_runtime_start (error))
    return FALSE;
  all = cuv_config_read (path, error);
  if (!all || only_checks)
    return all != NULL;
  for (guint64 i = shard.index; i < all->len; i += shard.count)
    g_ptr_array_add (own, all->pdata[i]);
  if (!prepare (own, error))
    return FALSE;
  if (own->len == 0)
    cuv_say ("This shard has no camera.");

  /* Of all cameras, since one that another shard has now left clips here. */
  archive = cuv_archive_new (all);
  watch_until_stopped (own, archive, stop);
  return finish_output (error);
}

int
cuv_watch_main (int argc, char **argv)
{
  g_autofree gchar *shard_text = NULL;
  g_auto (GStrv) paths = NULL;
  gboolean only_checks = FALSE;
  const GOptionEntry entries[] = {
    { "shard", 0, 0, G_OPTION_ARG_FILENAME, &shard_text,
        "Watch every Nth camera, from number K on, counting from 0", "K/N" },
    { "check", 0, 0, G_OPTION_ARG_NONE, &only_checks,
        "Only check the configuration", NULL },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &paths, NULL,
        NULL },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GCancellable) stop = g_cancellable_new ();
  g_autoptr (GError) error = NULL;
  Shard shard = { 0, 1 };
  int status;

  if (!cuv_parse_arguments (argc, argv, "CONFIG",
          "Prints the events of cameras as JSON lines, and saves clips of "
          "them.\n"
          "CONFIG is a file such as:\n\n"
          "  [defaults]\n  clips=/var/lib/cudavision\n  keep-days=14\n\n"
          "  [camera door]\n  uri=rtsp://USER:PASSWORD@camera.example/stream",
          entries))
    return CUV_EXIT_USAGE;
  /* An address given in place of the file would be quoted by the error. */
  if (!paths || paths[1] || strstr (paths[0], "://")) {
    cuv_say ("Name one configuration file. Try \"cudavision watch --help\".");
    return CUV_EXIT_USAGE;
  }
  if (shard_text && !parse_shard (shard_text, &shard)) {
    cuv_say ("--shard must be K/N, such as 0/4, with K no more than N.");
    return CUV_EXIT_USAGE;
  }

  (void) signal (SIGPIPE, SIG_IGN);
  g_unix_signal_add (SIGTERM, on_signal, stop);
  g_unix_signal_add (SIGINT, on_signal, stop);
  output = cuv_outlet_new (STDOUT_FILENO, stop);
  remarks = cuv_outlet_new (STDERR_FILENO, NULL);
  cuv_say_through (add_remark);
  status = run (paths[0], shard, only_checks, stop, &error)
      ? EXIT_SUCCESS
      : cuv_fail (error, EXIT_FAILURE);
  cuv_outlet_drain (remarks);
  return status;
}
