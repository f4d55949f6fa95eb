/* Properties that are plain fields of an element, guarded by its object lock.
 * A property's id is the offset of its field, so no switch repeats the list.
 * Fields are gboolean, gint, guint, gdouble, an enum, or an owned string. */
#pragma once

#include <gst/gst.h>

/* Not G_PARAM_CONSTRUCT: a value out of range would then leave the field 0. */
#define GST_CUDA_VISION_SETTING_FLAGS \
  (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING)

#define GST_CUDA_VISION_IS_boolean(field) \
  _Generic((field), gboolean : 1, default : 0)
#define GST_CUDA_VISION_IS_int(field) _Generic((field), gint : 1, default : 0)
#define GST_CUDA_VISION_IS_uint(field) _Generic((field), guint : 1, default : 0)
#define GST_CUDA_VISION_IS_double(field) \
  _Generic((field), gdouble : 1, default : 0)
#define GST_CUDA_VISION_IS_enum(field) \
  _Generic((field), gint : 1, guint : 1, default : 0)
#define GST_CUDA_VISION_IS_string(field) \
  _Generic((field), gchar * : 1, default : 0)

/* Installs @field of the @Owner that lies at @offset in the instance. The rest
 * are the arguments of g_param_spec_@type, without the flags. */
#define GST_CUDA_VISION_INSTALL_SETTING( \
    klass, offset, Owner, field, type, ...) \
  G_STMT_START \
  { \
    _Static_assert(GST_CUDA_VISION_IS_##type (((Owner *) NULL)->field), \
        #field " cannot hold a property of type " #type); \
    g_object_class_install_property (klass, \
        (offset) + offsetof (Owner, field), \
        g_param_spec_##type (__VA_ARGS__, GST_CUDA_VISION_SETTING_FLAGS)); \
  } \
  G_STMT_END

/* For GObjectClass.set_property and get_property. */
void gst_cuda_vision_setting_set (
    GObject *object, guint offset, const GValue *value, GParamSpec *pspec);
void gst_cuda_vision_setting_get (
    GObject *object, guint offset, GValue *value, GParamSpec *pspec);

/* Call at the end of the instance's init. */
void gst_cuda_vision_settings_set_defaults (gpointer element);
