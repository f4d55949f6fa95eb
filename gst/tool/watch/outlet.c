/* A bounded queue of lines, and the thread that empties it. */
#include "watch/outlet.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define MOST_BYTES (16 << 20)
#define PATIENCE (2 * G_TIME_SPAN_SECOND)

struct CuvOutlet
{
  gint file;
  GCancellable *stop;

  GMutex lock;
  GCond changed;
  GQueue lines;
  gsize n_bytes;
  guint64 n_dropped;
  gboolean is_writing, has_failed;
};

static gboolean
wait_for_room (gint file, gint timeout_ms)
{
  return g_poll (&(GPollFD){ .fd = file, .events = G_IO_OUT }, 1, timeout_ms) >
      0;
}

/* Not by stdio, whose lock would hold up exit(). */
static gboolean
write_line (gint file, const gchar *line)
{
  while (*line) {
    gssize count = write (file, line, strlen (line));

    if (count >= 0)
      line += count;
    else if (errno == EAGAIN)
      wait_for_room (file, -1);
    else if (errno != EINTR)
      return FALSE;
  }
  return TRUE;
}

static gchar *
take_oldest (CuvOutlet *outlet)
{
  gchar *line = g_queue_pop_head (&outlet->lines);

  outlet->n_bytes -= strlen (line);
  return line;
}

static gchar *
wait_for_line (CuvOutlet *outlet)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&outlet->lock);

  outlet->is_writing = FALSE;
  g_cond_broadcast (&outlet->changed);
  while (g_queue_is_empty (&outlet->lines))
    g_cond_wait (&outlet->changed, &outlet->lock);
  outlet->is_writing = TRUE;
  return take_oldest (outlet);
}

static gpointer
write_lines (gpointer data)
{
  CuvOutlet *outlet = data;

  for (;;) {
    g_autofree gchar *line = wait_for_line (outlet);

    if (!write_line (outlet->file, line)) {
      g_atomic_int_set (&outlet->has_failed, TRUE);
      g_cancellable_cancel (outlet->stop);
    }
  }
  return NULL;
}

CuvOutlet *
cuv_outlet_new (gint file, GCancellable *stop)
{
  CuvOutlet *outlet = g_new0 (CuvOutlet, 1);

  outlet->file = file;
  g_set_object (&outlet->stop, stop);
  g_mutex_init (&outlet->lock);
  g_cond_init (&outlet->changed);
  g_thread_unref (g_thread_new ("outlet", write_lines, outlet));
  return outlet;
}

gboolean
cuv_outlet_add (CuvOutlet *outlet, const gchar *line)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&outlet->lock);
  gboolean has_room = outlet->n_bytes <= MOST_BYTES;

  for (; outlet->n_bytes > MOST_BYTES; outlet->n_dropped++)
    g_free (take_oldest (outlet));
  g_queue_push_tail (&outlet->lines, g_strdup (line));
  outlet->n_bytes += strlen (line);
  g_cond_broadcast (&outlet->changed);
  return has_room;
}

guint64
cuv_outlet_drain (CuvOutlet *outlet)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&outlet->lock);
  gint64 deadline = g_get_monotonic_time () + PATIENCE;

  while (outlet->is_writing || !g_queue_is_empty (&outlet->lines)) {
    if (g_cond_wait_until (&outlet->changed, &outlet->lock, deadline))
      continue;
    /* With room to write, the delay is a busy machine's, not the reader's. */
    if (!wait_for_room (outlet->file, 0))
      break;
    deadline = g_get_monotonic_time () + PATIENCE;
  }
  return outlet->n_dropped + outlet->lines.length + outlet->is_writing;
}

gboolean
cuv_outlet_has_failed (CuvOutlet *outlet)
{
  return g_atomic_int_get (&outlet->has_failed);
}
