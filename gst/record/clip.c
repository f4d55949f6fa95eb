/* Feeds packets to a muxer, with times that start at 0. */
#include "record/clip.h"

#include <glib/gstdio.h>

#include "meta/events.h"
#include "record/container.h"
#include "record/log.h"

/* In fragments, a file plays up to the last whole one if the process is killed.
 * qtmux's other ways leave an unreadable file, or reserve a megabyte in each.
 */
#define MP4_OPTIONS "fragment-duration=1000"
#define SOURCE "appsrc format=time max-bytes=0"

#define LEAST_STEP ((GstClockTimeDiff) GST_MSECOND)
#define MOST_UNWRITTEN_BYTES (32 << 20)

struct GstCudaVisionClip
{
  gchar *location;
  GstElement *pipeline;
  GstElement *video, *audio; /* the sources; `audio` while it has a track */
  GstCaps *video_caps, *audio_caps;
  gboolean is_sound_useless; /* nothing can be done with `audio_caps` */

  CuvMoment moment; /* of the first frame */
  GstClockTimeDiff start, video_end, audio_end;

  gboolean has_sound_begun;

  /* Fragments have no edit list: each track starts at 0, and with B-frames the
   * first picture is shown `delay` later. */
  gboolean is_fragmented;
  GstClockTimeDiff delay;
  guint depth;
  GstClockTimeDiff unused_times[GST_CUDA_VISION_MAX_REORDER_DEPTH];
  GstClockTimeDiff last_decoding_time;
};

static gboolean
take_failure (GstCudaVisionClip *self, GstMessage *message, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autofree gchar *details = NULL;
  g_autofree gchar *shown = NULL;

  if (!message || GST_MESSAGE_TYPE (message) != GST_MESSAGE_ERROR)
    return FALSE;
  gst_message_parse_error (message, &cause, &details);
  GST_WARNING ("%s: %s", cause->message, GST_STR_NULL (details));
  shown = g_filename_display_name (self->location);
  g_set_error (error, cause->domain, cause->code,
      "Cannot write the clip \"%s\": %s", shown, cause->message);
  return TRUE;
}

static gboolean
has_failed (GstCudaVisionClip *self, GstClockTime wait, GError **error)
{
  g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (self->pipeline), wait, GST_MESSAGE_ERROR);

  return take_failure (self, message, error);
}

static GstElement *
find (GstCudaVisionClip *self, const gchar *name)
{
  GstElement *element = gst_bin_get_by_name (GST_BIN (self->pipeline), name);

  if (element)
    gst_object_unref (element);
  return element;
}

static gboolean
build (GstCudaVisionClip *self, const gchar *muxer, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree gchar *conversion = self->audio_caps
      ? gst_cuda_vision_container_describe_sound (muxer, self->audio_caps)
      : NULL;

  g_string_printf (text,
      "%s name=mux %s ! filesink name=file buffer-mode=unbuffered async=false "
      "enable-last-sample=false " SOURCE " name=video ! mux.video_0",
      muxer, self->is_fragmented ? MP4_OPTIONS : "");
  if (conversion)
    g_string_append_printf (
        text, " " SOURCE " name=audio ! %s ! mux.audio_0", conversion);
  self->is_sound_useless = !conversion;
  GST_INFO ("writing %s by %s", self->location, text->str);
  self->pipeline = gst_parse_launch_full (
      text->str, NULL, GST_PARSE_FLAG_FATAL_ERRORS, error);
  if (!self->pipeline)
    return FALSE;
  gst_object_ref_sink (self->pipeline);
  gst_cuda_vision_container_mend (find (self, "mux"));
  self->video = find (self, "video");
  self->audio = find (self, "audio");
  g_object_set (self->video, "caps", self->video_caps, NULL);
  if (self->audio)
    g_object_set (self->audio, "caps", self->audio_caps, NULL);
  g_object_set (find (self, "file"), "location", self->location, NULL);
  gst_element_set_state (self->pipeline, GST_STATE_PLAYING);
  return !has_failed (self, 0, error);
}

GstClockTimeDiff
gst_cuda_vision_clip_find_delay (
    const gchar *muxer, const GstCudaVisionPacket *frame)
{
  return gst_cuda_vision_container_is_matroska (muxer)
      ? 0
      : frame->reorder_depth * frame->duration;
}

GstCudaVisionClip *
gst_cuda_vision_clip_new (const gchar *location, const gchar *muxer,
    const GstCudaVisionPacket *frame, const GstCudaVisionPacket *sound,
    GError **error)
{
  GstCudaVisionClip *self = g_new (GstCudaVisionClip, 1);

  *self = (GstCudaVisionClip){ .location = g_strdup (location),
    .video_caps = gst_caps_ref (frame->caps),
    .audio_caps = sound ? gst_caps_ref (sound->caps) : NULL,
    .moment = frame->moment,
    .start = frame->time,
    .video_end = frame->time,
    .audio_end = frame->time,
    .is_fragmented = !gst_cuda_vision_container_is_matroska (muxer),
    .delay = gst_cuda_vision_clip_find_delay (muxer, frame),
    .depth = frame->reorder_depth,
    .last_decoding_time = G_MININT64 };
  for (guint i = 0; i < self->depth; i++)
    self->unused_times[i] = frame->time - (self->depth - i) * frame->duration;

  if (!build (self, muxer, error)) {
    gst_cuda_vision_clip_free (self);
    return NULL;
  }
  if (frame->orientation)
    gst_element_send_event (self->video,
        gst_event_new_tag (gst_tag_list_new (
            GST_TAG_IMAGE_ORIENTATION, frame->orientation, NULL)));
  return self;
}

void
gst_cuda_vision_clip_free (GstCudaVisionClip *self)
{
  GStatBuf file;

  if (self->pipeline) {
    gst_element_set_state (self->pipeline, GST_STATE_NULL);
    gst_object_unref (self->pipeline);
  }
  if (g_stat (self->location, &file) == 0 && file.st_size == 0)
    g_unlink (self->location);
  gst_caps_unref (self->video_caps);
  gst_clear_caps (&self->audio_caps);
  g_free (self->location);
  g_free (self);
}

/* Other fields, such as the frame rate, come and go without harm. */
static gboolean
is_same_format (const GstCaps *one, const GstCaps *other)
{
  static const gchar *const fields[] = { "codec_data", "width", "height",
    "rate", "channels", "format", "mpegversion" };
  const GstStructure *a = gst_caps_get_structure (one, 0);
  const GstStructure *b = gst_caps_get_structure (other, 0);

  for (gsize i = 0; one != other && i < G_N_ELEMENTS (fields); i++) {
    const GValue *x = gst_structure_get_value (a, fields[i]);
    const GValue *y = gst_structure_get_value (b, fields[i]);

    if (x && y ? gst_value_compare (x, y) != GST_VALUE_EQUAL : x != y)
      return FALSE;
  }
  return gst_structure_has_name (a, gst_structure_get_name (b));
}

gboolean
gst_cuda_vision_clip_fits (
    const GstCudaVisionClip *self, const GstCudaVisionPacket *frame)
{
  return is_same_format (self->video_caps, frame->caps);
}

static GstBuffer *
stamp (const GstCudaVisionPacket *packet, GstClockTimeDiff time)
{
  GstBuffer *buffer = gst_buffer_copy (packet->buffer);

  GST_BUFFER_PTS (buffer) = time;
  GST_BUFFER_DURATION (buffer) = packet->duration;
  if (!packet->is_key)
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_DELTA_UNIT);
  return buffer;
}

static void
push (GstElement *source, GstBuffer *buffer)
{
  GstFlowReturn flow;

  g_signal_emit_by_name (source, "push-buffer", buffer, &flow);
}

static void
end_track (GstElement **source)
{
  GstFlowReturn flow;

  if (*source)
    g_signal_emit_by_name (g_steal_pointer (source), "end-of-stream", &flow);
}

/* MP4 needs them, but Matroska and RTP have none. They are the times of
 * showing, sorted, and `depth` frames late. */
static GstClockTimeDiff
find_decoding_time (GstCudaVisionClip *self, GstClockTimeDiff time)
{
  for (guint i = 0; i < self->depth; i++) {
    GstClockTimeDiff unused = self->unused_times[i];

    self->unused_times[i] = MAX (unused, time);
    time = MIN (unused, time);
  }
  self->last_decoding_time = MAX (time, self->last_decoding_time + LEAST_STEP);
  return self->last_decoding_time;
}

static guint64
count_unwritten (GstElement *source)
{
  guint64 bytes;

  g_object_get (source, "current-level-bytes", &bytes, NULL);
  return bytes;
}

/* A muxer that has run out of sound is waiting for us, not for the disk. */
static gboolean
is_disk_behind (GstCudaVisionClip *self)
{
  return count_unwritten (self->video) > MOST_UNWRITTEN_BYTES &&
      (!self->audio || count_unwritten (self->audio) > 0);
}

gboolean
gst_cuda_vision_clip_write_frame (
    GstCudaVisionClip *self, const GstCudaVisionPacket *frame, GError **error)
{
  g_autoptr (GstBuffer) buffer = NULL;

  /* In an open GOP, these need frames from before the key frame. */
  if (frame->time < self->start)
    return TRUE;
  buffer = stamp (frame, frame->time - self->start + self->delay);
  if (self->is_fragmented) {
    GST_BUFFER_DTS (buffer) =
        find_decoding_time (self, frame->time) - self->start + self->delay;
    GST_BUFFER_PTS (buffer) =
        MAX (GST_BUFFER_PTS (buffer), GST_BUFFER_DTS (buffer));
  }
  push (self->video, buffer);
  self->video_end = MAX (self->video_end, frame->time + frame->duration);
  if (frame->time - self->audio_end > GST_CUDA_VISION_LONGEST_SILENCE)
    end_track (&self->audio);

  while (is_disk_behind (self)) {
    if (has_failed (self, 10 * GST_MSECOND, error))
      return FALSE;
  }
  return !has_failed (self, 0, error);
}

gboolean
gst_cuda_vision_clip_write_sound (
    GstCudaVisionClip *self, const GstCudaVisionPacket *sound)
{
  GstClockTimeDiff time = sound->time - self->start + self->delay;
  g_autoptr (GstBuffer) buffer = NULL;

  if (!self->audio_caps || !is_same_format (self->audio_caps, sound->caps))
    return FALSE;
  if (!self->audio || time < 0)
    return self->audio || self->is_sound_useless;
  /* Or the muxer would move all of the sound there. */
  if (self->is_fragmented && !self->has_sound_begun)
    time = 0;
  self->has_sound_begun = TRUE;
  buffer = stamp (sound, time);
  push (self->audio, buffer);
  self->audio_end = sound->time + sound->duration;
  return TRUE;
}

GstStructure *
gst_cuda_vision_clip_finish (GstCudaVisionClip *self, GError **error)
{
  g_autoptr (GstMessage) message = NULL;
  g_autofree gchar *name = NULL;
  GstStructure *fields;

  end_track (&self->video);
  end_track (&self->audio);
  message = gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (self->pipeline),
      GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  if (take_failure (self, message, error))
    return NULL;
  /* A structure holds only UTF-8. */
  name = g_utf8_make_valid (self->location, -1);
  fields =
      gst_structure_new ("clip", "location", G_TYPE_STRING, name, "duration",
          G_TYPE_UINT64, (guint64) (self->video_end - self->start), NULL);
  gst_cuda_vision_event_set_times (fields, self->moment);
  return fields;
}
