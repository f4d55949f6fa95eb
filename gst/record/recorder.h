/* Decides which packets go into which clip. Each stream may call from a thread
 * of its own, and none waits for another for longer than a few seconds. */
#pragma once

#include "record/packet.h"

typedef struct GstCudaVisionRecorder GstCudaVisionRecorder;

typedef enum
{
  GST_CUDA_VISION_VIDEO,
  GST_CUDA_VISION_AUDIO,
  GST_CUDA_VISION_TRIGGER,
  GST_CUDA_VISION_N_STREAMS,
} GstCudaVisionStream;

/* In seconds. */
typedef struct
{
  gdouble pre_roll, post_roll, max_delay, max_duration;
} GstCudaVisionRecorderSettings;

/* Creates the file for a clip of @video, and returns its name. */
typedef gchar *(*GstCudaVisionCreateFunc) (
    GstElement *element, const GstCaps *video, GError **error);

/* Clips, warnings and errors are posted from @element, whose object lock guards
 * @settings. Both must outlive the recorder. */
GstCudaVisionRecorder *gst_cuda_vision_recorder_new (GstElement *element,
    const GstCudaVisionRecorderSettings *settings,
    GstCudaVisionCreateFunc create);
void gst_cuda_vision_recorder_free (GstCudaVisionRecorder *self);

/* Times are running times. What returns a flow fails from the first error on,
 * which has been posted. */

GstFlowReturn gst_cuda_vision_recorder_add_packet (GstCudaVisionRecorder *self,
    GstCudaVisionStream stream, const GstCudaVisionPacket *packet);
/* The frame at @time has been analysed. */
GstFlowReturn gst_cuda_vision_recorder_advance (
    GstCudaVisionRecorder *self, GstClockTimeDiff time);
/* @time is that of the first moving frame, or of the last. */
void gst_cuda_vision_recorder_add_motion (
    GstCudaVisionRecorder *self, gboolean begins, GstClockTimeDiff time);

/* Sound is waited for only once it has begun. */
void gst_cuda_vision_recorder_begin (
    GstCudaVisionRecorder *self, GstCudaVisionStream stream);
/* Returns TRUE if it was the last: all clips are complete, or have failed. */
gboolean gst_cuda_vision_recorder_end (
    GstCudaVisionRecorder *self, GstCudaVisionStream stream);
/* Completes the clips with what is held, and forgets @stream. */
void gst_cuda_vision_recorder_flush (
    GstCudaVisionRecorder *self, GstCudaVisionStream stream);
