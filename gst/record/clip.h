/* One file that is being written. It has a pipeline of its own, so that its
 * start, its end and its failure are nothing to the camera's. */
#pragma once

#include "record/packet.h"

typedef struct GstCudaVisionClip GstCudaVisionClip;

/* How long before @frame the sound of a clip that begins with it starts. */
GstClockTimeDiff gst_cuda_vision_clip_find_delay (
    const gchar *muxer, const GstCudaVisionPacket *frame);

/* Starts to fill the file @location, for @muxer. It begins with the key frame
 * @frame and with @sound, which may be NULL; neither is written yet. */
GstCudaVisionClip *gst_cuda_vision_clip_new (const gchar *location,
    const gchar *muxer, const GstCudaVisionPacket *frame,
    const GstCudaVisionPacket *sound, GError **error);
/* Leaves the file as it is, unless it is empty. */
void gst_cuda_vision_clip_free (GstCudaVisionClip *self);

/* Whether the file can go on with the key frame @frame. */
gboolean gst_cuda_vision_clip_fits (
    const GstCudaVisionClip *self, const GstCudaVisionPacket *frame);
gboolean gst_cuda_vision_clip_write_frame (
    GstCudaVisionClip *self, const GstCudaVisionPacket *frame, GError **error);
/* Returns FALSE if the file has no track that takes it, and a new file would.
 */
gboolean gst_cuda_vision_clip_write_sound (
    GstCudaVisionClip *self, const GstCudaVisionPacket *sound);

/* Completes the file, and returns the fields of the message `clip`. */
GstStructure *gst_cuda_vision_clip_finish (
    GstCudaVisionClip *self, GError **error);

/* The muxer holds all video back while it waits for sound, so a track ends
 * after a pause of this length. */
#define GST_CUDA_VISION_LONGEST_SILENCE (3 * (GstClockTimeDiff) GST_SECOND)
