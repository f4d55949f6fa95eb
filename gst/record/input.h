/* Turns what comes in by the pad `video` or `audio` into packets that a muxer
 * can start with at any key frame. It belongs to the pad's streaming thread. */
#pragma once

#include "base/clock.h"
#include "record/packet.h"

typedef struct GstCudaVisionInput GstCudaVisionInput;

/* The packet's `time` is its running time. */
typedef GstFlowReturn (*GstCudaVisionPacketFunc) (
    GstPad *pad, const GstCudaVisionPacket *packet);

/* @pad must outlive it. */
GstCudaVisionInput *gst_cuda_vision_input_new (
    GstPad *pad, GstCudaVisionPacketFunc deliver);
void gst_cuda_vision_input_free (GstCudaVisionInput *self);

/* Wants every serialised event. */
gboolean gst_cuda_vision_input_take_event (
    GstCudaVisionInput *self, GstEvent *event, GError **error);
/* Takes @buffer. */
GstFlowReturn gst_cuda_vision_input_push (
    GstCudaVisionInput *self, GstBuffer *buffer);

/* The running time of @buffer, to which @clock has just advanced. */
GstClockTimeDiff gst_cuda_vision_input_find_time (
    const GstCudaVisionClock *clock, GstBuffer *buffer);
