/* Properties that are plain fields of an element, guarded by its object lock.
 * A property's id is the offset of its field, so no switch repeats the list.
 * Fields are gboolean, gint, guint, gdouble, an enum, or an owned string. */
#pragma once

#include <gst/gst.h>

/* Not G_PARAM_CONSTRUCT: a value out of range would then leave the field 0. */
#define GST_CUDA_VISION_SETTING_FLAGS \
  (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING)

/* For GObjectClass.set_property and get_property. */
void gst_cuda_vision_setting_set (
    GObject *object, guint offset, const GValue *value, GParamSpec *pspec);
void gst_cuda_vision_setting_get (
    GObject *object, guint offset, GValue *value, GParamSpec *pspec);

/* Call at the end of the instance's init. */
void gst_cuda_vision_settings_set_defaults (gpointer element);
