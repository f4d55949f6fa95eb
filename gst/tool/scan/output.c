/* Events as a table, as JSON lines, as CSV and in the report. */
#include "scan/output.h"

#include <json-glib/json-glib.h>
#include <stdio.h>

#include "common/console.h"
#include "scan/event.h"

static gdouble
to_seconds (GstClockTime time)
{
  return (gdouble) time / GST_SECOND;
}

static const gchar *
get_name (const CuvEvent *event)
{
  return event->direction ? "line-crossed" : "motion";
}

static gchar *
describe_kind (const CuvEvent *event)
{
  if (event->direction)
    return g_strdup_printf ("Crossing of %s", event->place);
  return *event->place ? g_strdup_printf ("Motion in %s", event->place)
                       : g_strdup ("Motion");
}

static gchar *
summarise (const CuvRecording *recording)
{
  guint n_motions = 0, n_crossings = 0;
  GString *summary = g_string_new (NULL);

  for (guint i = 0; i < recording->events->len; i++) {
    const CuvEvent *event = recording->events->pdata[i];

    *(event->direction ? &n_crossings : &n_motions) += 1;
  }
  g_string_printf (
      summary, "%u motion event%s", n_motions, n_motions == 1 ? "" : "s");
  if (n_crossings > 0)
    g_string_append_printf (summary, " and %u crossing%s", n_crossings,
        n_crossings == 1 ? "" : "s");
  g_string_append_printf (
      summary, " in %s", cuv_format_time (recording->duration).text);
  return g_string_free (summary, FALSE);
}

static void
print_row (const CuvEvent *event)
{
  g_autofree gchar *kind = describe_kind (event);
  g_autofree gchar *text = g_strdup_printf ("%s%s%s%s%s", kind,
      event->direction ? ", " : "", event->direction ? event->direction : "",
      event->clip ? "  " : "", event->clip ? event->clip : "");
  g_autofree gchar *printable = cuv_make_printable (text);

  printf ("  %10s", cuv_format_time (event->begin).text);
  if (event->direction)
    printf ("  %10s  %8s", "", "");
  else
    printf ("  %10s  %8.1f", cuv_format_time (event->end).text,
        to_seconds (event->end - event->begin));
  printf ("  %s\n", printable);
}

void
cuv_print_table (const CuvRecording *recording)
{
  g_autofree gchar *name = cuv_make_printable (recording->path);
  g_autofree gchar *summary = summarise (recording);

  if (recording->duration == 0)
    return;
  printf ("%s: %s\n", name, summary);
  if (recording->events->len > 0)
    printf ("  %10s  %10s  %8s  %s\n", "Begin", "End", "Seconds", "Event");
  for (guint i = 0; i < recording->events->len; i++)
    print_row (recording->events->pdata[i]);
}

static void
print_member (const gchar *before, const gchar *name, const gchar *text)
{
  g_autofree gchar *valid = g_utf8_make_valid (text, -1);
  g_autoptr (JsonNode) node = json_node_init_string (json_node_alloc (), valid);
  g_autofree gchar *quoted = json_to_string (node, FALSE);

  printf ("%s\"%s\":%s", before, name, quoted);
}

/* The times are printed here, as JSON-GLib gives a double 17 digits. */
void
cuv_print_json (const CuvRecording *recording)
{
  for (guint i = 0; i < recording->events->len; i++) {
    const CuvEvent *event = recording->events->pdata[i];

    print_member ("{", "source", recording->path);
    print_member (",", "event", get_name (event));
    print_member (",", event->direction ? "line" : "zone", event->place);
    if (event->direction) {
      print_member (",", "direction", event->direction);
      printf (",\"track-id\":%u", event->track_id);
    }
    printf (",\"begin\":%.3f,\"end\":%.3f", to_seconds (event->begin),
        to_seconds (event->end));
    if (event->clip)
      print_member (",", "clip", event->clip);
    puts ("}");
  }
}

GString *
cuv_csv_new (void)
{
  return g_string_new ("source,event,zone,line,direction,begin,end,clip\r\n");
}

/* Spreadsheets run what begins like a formula, even in quotes. */
static void
add_cell (GString *csv, const gchar *text, const gchar *after)
{
  g_autofree gchar *valid = g_utf8_make_valid (text ? text : "", -1);
  g_autoptr (GString) cell = g_string_new (valid);
  gchar first = valid[strspn (valid, " \t\r\n")];

  if (first && strchr ("=+-@", first))
    g_string_prepend_c (cell, '\'');
  g_string_replace (cell, "\"", "\"\"", 0);
  g_string_append_printf (
      csv, cell->len ? "\"%s\"%s" : "%s%s", cell->str, after);
}

void
cuv_csv_add (GString *csv, const CuvRecording *recording)
{
  for (guint i = 0; i < recording->events->len; i++) {
    const CuvEvent *event = recording->events->pdata[i];

    add_cell (csv, recording->path, ",");
    add_cell (csv, get_name (event), ",");
    add_cell (csv, event->direction ? NULL : event->place, ",");
    add_cell (csv, event->direction ? event->place : NULL, ",");
    add_cell (csv, event->direction, ",");
    g_string_append_printf (
        csv, "%.3f,%.3f,", to_seconds (event->begin), to_seconds (event->end));
    add_cell (csv, event->clip, "\r\n");
  }
}

void
cuv_report_add_recording (CuvReport *report, const CuvRecording *recording)
{
  g_autoptr (GArray) moments =
      g_array_new (FALSE, FALSE, sizeof (CuvReportMoment));
  g_autoptr (GPtrArray) kinds = g_ptr_array_new_with_free_func (g_free);
  g_autofree gchar *summary = summarise (recording);

  for (guint i = 0; i < recording->events->len; i++) {
    const CuvEvent *event = recording->events->pdata[i];
    CuvReportMoment moment = { describe_kind (event), event->direction,
      event->begin, event->end, event->thumbnail, event->clip };

    g_ptr_array_add (kinds, (gpointer) moment.kind);
    g_array_append_val (moments, moment);
  }
  cuv_report_add_video (report, recording->path, recording->duration,
      recording->duration > 0 ? summary : "", recording->problem, moments);
}
