/* The properties of cudabgfg that are plain values. */
#pragma once

#include <gst/gst.h>

#include "background/subtractor.h"
#include "events/motion.h"

typedef enum
{
  GST_CUDA_BG_FG_TRIGGER_AREA,
  GST_CUDA_BG_FG_TRIGGER_OBJECTS,
} GstCudaBgFgTriggerKind;

typedef struct
{
  gint method;
  CuvOutput output;
  gboolean attach_mask;
  CuvSubtractorSettings subtractor; /* but for its method and zones */
  GstCudaBgFgTriggerKind trigger;
  CuvMotionSettings motion;
} GstCudaBgFgSettings;

/* @offset is that of the GstCudaBgFgSettings in the element. */
void gst_cuda_bg_fg_settings_install (GObjectClass *klass, guint offset);

const CuvBackgroundMethod *gst_cuda_bg_fg_settings_get_method (
    const GstCudaBgFgSettings *settings);
