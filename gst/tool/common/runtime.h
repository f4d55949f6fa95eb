/* GStreamer as the subcommands use it: with this project's plugin, with the
 * GPU's decoders first, and with one CUDA context for all pipelines. */
#pragma once

#include <gst/gst.h>

#include "device/error.h"

GST_DEBUG_CATEGORY_EXTERN (cuv_command_debug);

/* Call it once, after the arguments are parsed. Says if there is no GPU. */
gboolean cuv_runtime_start (GError **error);
gboolean cuv_runtime_has_gpu (void);
/* Whether there is a GPU, and GStreamer has decoders for it. */
gboolean cuv_runtime_has_gpu_decoders (void);
gboolean cuv_is_gpu_decoder (GstElementFactory *factory);

/* An empty pipeline on the shared CUDA context. Not floating. */
GstElement *cuv_pipeline_new (void);
/* Makes an element in @bin, which owns it. The error names a missing one. */
GstElement *cuv_bin_make (
    GstElement *bin, const gchar *factory, GError **error);
/* Gives @bin a pad that stands for @child's static pad of that @name. */
void cuv_bin_expose (GstElement *bin, GstElement *child, const gchar *name);
/* Starts and stops a new, floating @element by itself, to learn whether it can
 * use its settings and files. */
gboolean cuv_element_try (GstElement *element, GError **error);
