/* The held video and sound, and their way into files. It writes one stretch at
 * a time, in as many files as that takes. */
#pragma once

#include "record/clip.h"
#include "record/history.h"
#include "record/recorder.h"

typedef struct
{
  GstElement *element;
  GstCudaVisionCreateFunc create;
  GstCudaVisionHistory video, audio;

  gboolean is_cued; /* a stretch is under way, and these are valid: */
  guint64 next_frame, next_sound; /* numbers in the histories */
  GstClockTimeDiff start, newest; /* of its frames */
  GstClockTimeDiff end; /* where the newest of them ends */

  GstCudaVisionClip *clip;
  gchar *location; /* the clip's; without a clip, one to be written anew */
  GstClockTimeDiff clip_start;
  gboolean has_missed_sound; /* the clip has no track for it */
  gboolean has_warned_of_sound, has_warned_of_orientation;
} GstCudaVisionReel;

void gst_cuda_vision_reel_init (GstCudaVisionReel *self, GstElement *element,
    GstCudaVisionCreateFunc create);
void gst_cuda_vision_reel_clear (GstCudaVisionReel *self);

/* Starts a stretch at the key frame @number. If one is under way that starts
 * later, its open file is written again from there. */
void gst_cuda_vision_reel_cue (GstCudaVisionReel *self, guint64 number);
/* Writes `next_frame`, which must be held, and the sound up to it. */
gboolean gst_cuda_vision_reel_write (
    GstCudaVisionReel *self, GstClockTimeDiff max_duration, GError **error);
/* Ends the stretch, if there is one. */
gboolean gst_cuda_vision_reel_cut (GstCudaVisionReel *self, GError **error);

/* Drops what neither the stretch needs, nor one that is to start at @time. */
void gst_cuda_vision_reel_trim (GstCudaVisionReel *self, GstClockTimeDiff time);
