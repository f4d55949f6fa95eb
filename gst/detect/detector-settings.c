/* The table of the properties that all detectors have. */
#include "detect/detector-settings.h"

#include "base/settings.h"

#define MAX_OBJECTS (1 << 24)

#define INSTALL(...) \
  GST_CUDA_VISION_INSTALL_SETTING ( \
      klass, offset, GstCudaVisionDetectorSettings, __VA_ARGS__)

static const GEnumValue updates_values[] = {
  { GST_CUDA_VISION_UPDATES_EVERY_FRAME, "For every frame", "every_frame" },
  { GST_CUDA_VISION_UPDATES_ON_CHANGE, "When the count changes", "on_change" },
  { GST_CUDA_VISION_UPDATES_ON_FACE, "For frames with an object", "on_face" },
  { GST_CUDA_VISION_UPDATES_NONE, "Never", "none" },
  { 0 },
};

void
gst_cuda_vision_detector_settings_install (GObjectClass *klass, guint offset)
{
  INSTALL (direction, enum, "video-direction", "Video direction",
      "How to turn the picture upright for the search (auto = by the "
      "image-orientation tag, unless a videoflip has turned it)",
      GST_TYPE_VIDEO_ORIENTATION_METHOD, GST_VIDEO_ORIENTATION_AUTO);
  INSTALL (
      label, string, "label", "Label", "Label of the objects found", "face");
  INSTALL (updates, enum, "updates", "Updates",
      "When to post the facedetect message",
      g_enum_register_static ("GstCudaHaarDetectUpdates", updates_values),
      GST_CUDA_VISION_UPDATES_EVERY_FRAME);
  INSTALL (display, boolean, "display", "Display",
      "Draw the boxes into the picture", FALSE);
  INSTALL (hold_time, double, "hold-time", "Hold time",
      "Seconds for which a lost object's box is kept", 0,
      GST_CUDA_VISION_MAX_SECONDS, 0);
  INSTALL (max_objects, uint, "max-objects", "Maximum objects",
      "Objects of a frame beyond this many are left out, with a warning", 1,
      MAX_OBJECTS, 1000000);
}

gchar *
gst_cuda_vision_copy_label (const gchar *label)
{
  return g_utf8_make_valid (label ? label : "", -1);
}
