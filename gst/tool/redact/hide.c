/* decoder ! cudavisionoverlay ! encoding, with the plan's boxes attached on the
 * way into the overlay. */
#include "redact/hide.h"

#include <gst/video/video.h>
#include <math.h>

#include "common/runtime.h"
#include "common/thumbnail.h"
#include "cudavision.h"
#include "file/refuse.h"

#define HIDDEN_LABEL "face"
#define DOUBT_LABEL "doubt"
#define OTHER_FRAMES "The second reading gave other frames than the first"
/* Keeps the report small enough for a browser. */
#define MOST_THUMBNAILS 1000

typedef struct
{
  const CuvHiding *hiding;
  guint n_frames, n_encoded, next_cover, next_doubt;
} Progress;

static void
append_box (
    GValue *objects, const GstVideoInfo *info, const gchar *label, CuvArea area)
{
  guint left = (guint) floor (CLAMP (area.left, 0, 1) * info->width);
  guint top = (guint) floor (CLAMP (area.top, 0, 1) * info->height);
  guint right = (guint) ceil (CLAMP (area.right, 0, 1) * info->width);
  guint bottom = (guint) ceil (CLAMP (area.bottom, 0, 1) * info->height);
  GValue object = G_VALUE_INIT;

  g_value_init (&object, GST_TYPE_STRUCTURE);
  g_value_take_boxed (&object,
      gst_structure_new ("object", "label", G_TYPE_STRING, label, "x",
          G_TYPE_UINT, left, "y", G_TYPE_UINT, top, "width", G_TYPE_UINT,
          right - left, "height", G_TYPE_UINT, bottom - top, NULL));
  gst_value_array_append_and_take_value (objects, &object);
}

static void
attach_boxes (Progress *progress, GstBuffer *buffer, const GstVideoInfo *info)
{
  const CuvPlan *plan = progress->hiding->plan;
  const CuvCover *covers = (const CuvCover *) plan->covers->data;
  const CuvDoubt *doubts = (const CuvDoubt *) plan->doubts->data;
  GstStructure *fields = gst_custom_meta_get_structure (
      gst_buffer_add_custom_meta (buffer, GST_CUDA_VISION_OBJECTS_META_NAME));
  GValue objects = G_VALUE_INIT;

  gst_value_array_init (&objects, 0);
  while (progress->next_cover < plan->covers->len &&
      covers[progress->next_cover].frame == progress->n_frames)
    append_box (
        &objects, info, HIDDEN_LABEL, covers[progress->next_cover++].area);
  for (guint i = progress->next_doubt;
       i < plan->doubts->len && doubts[i].frame == progress->n_frames; i++)
    append_box (&objects, info, DOUBT_LABEL, doubts[i].area);
  gst_structure_set (fields, "width", G_TYPE_UINT, info->width, "height",
      G_TYPE_UINT, info->height, NULL);
  gst_structure_take_value (fields, "objects", &objects);
}

/* A frame without a usable timestamp gets the time that the footage gave it. */
static void
restamp (GstPad *pad, GstBuffer *buffer, GstClockTime time)
{
  g_autoptr (GstEvent) event =
      gst_pad_get_sticky_event (pad, GST_EVENT_SEGMENT, 0);
  const GstSegment *segment;

  GST_BUFFER_DURATION (buffer) = cuv_get_frame_duration (buffer);
  if (!event || cuv_get_stream_time (pad, buffer) == time)
    return;
  gst_event_parse_segment (event, &segment);
  GST_BUFFER_PTS (buffer) =
      gst_segment_position_from_stream_time (segment, GST_FORMAT_TIME, time);
}

static GstPadProbeReturn
on_clear_frame (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Progress *progress = data;
  const GArray *frames = progress->hiding->footage->frames;
  const CuvFootageFrame *expected = progress->n_frames < frames->len
      ? &g_array_index (frames, CuvFootageFrame, progress->n_frames)
      : NULL;
  GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER (probe);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  GstVideoInfo info;

  if (!expected || expected->stamp != GST_BUFFER_PTS (buffer) || !caps ||
      !gst_video_info_from_caps (&info, caps)) {
    GST_ELEMENT_ERROR (
        GST_PAD_PARENT (pad), STREAM, FAILED, (OTHER_FRAMES), (NULL));
    return GST_PAD_PROBE_DROP;
  }
  GST_PAD_PROBE_INFO_DATA (probe) = buffer = gst_buffer_make_writable (buffer);
  restamp (pad, buffer, expected->time);
  attach_boxes (progress, buffer, &info);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
on_redacted_frame (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Progress *progress = data;
  GArray *doubts = progress->hiding->plan->doubts;

  for (; progress->next_doubt < doubts->len; progress->next_doubt++) {
    CuvDoubt *doubt = &g_array_index (doubts, CuvDoubt, progress->next_doubt);

    if (doubt->frame != progress->n_frames)
      break;
    if (progress->hiding->takes_thumbnails &&
        progress->next_doubt < MOST_THUMBNAILS)
      doubt->thumbnail =
          cuv_thumbnail_take (pad, GST_PAD_PROBE_INFO_BUFFER (probe));
  }
  progress->n_frames++;
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
on_encoded_frame (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  ((Progress *) data)->n_encoded++;
  return GST_PAD_PROBE_OK;
}

static gboolean
check_count (const Progress *progress, GError **error)
{
  guint n_frames = progress->hiding->footage->frames->len;

  if (progress->n_frames != n_frames)
    return CUV_REFUSE (error, OTHER_FRAMES);
  return progress->n_encoded >= n_frames ||
      CUV_REFUSE (error, "The encoder gave only %u of %u frames",
          progress->n_encoded, n_frames);
}

gboolean
cuv_hide_run (CuvReader *reader, const CuvHiding *hiding, GError **error)
{
  GstElement *pipeline = cuv_reader_get_pipeline (reader);
  GstElement *decoder =
      cuv_reader_add_decoder (reader, hiding->decoding, error);
  GstElement *overlay =
      decoder ? cuv_bin_make (pipeline, "cudavisionoverlay", error) : NULL;
  GstElement *encoder = overlay ? cuv_encoding_add (&hiding->encoding, reader,
                                      hiding->footage, hiding->path, error)
                                : NULL;
  g_autoptr (GstPad) in = NULL, out = NULL, encoded = NULL;
  Progress *progress;

  if (!encoder)
    return FALSE;
  g_object_set (overlay, "labels", HIDDEN_LABEL, "redact-margin",
      hiding->margin, "show-boxes", FALSE, NULL);
  gst_util_set_object_arg (G_OBJECT (overlay), "redact", hiding->mode);
  gst_element_link_many (decoder, overlay, encoder, NULL);

  progress = g_new0 (Progress, 1);
  progress->hiding = hiding;
  in = gst_element_get_static_pad (overlay, "sink");
  out = gst_element_get_static_pad (overlay, "src");
  gst_pad_add_probe (
      in, GST_PAD_PROBE_TYPE_BUFFER, on_clear_frame, progress, g_free);
  gst_pad_add_probe (
      out, GST_PAD_PROBE_TYPE_BUFFER, on_redacted_frame, progress, NULL);
  encoded = gst_element_get_static_pad (encoder, "src");
  gst_pad_add_probe (
      encoded, GST_PAD_PROBE_TYPE_BUFFER, on_encoded_frame, progress, NULL);
  return cuv_reader_run (reader, error) && check_count (progress, error);
}
