/* The table of cudahaardetect's properties. */
#include "detect/haar-settings.h"

#include "base/settings.h"

#define MAX_SECONDS 86400.0

#define INSTALL(...) \
  GST_CUDA_VISION_INSTALL_SETTING ( \
      klass, offset, GstCudaHaarSettings, __VA_ARGS__)

static const GEnumValue updates_values[] = {
  { GST_CUDA_HAAR_UPDATES_EVERY_FRAME, "For every frame", "every_frame" },
  { GST_CUDA_HAAR_UPDATES_ON_CHANGE, "When the count changes", "on_change" },
  { GST_CUDA_HAAR_UPDATES_ON_FACE, "For frames with an object", "on_face" },
  { GST_CUDA_HAAR_UPDATES_NONE, "Never", "none" },
  { 0 },
};

static const GEnumValue scaling_values[] = {
  { CUV_SCALING_FAIR, "As cv::CascadeClassifier", "fair" },
  { CUV_SCALING_INTEGER, "As cv::cuda::CascadeClassifier (NCV)", "integer" },
  { 0 },
};

static const GEnumValue search_values[] = {
  { GST_CUDA_HAAR_SEARCH_FRAME, "The whole frame", "frame" },
  { GST_CUDA_HAAR_SEARCH_MOTION, "The foreground of the upstream mask",
      "motion" },
  { GST_CUDA_HAAR_SEARCH_OBJECTS, "Inside upstream objects", "objects" },
  { 0 },
};

/* The types are those of facedetect's properties, so g_object_set() calls that
 * were written for it stay right. */
static void
install_scan (GObjectClass *klass, guint offset)
{
  INSTALL (detector.scale_factor, double, "scale-factor", "Scale factor",
      "Ratio between one window size and the next", 1.01, 10, 1.25);
  INSTALL (detector.min_neighbors, int, "min-neighbors", "Minimum neighbors",
      "An object needs more hits than this (0 = report the raw hits)", 0,
      G_MAXINT, 3);
  INSTALL (detector.min_width, int, "min-size-width", "Minimum width",
      "Width of the smallest object, in pixels", 0, G_MAXINT, 30);
  INSTALL (detector.min_height, int, "min-size-height", "Minimum height",
      "Height of the smallest object, in pixels", 0, G_MAXINT, 30);
  INSTALL (detector.max_width, int, "max-size-width", "Maximum width",
      "Width of the largest object, in pixels (0 = no limit)", 0, G_MAXINT, 0);
  INSTALL (detector.max_height, int, "max-size-height", "Maximum height",
      "Height of the largest object, in pixels (0 = no limit)", 0, G_MAXINT, 0);
  INSTALL (detector.scaling, enum, "scaling", "Scaling", "Which scan to run",
      g_enum_register_static ("GstCudaHaarDetectScaling", scaling_values),
      CUV_SCALING_FAIR);
  INSTALL (detector.pixel_step, uint, "pixel-step", "Pixel step",
      "Distance between windows on every level (0 = the scan's own rule)", 0, 2,
      0);
  INSTALL (detector.find_largest, boolean, "find-largest", "Find largest",
      "Report only the largest object, and stop early", FALSE);
}

static void
install_search (GObjectClass *klass, guint offset)
{
  INSTALL (search, enum, "search", "Search", "Where to look",
      g_enum_register_static ("GstCudaHaarDetectSearch", search_values),
      GST_CUDA_HAAR_SEARCH_FRAME);
  INSTALL (search_label, string, "search-label", "Search label",
      "With search=objects, the label of the objects to look inside", "face");
  INSTALL (full_scan_interval, double, "full-scan-interval",
      "Full scan interval",
      "With search=motion, seconds between scans of the whole frame "
      "(0 = never)",
      0, MAX_SECONDS, 1);
}

static void
install_output (GObjectClass *klass, guint offset)
{
  INSTALL (
      label, string, "label", "Label", "Label of the objects found", "face");
  INSTALL (updates, enum, "updates", "Updates",
      "When to post the facedetect message",
      g_enum_register_static ("GstCudaHaarDetectUpdates", updates_values),
      GST_CUDA_HAAR_UPDATES_EVERY_FRAME);
  INSTALL (display, boolean, "display", "Display",
      "Draw the boxes into the picture", FALSE);
  INSTALL (hold_time, double, "hold-time", "Hold time",
      "Seconds for which a lost object's box is kept", 0, MAX_SECONDS, 0);
  INSTALL (max_objects, uint, "max-objects", "Maximum objects",
      "Objects of a frame beyond this many are left out, with a warning", 1,
      CUV_MAX_HITS, 1000000);
}

void
gst_cuda_haar_settings_install (GObjectClass *klass, guint offset)
{
  INSTALL (profile, string, "profile", "Profile",
      "A cascade file (XML or .nvbin), or the short name of one in "
      "OpenCV's data folders",
      "frontalface_default");
  install_scan (klass, offset);
  install_search (klass, offset);
  install_output (klass, offset);
}

static gchar *
copy_label (const gchar *label)
{
  return g_utf8_make_valid (label ? label : "", -1);
}

GstCudaHaarSettings
gst_cuda_haar_settings_copy (const GstCudaHaarSettings *settings)
{
  GstCudaHaarSettings copy = *settings;

  copy.profile = NULL;
  copy.label = copy_label (settings->label);
  copy.search_label = copy_label (settings->search_label);
  return copy;
}

void
gst_cuda_haar_settings_clear (GstCudaHaarSettings *settings)
{
  g_free (settings->profile);
  g_free (settings->label);
  g_free (settings->search_label);
}
