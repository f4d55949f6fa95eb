/**
 * SECTION:element-cudafacedetect
 *
 * Finds faces with a YuNet network, and gives the boxes, landmarks and scores
 * of OpenCV's cv::FaceDetectorYN as metadata and in `facedetect` messages.
 *
 * |[
 * gst-launch-1.0 -q filesrc location=door.mp4 ! parsebin ! nvh264dec ! \
 *     cudafacedetect ! cudavisionjson skip-empty=true ! fdsink
 * gst-launch-1.0 v4l2src ! videoconvert ! cudafacedetect hold-time=0.2 ! \
 *     cudavisionoverlay redact=blur ! videoconvert ! autovideosink
 * ]|
 */
#include "detect/gstcudafacedetect.h"

#include <math.h>

#include "base/settings.h"
#include "network/face-finder.h"

GST_DEBUG_CATEGORY_STATIC (debug_category);

G_STATIC_ASSERT (CUV_N_LANDMARKS <= GST_CUDA_VISION_MAX_LANDMARKS);

struct _GstCudaFaceDetect
{
  GstCudaVisionDetector parent;

  /* Under the object lock. */
  gdouble min_confidence, overlap_threshold;
  gboolean large_faces;

  CuvFaceFinder *finder; /* belongs to the streaming thread */
};

#define INSTALL(...) \
  GST_CUDA_VISION_INSTALL_SETTING (klass, 0, GstCudaFaceDetect, __VA_ARGS__)

G_DEFINE_TYPE (
    GstCudaFaceDetect, gst_cuda_face_detect, GST_TYPE_CUDA_VISION_DETECTOR)
GST_ELEMENT_REGISTER_DEFINE (
    cudafacedetect, "cudafacedetect", GST_RANK_NONE, GST_TYPE_CUDA_FACE_DETECT);

static gpointer
gst_cuda_face_detect_load_model (const gchar *name, GError **error)
{
  return cuv_network_load (name, error);
}

static gboolean
gst_cuda_face_detect_open (
    GstCudaVisionDetector *detector, gpointer network, GError **error)
{
  GstCudaFaceDetect *self = GST_CUDA_FACE_DETECT (detector);

  self->finder = cuv_face_finder_new (
      gst_cuda_vision_filter_get_backend (&detector->parent), network, error);
  return self->finder != NULL;
}

static void
gst_cuda_face_detect_close (GstCudaVisionDetector *detector)
{
  g_clear_pointer (
      &GST_CUDA_FACE_DETECT (detector)->finder, cuv_face_finder_free);
}

static gint
round_edge (gfloat place, gint size)
{
  return (gint) lroundf (CLAMP (place, 0, (gfloat) size));
}

/* The box is clipped to @frame, which may leave it empty. The landmarks are
 * not, since that would change the face's pose. */
static GstCudaVisionFinding
describe_face (const CuvFace *face, const CuvFrame *frame)
{
  gint x = round_edge (face->x, frame->width);
  gint y = round_edge (face->y, frame->height);
  GstCudaVisionFinding finding = {
    .box = { x, y, round_edge (face->x + face->width, frame->width) - x,
        round_edge (face->y + face->height, frame->height) - y },
    .parent_id = -1,
    .has_confidence = TRUE,
    .confidence = face->confidence,
    .n_landmarks = CUV_N_LANDMARKS,
  };

  for (guint i = 0; i < CUV_N_LANDMARKS; i++) {
    finding.landmarks[i].x = face->landmarks[i].x;
    finding.landmarks[i].y = face->landmarks[i].y;
  }
  return finding;
}

static gboolean
gst_cuda_face_detect_search (GstCudaVisionDetector *detector, GstBuffer *buffer,
    GstCudaVisionResults *results, GError **error)
{
  GstCudaFaceDetect *self = GST_CUDA_FACE_DETECT (detector);
  const CuvFrame *frame = gst_cuda_vision_detector_map_picture (
      detector, GST_CUDA_VISION_ACCESS_READ, error);
  CuvFaceSettings settings;
  const CuvFaces *faces;

  if (!frame)
    return FALSE;
  GST_OBJECT_LOCK (self);
  settings = (CuvFaceSettings){ .min_confidence = (gfloat) self->min_confidence,
    .overlap_threshold = (gfloat) self->overlap_threshold,
    .large_faces = self->large_faces };
  GST_OBJECT_UNLOCK (self);

  faces = cuv_face_finder_run (self->finder, &settings, frame, error);
  if (!faces)
    return FALSE;
  results->has_too_many_hits = faces->truncated;
  for (guint i = 0; i < faces->n_items; i++) {
    GstCudaVisionFinding finding = describe_face (&faces->items[i], frame);

    if (finding.box.width > 0 && finding.box.height > 0 &&
        !gst_cuda_vision_results_add (results, &finding))
      break;
  }
  return TRUE;
}

static void
install_settings (GObjectClass *klass)
{
  INSTALL (min_confidence, double, "min-confidence", "Minimum confidence",
      "The score that a face needs", 0, 1, 0.6);
  INSTALL (overlap_threshold, double, "overlap-threshold", "Overlap threshold",
      "A box that overlaps a better one by more than this intersection over "
      "union is dropped",
      0, 1, 0.3);
  INSTALL (large_faces, boolean, "large-faces", "Large faces",
      "Also search reduced pictures, for faces up to the frame's size "
      "(false = OpenCV's result)",
      TRUE);
}

static void
gst_cuda_face_detect_class_init (GstCudaFaceDetectClass *klass)
{
  GstCudaVisionDetectorClass *detector_class =
      (GstCudaVisionDetectorClass *) klass;

  gst_cuda_vision_detector_class_install_model (detector_class,
      g_param_spec_string ("model", "Model",
          "An ONNX file of YuNet, or the short name of one in "
          "cudavision/models under the XDG data folders",
          CUV_NETWORK_DEFAULT, GST_CUDA_VISION_SETTING_FLAGS));
  install_settings (G_OBJECT_CLASS (klass));

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "Face detector", "Filter/Analyzer/Video",
      "Finds faces and their landmarks with a YuNet network",
      "The gst-cudavision authors");

  GST_DEBUG_CATEGORY_INIT (
      debug_category, "cudafacedetect", 0, "Face detection");
  detector_class->filter.log = debug_category;
  detector_class->model_noun = "model";
  detector_class->hits_noun = "candidate faces";
  detector_class->max_hits = CUV_MAX_FACE_CANDIDATES;
  detector_class->limit_advice = "Raise min-confidence.";
  detector_class->load_model = gst_cuda_face_detect_load_model;
  detector_class->free_model = (GDestroyNotify) cuv_network_free;
  detector_class->open = gst_cuda_face_detect_open;
  detector_class->close = gst_cuda_face_detect_close;
  detector_class->search = gst_cuda_face_detect_search;
}

static void
gst_cuda_face_detect_init (GstCudaFaceDetect *self)
{
  gst_cuda_vision_settings_set_defaults (self);
}
