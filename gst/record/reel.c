/* Writes held packets into clips, and starts a new file where one must end. */
#include "record/reel.h"

#include "record/container.h"
#include "record/log.h"

void
gst_cuda_vision_reel_init (GstCudaVisionReel *self, GstElement *element,
    GstCudaVisionCreateFunc create)
{
  *self = (GstCudaVisionReel){ .element = element, .create = create };
  gst_cuda_vision_history_init (&self->video);
  gst_cuda_vision_history_init (&self->audio);
}

void
gst_cuda_vision_reel_clear (GstCudaVisionReel *self)
{
  g_clear_pointer (&self->clip, gst_cuda_vision_clip_free);
  g_clear_pointer (&self->location, g_free);
  gst_cuda_vision_history_clear (&self->video);
  gst_cuda_vision_history_clear (&self->audio);
}

void
gst_cuda_vision_reel_cue (GstCudaVisionReel *self, guint64 number)
{
  GstClockTimeDiff time =
      gst_cuda_vision_history_get (&self->video, number)->time;

  if (self->is_cued && time >= self->start)
    return;
  g_clear_pointer (&self->clip, gst_cuda_vision_clip_free);
  self->is_cued = TRUE;
  self->next_frame = number;
  self->start = self->newest = self->end = time;
}

static void
write_sound_before (GstCudaVisionReel *self, GstClockTimeDiff time)
{
  const GstCudaVisionPacket *sound;

  self->next_sound = MAX (self->next_sound, self->audio.first);
  while (
      (sound = gst_cuda_vision_history_get (&self->audio, self->next_sound)) &&
      sound->time < time) {
    self->has_missed_sound |=
        !gst_cuda_vision_clip_write_sound (self->clip, sound);
    self->next_sound++;
  }
}

/* Writing to a file that was deleted, or whose folder was, goes on working. */
static gboolean
has_file_gone (const GstCudaVisionReel *self)
{
  return !g_file_test (self->location, G_FILE_TEST_EXISTS);
}

static void
announce_clip (GstCudaVisionReel *self, GstStructure *fields)
{
  const gchar *name = gst_structure_get_string (fields, "location");

  GST_INFO_OBJECT (self->element, "completed %" GST_PTR_FORMAT, fields);
  if (!has_file_gone (self)) {
    gst_element_post_message (self->element,
        gst_message_new_element (GST_OBJECT (self->element), fields));
    return;
  }
  GST_ELEMENT_WARNING_WITH_DETAILS (self->element, RESOURCE, NOT_FOUND,
      ("The clip \"%s\" was deleted or moved while it was being written.",
          name),
      (NULL), ("location", G_TYPE_STRING, name, NULL));
  gst_structure_free (fields);
}

static gboolean
close_clip (GstCudaVisionReel *self, GError **error)
{
  GstStructure *fields;

  if (!self->clip)
    return TRUE;
  write_sound_before (self, self->end);
  fields = gst_cuda_vision_clip_finish (self->clip, error);
  g_clear_pointer (&self->clip, gst_cuda_vision_clip_free);
  if (fields)
    announce_clip (self, fields);
  g_clear_pointer (&self->location, g_free);
  return fields != NULL;
}

/* Moves `next_sound` to @time, and returns it unless all is silent there. */
static const GstCudaVisionPacket *
cue_sound (GstCudaVisionReel *self, GstClockTimeDiff time)
{
  const GstCudaVisionPacket *sound;

  self->next_sound = gst_cuda_vision_history_find_key (&self->audio, time);
  while (
      (sound = gst_cuda_vision_history_get (&self->audio, self->next_sound)) &&
      sound->time < time)
    self->next_sound++;
  /* A trimmed file keeps frames from before its start, but not their sound. */
  return sound && sound->time - MAX (time, 0) < GST_CUDA_VISION_LONGEST_SILENCE
      ? sound
      : NULL;
}

static gboolean
can_store_orientation (void)
{
  guint major, minor, micro, nano;

  gst_version (&major, &minor, &micro, &nano);
  return minor >= 26;
}

static void
warn_of_losses (GstCudaVisionReel *self, const gchar *muxer,
    const GstCudaVisionPacket *frame, const GstCudaVisionPacket *sound)
{
  g_autofree gchar *conversion = sound
      ? gst_cuda_vision_container_describe_sound (muxer, sound->caps)
      : NULL;

  if (sound && !conversion && !self->has_warned_of_sound) {
    self->has_warned_of_sound = TRUE;
    GST_ELEMENT_WARNING (self->element, STREAM, CODEC_NOT_FOUND,
        ("The clips have no sound: they cannot hold %s, and nothing decodes "
         "it.",
            gst_structure_get_name (gst_caps_get_structure (sound->caps, 0))),
        (NULL));
  }
  if (frame->orientation && !can_store_orientation () &&
      !self->has_warned_of_orientation) {
    self->has_warned_of_orientation = TRUE;
    GST_ELEMENT_WARNING (self->element, STREAM, FORMAT,
        ("The clips lose the video's orientation (%s), which GStreamer can "
         "store from 1.26 on.",
            frame->orientation),
        (NULL));
  }
}

static gboolean
open_clip (GstCudaVisionReel *self, GstCudaVisionPacket first, GError **error)
{
  const GstCudaVisionPacket *frame = &first, *sound;
  const gchar *muxer;

  if (!self->location)
    self->location = self->create (self->element, frame->caps, error);
  muxer = self->location
      ? gst_cuda_vision_container_choose (self->location, frame->caps, error)
      : NULL;
  if (!muxer)
    return FALSE;
  /* Later frames know more of the stream. */
  first.reorder_depth = gst_cuda_vision_history_get (
      &self->video, self->video.first + self->video.packets->len - 1)
                            ->reorder_depth;
  sound = cue_sound (
      self, frame->time - gst_cuda_vision_clip_find_delay (muxer, frame));
  warn_of_losses (self, muxer, frame, sound);
  self->clip =
      gst_cuda_vision_clip_new (self->location, muxer, frame, sound, error);
  self->clip_start = frame->time;
  self->has_missed_sound = FALSE;
  /* However short the clip, its track must not stay empty. */
  if (self->clip && sound)
    write_sound_before (self, sound->time + 1);
  return self->clip != NULL;
}

static gboolean
needs_new_file (const GstCudaVisionReel *self, const GstCudaVisionPacket *frame,
    GstClockTimeDiff max_duration)
{
  return self->has_missed_sound || has_file_gone (self) ||
      !gst_cuda_vision_clip_fits (self->clip, frame) ||
      (max_duration > 0 && frame->time - self->clip_start >= max_duration);
}

gboolean
gst_cuda_vision_reel_write (
    GstCudaVisionReel *self, GstClockTimeDiff max_duration, GError **error)
{
  const GstCudaVisionPacket *frame =
      gst_cuda_vision_history_get (&self->video, self->next_frame++);

  if (self->clip) {
    write_sound_before (self, frame->time);
    if (frame->is_key && needs_new_file (self, frame, max_duration) &&
        !close_clip (self, error))
      return FALSE;
  }
  if (!self->clip && !open_clip (self, *frame, error))
    return FALSE;
  self->newest = MAX (self->newest, frame->time);
  self->end = MAX (self->end, frame->time + frame->duration);
  return gst_cuda_vision_clip_write_frame (self->clip, frame, error);
}

gboolean
gst_cuda_vision_reel_cut (GstCudaVisionReel *self, GError **error)
{
  self->is_cued = FALSE;
  return close_clip (self, error);
}

void
gst_cuda_vision_reel_trim (GstCudaVisionReel *self, GstClockTimeDiff time)
{
  guint64 kept = gst_cuda_vision_history_find_key (&self->video, time);
  const GstCudaVisionPacket *oldest;

  gst_cuda_vision_history_drop_before (
      &self->video, self->is_cued ? MIN (kept, self->next_frame) : kept);
  oldest = gst_cuda_vision_history_get (&self->video, self->video.first);
  kept = gst_cuda_vision_history_find_key (&self->audio,
      oldest ? MIN (oldest->time -
                       GST_CUDA_VISION_MAX_REORDER_DEPTH * oldest->duration,
                   time)
             : time);
  gst_cuda_vision_history_drop_before (
      &self->audio, self->clip ? MIN (kept, self->next_sound) : kept);
}
