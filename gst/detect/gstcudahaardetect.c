/**
 * SECTION:element-cudahaardetect
 *
 * Finds objects with a Haar or LBP cascade, and gives the boxes of OpenCV's
 * cv::CascadeClassifier as metadata and in `facedetect` messages.
 *
 * |[
 * gst-launch-1.0 -m filesrc location=door.mp4 ! parsebin ! nvh264dec ! \
 *     cudabgfg ! cudahaardetect search=motion updates=on_change ! fakesink
 * gst-launch-1.0 v4l2src ! videoconvert ! cudahaardetect ! \
 *     cudahaardetect profile=eye label=eye search=objects ! \
 *     cudavisionoverlay ! videoconvert ! autovideosink
 * ]|
 */
#include "detect/gstcudahaardetect.h"

#include "base/labels.h"
#include "base/settings.h"
#include "base/suppliers.h"
#include "cudavision.h"
#include "detect/haar-settings.h"
#include "meta/reader.h"

GST_DEBUG_CATEGORY_STATIC (debug_category);

struct _GstCudaHaarDetect
{
  GstCudaVisionDetector parent;

  GstCudaHaarSettings settings; /* under the object lock */

  /* The rest belongs to the streaming thread. */
  CuvDetector *detector;
  /* What search=objects looks inside: GstCudaVisionFindings, and their boxes
   * as shown. */
  GArray *parents, *parent_boxes;
  GstClockTime last_full_scan;
  gboolean has_checked_upstream;
};

#define parent_class gst_cuda_haar_detect_parent_class
G_DEFINE_TYPE (
    GstCudaHaarDetect, gst_cuda_haar_detect, GST_TYPE_CUDA_VISION_DETECTOR)
GST_ELEMENT_REGISTER_DEFINE (
    cudahaardetect, "cudahaardetect", GST_RANK_NONE, GST_TYPE_CUDA_HAAR_DETECT);

static gpointer
gst_cuda_haar_detect_load_model (const gchar *profile, GError **error)
{
  return cuv_cascade_load (profile, error);
}

static gboolean
gst_cuda_haar_detect_open (
    GstCudaVisionDetector *detector, gpointer cascade, GError **error)
{
  GstCudaHaarDetect *self = GST_CUDA_HAAR_DETECT (detector);

  self->last_full_scan = GST_CLOCK_TIME_NONE;
  self->has_checked_upstream = FALSE;
  self->detector = cuv_detector_new (
      gst_cuda_vision_filter_get_backend (&detector->parent), cascade, error);
  return self->detector != NULL;
}

static void
gst_cuda_haar_detect_close (GstCudaVisionDetector *detector)
{
  g_clear_pointer (
      &GST_CUDA_HAAR_DETECT (detector)->detector, cuv_detector_free);
}

static void
gst_cuda_haar_detect_interrupt (GstCudaVisionFilter *filter)
{
  GST_CUDA_HAAR_DETECT (filter)->last_full_scan = GST_CLOCK_TIME_NONE;
  GST_CUDA_VISION_FILTER_CLASS (parent_class)->interrupt (filter);
}

static gboolean
plan_motion_search (GstCudaHaarDetect *self, GstBuffer *buffer,
    gdouble full_scan_interval, CuvSearch *search, GError **error)
{
  GstClockTime now = gst_cuda_vision_filter_get_time (&self->parent.parent);
  GstClockTime interval =
      gst_cuda_vision_time_from_seconds (full_scan_interval);

  if (!gst_cuda_vision_get_fields (buffer, GST_CUDA_VISION_MASK_META_NAME)) {
    g_set_error (error, CUV_ERROR, CUV_ERROR_BAD_INPUT,
        "search=motion needs a foreground mask, but the frame has none. Add "
        "cudabgfg before cudahaardetect.");
    return FALSE;
  }
  if (full_scan_interval > 0 &&
      (!GST_CLOCK_TIME_IS_VALID (self->last_full_scan) ||
          now - self->last_full_scan >= interval)) {
    self->last_full_scan = now;
    return TRUE;
  }
  search->mask = gst_cuda_vision_detector_map_mask (&self->parent, error);
  return search->mask != NULL;
}

static gboolean
check_for_upstream (
    GstCudaHaarDetect *self, GstBuffer *buffer, guint n_objects, GError **error)
{
  if (!self->has_checked_upstream && n_objects == 0 &&
      !gst_cuda_vision_get_fields (buffer, GST_CUDA_VISION_OBJECTS_META_NAME) &&
      !gst_cuda_vision_may_get_foreign_boxes (
          GST_BASE_TRANSFORM_SINK_PAD (self))) {
    g_set_error (error, CUV_ERROR, CUV_ERROR_BAD_INPUT,
        "search=objects needs objects to look inside, but the frame has none. "
        "Add another cudahaardetect, cudafacedetect, cudabgfg or another "
        "plugin's detector before this one.");
    return FALSE;
  }
  self->has_checked_upstream = TRUE;
  return TRUE;
}

static gboolean
plan_objects_search (GstCudaHaarDetect *self, GstBuffer *buffer,
    const gchar *label, GstCudaVisionResults *results, CuvSearch *search,
    GError **error)
{
  const CuvView *view = gst_cuda_vision_detector_get_view (&self->parent);
  g_autoptr (GArray) upstream =
      gst_cuda_vision_read_findings (buffer, view->width, view->height);

  if (!check_for_upstream (self, buffer, upstream->len, error))
    return FALSE;
  g_array_set_size (self->parents, 0);
  g_array_set_size (self->parent_boxes, 0);
  for (guint i = 0; i < upstream->len; i++) {
    const GstCudaVisionFinding *object =
        &g_array_index (upstream, GstCudaVisionFinding, i);
    CuvRect shown = cuv_view_show_box (view, object->box);

    if (gst_cuda_vision_label_matches (object->label, label)) {
      g_array_append_vals (self->parents, object, 1);
      g_array_append_val (self->parent_boxes, shown);
    }
  }
  results->is_incomplete = gst_cuda_vision_is_cut_short (buffer, label);
  results->is_inside_objects = search->inside_parents = TRUE;
  search->parents = (const CuvRect *) self->parent_boxes->data;
  search->n_parents = self->parent_boxes->len;
  return TRUE;
}

static void
add_detections (GstCudaHaarDetect *self, const CuvDetections *found,
    GstCudaVisionResults *results)
{
  results->has_too_many_hits = found->truncated;
  for (guint i = 0; i < found->n_items; i++) {
    const CuvDetection *item = &found->items[i];
    const GstCudaVisionFinding *parent = item->parent < 0
        ? NULL
        : &g_array_index (self->parents, GstCudaVisionFinding, item->parent);

    if (!gst_cuda_vision_results_add (results,
            &(GstCudaVisionFinding){ .box = item->box,
                .neighbors = item->neighbors,
                .parent_id = parent ? parent->id : -1 }))
      return;
    if (parent && results->only_largest)
      g_array_append_val (results->taken_parents, parent->box);
  }
}

static gboolean
gst_cuda_haar_detect_search (GstCudaVisionDetector *detector, GstBuffer *buffer,
    GstCudaVisionResults *results, GError **error)
{
  GstCudaHaarDetect *self = GST_CUDA_HAAR_DETECT (detector);
  g_autofree gchar *search_label = NULL;
  GstCudaHaarSettings settings;
  CuvSearch search = { 0 };
  const CuvDetections *found;
  const CuvFrame *frame;

  GST_OBJECT_LOCK (self);
  settings = self->settings;
  search_label = gst_cuda_vision_copy_label (settings.search_label);
  GST_OBJECT_UNLOCK (self);

  results->only_largest = settings.detector.find_largest;
  if (settings.search == GST_CUDA_HAAR_SEARCH_MOTION &&
      !plan_motion_search (
          self, buffer, settings.full_scan_interval, &search, error))
    return FALSE;
  if (settings.search == GST_CUDA_HAAR_SEARCH_OBJECTS &&
      !plan_objects_search (
          self, buffer, search_label, results, &search, error))
    return FALSE;
  if (search.inside_parents && search.n_parents == 0)
    return TRUE;

  frame = gst_cuda_vision_detector_map_picture (
      detector, GST_CUDA_VISION_ACCESS_LUMA, error);
  if (!frame)
    return FALSE;
  found = cuv_detector_run (
      self->detector, &settings.detector, frame, &search, error);
  if (found)
    add_detections (self, found, results);
  return found != NULL;
}

static void
gst_cuda_haar_detect_finalize (GObject *object)
{
  GstCudaHaarDetect *self = GST_CUDA_HAAR_DETECT (object);

  g_free (self->settings.search_label);
  g_array_unref (self->parents);
  g_array_unref (self->parent_boxes);
  G_OBJECT_CLASS (parent_class)->finalize (object);
}

static void
gst_cuda_haar_detect_class_init (GstCudaHaarDetectClass *klass)
{
  GstCudaVisionDetectorClass *detector_class =
      (GstCudaVisionDetectorClass *) klass;

  G_OBJECT_CLASS (klass)->finalize = gst_cuda_haar_detect_finalize;
  gst_cuda_vision_detector_class_install_model (detector_class,
      g_param_spec_string ("profile", "Profile",
          "A cascade file (XML or .nvbin), or the short name of one in "
          "OpenCV's data folders",
          "frontalface_default", GST_CUDA_VISION_SETTING_FLAGS));
  gst_cuda_haar_settings_install (
      G_OBJECT_CLASS (klass), offsetof (GstCudaHaarDetect, settings));

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "Cascade object detector", "Filter/Analyzer/Video",
      "Finds faces and other objects with Haar and LBP cascades",
      "The gst-cudavision authors");

  GST_DEBUG_CATEGORY_INIT (
      debug_category, "cudahaardetect", 0, "Cascade detection");
  detector_class->filter.log = debug_category;
  detector_class->filter.interrupt = gst_cuda_haar_detect_interrupt;
  detector_class->model_noun = "cascade";
  detector_class->hits_noun = "raw hits";
  detector_class->max_hits = CUV_MAX_HITS;
  detector_class->limit_advice =
      "Raise min-size-width, min-size-height or scale-factor.";
  detector_class->load_model = gst_cuda_haar_detect_load_model;
  detector_class->free_model = (GDestroyNotify) cuv_cascade_unref;
  detector_class->open = gst_cuda_haar_detect_open;
  detector_class->close = gst_cuda_haar_detect_close;
  detector_class->search = gst_cuda_haar_detect_search;
}

static void
gst_cuda_haar_detect_init (GstCudaHaarDetect *self)
{
  self->parents = g_array_new (FALSE, FALSE, sizeof (GstCudaVisionFinding));
  self->parent_boxes = g_array_new (FALSE, FALSE, sizeof (CuvRect));
  gst_cuda_vision_settings_set_defaults (self);
}
