/* Opens a file, notes its streams, and closes it. */
#include "common/survey.h"

#include "common/reader.h"
#include "common/runtime.h"
#include "file/refuse.h"
#include "frame/frame.h"

/* In other files, durations and places are estimated from the bit rate or from
 * clocks that may jump. */
static gboolean
has_index (const GstCaps *container)
{
  static const gchar *const types[] = { "video/quicktime", "video/x-matroska",
    "video/webm", "video/x-msvideo", "application/x-3gp", NULL };

  return container &&
      g_strv_contains (types,
          gst_structure_get_name (gst_caps_get_structure (container, 0)));
}

static gboolean
is_turned (GstPad *pad)
{
  for (guint i = 0;; i++) {
    g_autoptr (GstEvent) event =
        gst_pad_get_sticky_event (pad, GST_EVENT_TAG, i);
    const gchar *orientation;
    GstTagList *tags;

    if (!event)
      return FALSE;
    gst_event_parse_tag (event, &tags);
    if (gst_tag_list_peek_string_index (
            tags, GST_TAG_IMAGE_ORIENTATION, 0, &orientation) &&
        !g_str_equal (orientation, "rotate-0"))
      return TRUE;
  }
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
cuv_survey_take (CuvSurvey *survey, const gchar *path, GError **error)
{
  g_autoptr (CuvReader) reader = cuv_reader_new (path, error);
  GstElement *pipeline = reader ? cuv_reader_get_pipeline (reader) : NULL;
  GstElement *sink = reader ? cuv_bin_make (pipeline, "fakesink", error) : NULL;
  g_autoptr (GstPad) pad = NULL;
  gint64 duration;

  *survey = (CuvSurvey){ .duration = GST_CLOCK_TIME_NONE };
  if (!sink)
    return FALSE;
  pad = gst_element_get_static_pad (sink, "sink");
  cuv_reader_send_video (reader, pad);
  if (!cuv_reader_open (reader, error))
    return FALSE;

  survey->video = gst_caps_ref (cuv_reader_get_video_caps (reader));
  survey->sounds = g_ptr_array_ref (cuv_reader_get_sound_caps (reader));
  survey->is_turned = is_turned (pad);
  if (has_index (cuv_reader_get_container_caps (reader)) &&
      gst_element_query_duration (pipeline, GST_FORMAT_TIME, &duration) &&
      duration > 0) {
    survey->duration = duration;
    survey->seeks_exactly = can_seek (pipeline);
  }
  return check_size (survey->video, error);
}

void
cuv_survey_clear (CuvSurvey *survey)
{
  gst_clear_caps (&survey->video);
  g_clear_pointer (&survey->sounds, g_ptr_array_unref);
}
