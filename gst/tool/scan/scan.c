/* `cudavision scan`: where in these recordings does something happen? */
#include <errno.h>
#include <glib/gstdio.h>
#include <stdio.h>
#include <stdlib.h>

#include "commands.h"
#include "common/console.h"
#include "common/files.h"
#include "common/properties.h"
#include "common/runtime.h"
#include "common/signals.h"
#include "common/thumbnail.h"
#include "file/refuse.h"
#include "scan/output.h"

#define MAX_JOBS 64

typedef struct
{
  GStrv videos, zones, ignore_zones, lines, assignments;
  gboolean json;
  gchar *csv, *report, *clips;
  gint n_jobs;
} Arguments;

static void
clear_arguments (Arguments *arguments)
{
  g_strfreev (arguments->videos);
  g_strfreev (arguments->zones);
  g_strfreev (arguments->ignore_zones);
  g_strfreev (arguments->lines);
  g_strfreev (arguments->assignments);
  g_free (arguments->csv);
  g_free (arguments->report);
  g_free (arguments->clips);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Arguments, clear_arguments)

static gboolean
parse_arguments (Arguments *arguments, int argc, char **argv)
{
  const GOptionEntry entries[] = {
    { "json", 0, 0, G_OPTION_ARG_NONE, &arguments->json,
        "Print a line of JSON for each event, and no table", NULL },
    { "csv", 0, 0, G_OPTION_ARG_FILENAME, &arguments->csv,
        "Write the events for a spreadsheet", "FILE" },
    { "report", 0, 0, G_OPTION_ARG_FILENAME, &arguments->report,
        "Write a page with a timeline and pictures", "FILE.html" },
    { "clips", 0, 0, G_OPTION_ARG_FILENAME, &arguments->clips,
        "Save a clip of each event, without re-encoding", "FOLDER" },
    { "zones", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->zones,
        "Polygons to watch, as in \"door=0.1,0.2 0.4,0.2 0.4,0.9\"", "TEXT" },
    { "ignore-zones", 0, 0, G_OPTION_ARG_FILENAME_ARRAY,
        &arguments->ignore_zones, "Polygons not to watch", "TEXT" },
    { "lines", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->lines,
        "Report crossings of lines, as in \"gate=0.4,0 0.4,1\"", "TEXT" },
    { "set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->assignments,
        "Set a property of cudabgfg, as in motion-gap=5", "PROPERTY=VALUE" },
    { "jobs", 'j', 0, G_OPTION_ARG_INT, &arguments->n_jobs,
        "Files or parts to scan at once (default: to suit the machine)", "N" },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->videos,
        NULL, NULL },
    { NULL },
  };

  if (!cuv_parse_arguments (argc, argv, "VIDEO...",
          "Lists the times at which something moves in recordings of a fixed "
          "camera.\nCoordinates go from 0,0 at the top left to 1,1 at the "
          "bottom right.",
          entries))
    return FALSE;
  if (!arguments->videos)
    cuv_say ("Name a video to scan. Try \"cudavision scan --help\".");
  else if (arguments->n_jobs < 0 || arguments->n_jobs > MAX_JOBS)
    cuv_say ("--jobs must be from 1 to %d", MAX_JOBS);
  else
    return TRUE;
  return FALSE;
}

/* An option that is given again adds its shapes. */
static gboolean
set_shapes (
    CuvSettings *settings, const gchar *name, GStrv texts, GError **error)
{
  g_autofree gchar *text = texts ? g_strjoinv (";", texts) : NULL;

  return !text || cuv_settings_set (settings, name, text, error);
}

static gboolean
fill_settings (
    CuvSettings *settings, const Arguments *arguments, GError **error)
{
  for (GStrv text = arguments->assignments; text && *text; text++) {
    g_auto (GStrv) pair = cuv_split_assignment (*text, error);

    if (!pair || !cuv_settings_set (settings, pair[0], pair[1], error))
      return FALSE;
  }
  return set_shapes (settings, "zones", arguments->zones, error) &&
      set_shapes (settings, "ignore-zones", arguments->ignore_zones, error) &&
      set_shapes (settings, "lines", arguments->lines, error) &&
      cuv_settings_check (settings, error);
}

/* The folder comes first, as the other files may be meant to lie in it. */
static gboolean
prepare_outputs (const Arguments *arguments, GError **error)
{
  const gchar *const *videos = (const gchar *const *) arguments->videos;

  if (arguments->clips &&
      (g_mkdir_with_parents (arguments->clips, 0777) != 0 ||
          g_access (arguments->clips, W_OK) != 0))
    return CUV_REFUSE (error, "Cannot save clips in \"%s\": %s",
        arguments->clips, g_strerror (errno));
  if (arguments->csv && arguments->report &&
      cuv_is_same_file (arguments->csv, arguments->report))
    return CUV_REFUSE (error, "--csv and --report name the same file");
  if (arguments->csv && !cuv_check_text_output (arguments->csv, videos, error))
    return FALSE;
  return !arguments->report ||
      (cuv_check_text_output (arguments->report, videos, error) &&
          cuv_thumbnail_check (error));
}

static gboolean
write_files (const Arguments *arguments, const GString *csv, CuvReport *report)
{
  g_autoptr (GError) csv_error = NULL, report_error = NULL;

  if (arguments->csv && !cuv_write_text (arguments->csv, csv, &csv_error))
    cuv_say ("%s", csv_error->message);
  if (report && !cuv_report_write (report, &report_error))
    cuv_say ("%s", report_error->message);
  return !csv_error && !report_error;
}

static gboolean
scan (const Arguments *arguments, const CuvSettings *settings)
{
  CuvScanOptions options = { settings, arguments->n_jobs,
    arguments->report != NULL, arguments->clips };
  g_autoptr (CuvScanner) scanner =
      cuv_scanner_new ((const gchar *const *) arguments->videos, &options);
  g_autoptr (GString) csv = cuv_csv_new ();
  g_autoptr (CuvReport) report =
      arguments->report ? cuv_report_new (arguments->report, "Events") : NULL;
  gboolean ok = TRUE, has_printed = TRUE;

  for (guint i = 0; arguments->videos[i]; i++) {
    const CuvRecording *recording = cuv_scanner_wait (scanner, i);

    (arguments->json ? cuv_print_json : cuv_print_table) (recording);
    if (fflush (stdout) != 0 && has_printed) {
      cuv_say ("Cannot print the events: %s", g_strerror (errno));
      has_printed = FALSE;
    }
    if (recording->problem &&
        (recording->duration || !cuv_readers_get_signal ()))
      cuv_say ("%s: %s", recording->path, recording->problem);
    ok &= !recording->has_failed;
    cuv_csv_add (csv, recording);
    if (report)
      cuv_report_add_recording (report, recording);
  }
  return write_files (arguments, csv, report) && ok && has_printed;
}

int
cuv_scan_main (int argc, char **argv)
{
  g_auto (Arguments) arguments = { 0 };
  g_autoptr (CuvSettings) settings = cuv_settings_new ();
  g_autoptr (GError) error = NULL;

  if (!parse_arguments (&arguments, argc, argv))
    return CUV_EXIT_USAGE;
  if (!cuv_runtime_start (&error))
    return cuv_fail (error, EXIT_FAILURE);
  if (!fill_settings (settings, &arguments, &error))
    return cuv_fail (error, CUV_EXIT_USAGE);
  if (!prepare_outputs (&arguments, &error))
    return cuv_fail (error, EXIT_FAILURE);
  cuv_readers_stop_on_signals ();
  return cuv_readers_finish (
      scan (&arguments, settings) ? EXIT_SUCCESS : EXIT_FAILURE);
}
