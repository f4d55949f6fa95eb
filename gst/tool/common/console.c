/* Options, messages and the progress line. */
#include "common/console.h"

#include <stdio.h>
#include <unistd.h>

#define CLEAR_LINE "\r\033[K"
/* Estimates from less than this are mostly the time to start. */
#define SHORTEST_SAMPLE G_TIME_SPAN_SECOND

static GMutex lock;
static gboolean shows_progress;
static void (*take_line) (const gchar *line);

gboolean
cuv_parse_arguments (int argc, char **argv, const gchar *operands,
    const gchar *summary, const GOptionEntry *entries)
{
  g_autoptr (GOptionContext) context = g_option_context_new (operands);
  g_autoptr (GError) error = NULL;

  g_option_context_set_summary (context, summary);
  g_option_context_add_main_entries (context, entries, NULL);
  if (!g_option_context_parse (context, &argc, &argv, &error))
    cuv_say ("%s. Try \"%s --help\".", error->message, g_get_prgname ());
  else if (argc > 1)
    cuv_say ("Unexpected argument \"%s\". Try \"%s --help\".", argv[1],
        g_get_prgname ());
  return !error && argc == 1;
}

gchar *
cuv_make_printable (const gchar *text)
{
  g_autofree gchar *valid = g_utf8_make_valid (text, -1);
  GString *printable = g_string_new (NULL);

  for (const gchar *at = valid; *at; at = g_utf8_next_char (at)) {
    gunichar character = g_utf8_get_char (at);

    g_string_append_unichar (
        printable, g_unichar_iscntrl (character) ? ' ' : character);
  }
  return g_string_free (printable, FALSE);
}

static void
erase_progress (void)
{
  if (shows_progress)
    (void) fputs (CLEAR_LINE, stderr);
  shows_progress = FALSE;
}

/* Not g_printerr(), which spoils file names in the C locale. */
static void
print_line (const gchar *text, gboolean only_once)
{
  static GHashTable *said;
  g_autofree gchar *printable = cuv_make_printable (text);
  g_autofree gchar *line =
      g_strdup_printf ("cudavision: %s\n", g_strchomp (printable));
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (!said)
    said = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  if (only_once && !g_hash_table_add (said, g_strdup (text)))
    return;
  erase_progress ();
  if (take_line)
    take_line (line);
  else
    (void) fputs (line, stderr);
}

void
cuv_say_through (void (*take) (const gchar *line))
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  take_line = take;
}

void
cuv_say (const gchar *format, ...)
{
  g_autofree gchar *text = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  print_line (text, FALSE);
}

void
cuv_say_once (const gchar *format, ...)
{
  g_autofree gchar *text = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  print_line (text, TRUE);
}

int
cuv_fail (const GError *error, int status)
{
  cuv_say ("%s", error->message);
  return status;
}

void
cuv_progress_show (const gchar *activity, gdouble share)
{
  static gint64 start;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  gint64 now = g_get_monotonic_time ();

  if (!isatty (STDERR_FILENO))
    return;
  if (!start)
    start = now;
  share = CLAMP (share, 0, 1);
  (void) fprintf (stderr, CLEAR_LINE "%s %3d%%", activity, (int) (100 * share));
  if (share > 1e-4 && now - start >= SHORTEST_SAMPLE) {
    guint left = (guint) ((gdouble) (now - start) / G_TIME_SPAN_SECOND *
            (1 - share) / share +
        0.5);

    (void) fprintf (
        stderr, ", %u:%02u:%02u left", left / 3600, left / 60 % 60, left % 60);
  }
  shows_progress = TRUE;
}

void
cuv_progress_hide (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  erase_progress ();
}
