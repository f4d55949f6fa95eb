/* The table of cudahaardetect's properties. */
#include "detect/haar-settings.h"

#include "base/settings.h"
#include "detect/detector-settings.h"

#define INSTALL(...) \
  GST_CUDA_VISION_INSTALL_SETTING ( \
      klass, offset, GstCudaHaarSettings, __VA_ARGS__)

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
      0, GST_CUDA_VISION_MAX_SECONDS, 1);
}

void
gst_cuda_haar_settings_install (GObjectClass *klass, guint offset)
{
  install_scan (klass, offset);
  install_search (klass, offset);
}
