/* Opens a file, notes its streams, and closes it. */
#include "common/file-info.h"

#include "common/reader.h"
#include "common/report.h"
#include "common/runtime.h"
#include "file/refuse.h"
#include "frame/frame.h"

#define END_TOLERANCE (2 * GST_SECOND)

typedef struct
{
  const gchar *type;
  gboolean has_index, is_matroska;
} Container;

/* Those that state their duration. In other files it is estimated, from the bit
 * rate or from clocks that may jump. */
static const Container *
find_container (const GstCaps *caps)
{
  static const Container containers[] = {
    { "video/quicktime", .has_index = TRUE },
    { "application/x-3gp", .has_index = TRUE },
    { "video/x-msvideo", .has_index = TRUE },
    { "video/x-matroska", .has_index = TRUE, .is_matroska = TRUE },
    { "video/webm", .has_index = TRUE, .is_matroska = TRUE },
    { "video/x-flv", .has_index = FALSE },
    { "video/x-ms-asf", .has_index = FALSE },
  };

  for (guint i = 0; caps && i < G_N_ELEMENTS (containers); i++) {
    if (gst_structure_has_name (
            gst_caps_get_structure (caps, 0), containers[i].type))
      return &containers[i];
  }
  return NULL;
}

static GstVideoOrientationMethod
find_turn (GstPad *pad)
{
  for (guint i = 0;; i++) {
    g_autoptr (GstEvent) event =
        gst_pad_get_sticky_event (pad, GST_EVENT_TAG, i);
    GstVideoOrientationMethod turn;
    GstTagList *tags;

    if (!event)
      return GST_VIDEO_ORIENTATION_IDENTITY;
    gst_event_parse_tag (event, &tags);
    if (gst_video_orientation_from_tag (tags, &turn))
      return turn;
  }
}

/* Returns where the timestamps start. */
static GstClockTime
find_origin (GstPad *pad, GstClockTime *origin)
{
  g_autoptr (GstEvent) event =
      gst_pad_get_sticky_event (pad, GST_EVENT_SEGMENT, 0);
  const GstSegment *segment;

  if (!event)
    return 0;
  gst_event_parse_segment (event, &segment);
  if (segment->format != GST_FORMAT_TIME)
    return 0;
  *origin = segment->time - MIN (segment->base, segment->time);
  return segment->start;
}

static gboolean
can_seek (GstElement *pipeline)
{
  g_autoptr (GstQuery) query = gst_query_new_seeking (GST_FORMAT_TIME);
  gboolean is_seekable = FALSE;

  if (gst_element_query (pipeline, query))
    gst_query_parse_seeking (query, NULL, &is_seekable, NULL, NULL);
  return is_seekable;
}

static gboolean
check_size (const GstCaps *video, GError **error)
{
  const GstStructure *fields = gst_caps_get_structure (video, 0);
  gint width = 0, height = 0;

  gst_structure_get_int (fields, "width", &width);
  gst_structure_get_int (fields, "height", &height);
  return MAX (width, height) <= CUV_MAX_FRAME_SIDE ||
      CUV_REFUSE (error, "Its frames are %dx%d, and the limit is %d a side",
          width, height, CUV_MAX_FRAME_SIDE);
}

gboolean
cuv_file_info_read (CuvFileInfo *file, const gchar *path, GError **error)
{
  g_autoptr (CuvReader) reader = cuv_reader_new (path, error);
  GstElement *pipeline = reader ? cuv_reader_get_pipeline (reader) : NULL;
  GstElement *sink = reader ? cuv_bin_make (pipeline, "fakesink", error) : NULL;
  g_autoptr (GstPad) pad = NULL;
  const Container *container;
  GstClockTime start, duration;

  *file = (CuvFileInfo){ .duration = GST_CLOCK_TIME_NONE };
  if (!sink)
    return FALSE;
  pad = gst_element_get_static_pad (sink, "sink");
  cuv_reader_send_video (reader, pad);
  if (!cuv_reader_open (reader, error))
    return FALSE;

  file->video = gst_caps_ref (cuv_reader_get_video_caps (reader));
  file->decoding.turn = find_turn (pad);
  start = find_origin (pad, &file->origin);
  container = find_container (cuv_reader_get_container_caps (reader));
  if (container && container->is_matroska)
    file->start = start;
  duration = cuv_reader_get_duration (reader);
  if (container && GST_CLOCK_TIME_IS_VALID (duration)) {
    /* Some muxers count the duration from timestamp 0. */
    GstClockTime lead = MAX (file->start, file->origin);

    file->duration = duration - (lead < duration ? lead : 0);
    file->seeks_exactly =
        container->has_index && file->origin == 0 && can_seek (pipeline);
  }
  return check_size (file->video, error);
}

gchar *
cuv_file_info_describe_damage (
    const CuvFileInfo *file, GstClockTime end, gboolean has_skipped)
{
  if (GST_CLOCK_TIME_IS_VALID (file->duration) &&
      end + END_TOLERANCE < file->duration)
    return g_strdup_printf ("The video ends at %s of %s, so it may be cut off.",
        cuv_format_time (end).text, cuv_format_time (file->duration).text);
  return has_skipped
      ? g_strdup ("It is damaged, and some frames were left out.")
      : NULL;
}

void
cuv_file_info_clear (CuvFileInfo *file)
{
  gst_clear_caps (&file->video);
}
