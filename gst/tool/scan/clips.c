/* Reads a recording again without decoding it, and tells a cudavisionrecord of
 * the events that the scan has found, as cudabgfg would. */
#include "scan/clips.h"

#include "common/reader.h"
#include "common/runtime.h"
#include "file/refuse.h"
#include "scan/event.h"

/* Leaves room in a file's name for the time, a number and the ending. */
#define LONGEST_STEM 225
/* By which decoded frames may end later than those that were counted here. */
#define LAST_FRAMES_TIME GST_SECOND

typedef struct
{
  GstClockTime time; /* stream time */
  gboolean begins;
} Edge;

typedef struct
{
  const CuvFileInfo *file;
  GPtrArray *events;
  gchar *prefix;
  const gchar *ending;
  GstPad *trigger; /* linked to the element's pad of that name */

  GArray *edges;
  guint next_edge;
  GstClockTime next_frame_time;
  GstClockTime lead_in; /* by which a trimmed file's frames precede its start */

  guint n_saved; /* events that have their clip */
  GstClockTime saved_until, needed_until;
} Cutter;

static void
clear_cutter (Cutter *cutter)
{
  g_free (cutter->prefix);
  gst_clear_object (&cutter->trigger);
  g_array_unref (cutter->edges);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Cutter, clear_cutter)

static gint
compare_edges (gconstpointer first, gconstpointer second)
{
  const Edge *a = first, *b = second;

  if (a->time != b->time)
    return a->time < b->time ? -1 : 1;
  return b->begins - a->begins;
}

static GArray *
list_edges (const GPtrArray *events, GstClockTime origin)
{
  GArray *edges = g_array_new (FALSE, FALSE, sizeof (Edge));

  for (guint i = 0; i < events->len; i++) {
    const CuvEvent *event = events->pdata[i];
    Edge pair[] = { { origin + event->begin, TRUE },
      { origin + event->end, FALSE } };

    g_array_append_vals (edges, pair, G_N_ELEMENTS (pair));
  }
  g_array_sort (edges, compare_edges);
  return edges;
}

static GstClockTime
to_running_time (GstPad *video, GstClockTime stream_time)
{
  g_autoptr (GstEvent) event =
      gst_pad_get_sticky_event (video, GST_EVENT_SEGMENT, 0);
  const GstSegment *segment;

  if (!event)
    return stream_time;
  gst_event_parse_segment (event, &segment);
  return MAX (stream_time, segment->time) - segment->time + segment->base;
}

static void
send_edges (Cutter *cutter, GstPad *video, GstClockTime until)
{
  for (; cutter->next_edge < cutter->edges->len; cutter->next_edge++) {
    const Edge *edge = &g_array_index (cutter->edges, Edge, cutter->next_edge);

    if (edge->time > until)
      break;
    gst_pad_push_event (cutter->trigger,
        gst_event_new_custom (GST_EVENT_CUSTOM_DOWNSTREAM,
            gst_structure_new ("motion",
                edge->begins ? "motion_begin" : "motion_finished",
                G_TYPE_UINT64, edge->time, "running-time", G_TYPE_UINT64,
                to_running_time (video, edge->time), NULL)));
  }
}

static GstClockTime
find_lead_in (GstPad *video, GstBuffer *frame)
{
  g_autoptr (GstEvent) event =
      gst_pad_get_sticky_event (video, GST_EVENT_SEGMENT, 0);
  const GstSegment *segment;

  if (!event || !GST_BUFFER_PTS_IS_VALID (frame))
    return 0;
  gst_event_parse_segment (event, &segment);
  return segment->start - MIN (segment->start, GST_BUFFER_PTS (frame));
}

/* Some formats stamp only a few frames, or none. */
static GstPadProbeReturn
on_frame (GstPad *video, GstPadProbeInfo *probe, gpointer data)
{
  Cutter *cutter = data;
  GstBuffer *frame = GST_PAD_PROBE_INFO_BUFFER (probe);
  GstClockTime time = cuv_get_stream_time (video, frame);

  if (!GST_CLOCK_TIME_IS_VALID (time))
    time = cutter->next_frame_time;
  if (cutter->next_frame_time == 0)
    cutter->lead_in = find_lead_in (video, frame);
  cutter->next_frame_time = time + cuv_get_frame_duration (frame);
  send_edges (cutter, video, time);
  gst_pad_push_event (cutter->trigger,
      gst_event_new_gap (to_running_time (video, time), GST_CLOCK_TIME_NONE));
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
on_event (GstPad *video, GstPadProbeInfo *probe, gpointer data)
{
  Cutter *cutter = data;
  GstEvent *event = GST_PAD_PROBE_INFO_EVENT (probe);
  GstSegment running_time;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_SEGMENT:
      gst_segment_init (&running_time, GST_FORMAT_TIME);
      gst_pad_push_event (
          cutter->trigger, gst_event_new_segment (&running_time));
      break;
    case GST_EVENT_EOS:
      send_edges (cutter, video, cutter->next_frame_time + LAST_FRAMES_TIME);
      G_GNUC_FALLTHROUGH;
    case GST_EVENT_STREAM_START:
    case GST_EVENT_FLUSH_START:
    case GST_EVENT_FLUSH_STOP:
      gst_pad_push_event (cutter->trigger, gst_event_ref (event));
      break;
    default:
      break;
  }
  return GST_PAD_PROBE_OK;
}

/* By the time of its first event, or of its start if it only goes on with one.
 * The element adds a number to a name that is taken. */
static gchar *
name_clip (GstElement *recorder, guint index, Cutter *cutter)
{
  GstClockTime time = cutter->saved_until;
  guint seconds;

  if (cutter->n_saved < cutter->events->len && time >= cutter->needed_until)
    time = ((const CuvEvent *) cutter->events->pdata[cutter->n_saved])->begin;
  seconds = time / GST_SECOND;
  return g_strdup_printf ("%s-%02uh%02um%02us%s", cutter->prefix,
      seconds / 3600, seconds / 60 % 60, seconds % 60, cutter->ending);
}

static void
on_message (const GstStructure *fields, gpointer data)
{
  Cutter *cutter = data;
  GstClockTime start, duration;

  if (!fields || !gst_structure_has_name (fields, "clip") ||
      !gst_structure_get (fields, "stream-time", G_TYPE_UINT64, &start,
          "duration", G_TYPE_UINT64, &duration, NULL))
    return;
  /* Stream time cannot be negative. */
  if (start == 0)
    duration -= MIN (duration, cutter->lead_in);
  cutter->saved_until = start + duration - MIN (start, cutter->file->origin);
  for (; cutter->n_saved < cutter->events->len; cutter->n_saved++) {
    CuvEvent *event = cutter->events->pdata[cutter->n_saved];

    if (event->begin >= cutter->saved_until)
      break;
    event->clip = g_strdup (gst_structure_get_string (fields, "location"));
    cutter->needed_until = MAX (cutter->needed_until, event->end);
  }
}

static gchar *
make_prefix (const gchar *folder, const gchar *path)
{
  g_autofree gchar *stem = g_path_get_basename (path);
  gchar *dot = strrchr (stem, '.');

  if (dot && dot > stem)
    *dot = '\0';
  if (strlen (stem) > LONGEST_STEM)
    *g_utf8_prev_char (stem + LONGEST_STEM) = '\0';
  return g_build_filename (folder, stem, NULL);
}

static gboolean
cut (Cutter *cutter, const gchar *path, GError **error)
{
  g_autoptr (CuvReader) reader = cuv_reader_new (path, error);
  GstElement *recorder = reader
      ? cuv_bin_make (
            cuv_reader_get_pipeline (reader), "cudavisionrecord", error)
      : NULL;
  g_autoptr (GstPad) video = NULL, sound = NULL, trigger = NULL;

  if (!recorder)
    return FALSE;
  g_object_set (recorder, "async", FALSE, "max-duration", 0.0, NULL);
  g_signal_connect (
      recorder, "format-location", G_CALLBACK (name_clip), cutter);
  trigger = gst_element_get_static_pad (recorder, "trigger");
  cutter->trigger = gst_object_ref_sink (gst_pad_new ("events", GST_PAD_SRC));
  gst_pad_set_active (cutter->trigger, TRUE);
  gst_pad_link_full (cutter->trigger, trigger, GST_PAD_LINK_CHECK_NOTHING);
  video = gst_element_get_static_pad (recorder, "video");
  sound = gst_element_request_pad_simple (recorder, "audio");
  gst_pad_add_probe (video, GST_PAD_PROBE_TYPE_BUFFER, on_frame, cutter, NULL);
  gst_pad_add_probe (video,
      GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM | GST_PAD_PROBE_TYPE_EVENT_FLUSH,
      on_event, cutter, NULL);
  cuv_reader_send_video (reader, video);
  cuv_reader_send_sound (reader, sound);
  cuv_reader_listen (reader, on_message, cutter);
  return cuv_reader_run_past_damage (reader, cutter->file->duration, error);
}

gboolean
cuv_save_clips (const gchar *path, const CuvFileInfo *file, GPtrArray *events,
    const gchar *folder, GError **error)
{
  const gchar *codec =
      gst_structure_get_name (gst_caps_get_structure (file->video, 0));
  g_auto (Cutter) cutter = {
    .file = file,
    .events = events,
    .prefix = make_prefix (folder, path),
    .ending = g_str_equal (codec, "video/x-h264") ||
            g_str_equal (codec, "video/x-h265")
        ? ".mp4"
        : ".mkv",
    .edges = list_edges (events, file->origin),
  };
  GError *problem = NULL;

  if (events->len == 0)
    return TRUE;
  if (g_str_equal (codec, "video/x-raw"))
    return CUV_REFUSE (error, "Uncompressed video cannot be cut");
  /* The scan has met any damage too, and found no event behind it. */
  if (!cut (&cutter, path, &problem) &&
      (problem->code != CUV_ERROR_BAD_INPUT || cutter.n_saved < events->len)) {
    g_propagate_error (error, problem);
    return FALSE;
  }
  g_clear_error (&problem);
  return cutter.n_saved == events->len ||
      CUV_REFUSE (error, "The last events have no key frame before them");
}
