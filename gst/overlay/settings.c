/* Declares the overlay's properties. */
#include "overlay/settings.h"

#include "base/settings.h"

#define MAX_REDACT_MARGIN 10.0

static GType
register_redaction_type (void)
{
  static const GEnumValue values[] = {
    { CUV_REDACT_NONE, "Leave objects visible", "none" },
    { CUV_REDACT_BLUR, "Blur objects", "blur" },
    { CUV_REDACT_MOSAIC, "Replace objects with a few large cells", "mosaic" },
    { CUV_REDACT_FILL, "Cover objects with black", "fill" },
    { 0, NULL, NULL },
  };

  return g_enum_register_static ("GstCudaVisionRedaction", values);
}

#define INSTALL(...) \
  GST_CUDA_VISION_INSTALL_SETTING ( \
      klass, offset, GstCudaVisionOverlaySettings, __VA_ARGS__)

void
gst_cuda_vision_overlay_settings_install (GObjectClass *klass, gsize offset)
{
  INSTALL (show_mask, boolean, "show-mask", "Show mask", "Tint the foreground",
      TRUE);
  INSTALL (show_boxes, boolean, "show-boxes", "Show boxes",
      "Outline objects, in one colour for each label, unless they are "
      "redacted",
      TRUE);
  INSTALL (show_zones, boolean, "show-zones", "Show zones",
      "Outline zones in white and ignored zones in orange", TRUE);
  INSTALL (show_labels, boolean, "show-labels", "Show labels",
      "Write each object's label, track id and confidence above it", FALSE);
  INSTALL (show_trails, boolean, "show-trails", "Show trails",
      "Draw where each track has been in the last three seconds", FALSE);
  INSTALL (show_lines, boolean, "show-lines", "Show lines",
      "Draw the lines of cudavisiontrack, with their counts", TRUE);
  INSTALL (redact, enum, "redact", "Redact", "How to hide objects",
      register_redaction_type (), CUV_REDACT_NONE);
  INSTALL (redact_margin, double, "redact-margin", "Redaction margin",
      "Grows each redacted box by this share of its size on every side", 0,
      MAX_REDACT_MARGIN, 0.2);
  INSTALL (require_objects, boolean, "require-objects", "Require objects",
      "While redacting, a frame with neither the objects meta nor another "
      "plugin's box is an error. Turn it off only for a detector that attaches "
      "nothing when it finds nothing: a frame that has lost its boxes then "
      "passes",
      TRUE);
  INSTALL (drop_mask, boolean, "drop-mask", "Drop mask",
      "Remove the mask's pixels from the metadata after use, so that an "
      "encoder does not keep them",
      FALSE);
  INSTALL (labels, string, "labels", "Labels",
      "Comma-separated labels to show or redact; empty is all", "");
}
