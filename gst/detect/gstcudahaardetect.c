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

#include <math.h>

#include "detect/message.h"
#include "detect/haar-settings.h"
#include "detect/tracks.h"
#include "meta/meta.h"
#include "base/settings.h"
#include "paint/painter.h"

GST_DEBUG_CATEGORY_STATIC (debug_category);
#define GST_CAT_DEFAULT debug_category

struct _GstCudaHaarDetect
{
  GstCudaVisionFilter parent;

  /* Held while a profile loads, which is too slow for the object lock. */
  GMutex load_lock;

  /* Under the object lock. Changing the profile or cascade takes both locks. */
  GstCudaHaarSettings settings;
  CuvCascade *cascade; /* for the next frame; NULL while stopped */
  gboolean is_new_profile; /* since the last frame */

  /* The rest belongs to the streaming thread. */
  CuvCascade *detector_cascade;
  CuvDetector *detector;
  CuvPainter *painter;
  GstCudaHaarTracks *tracks;
  gint width, height; /* of the tracks' frames */
  gchar *label; /* of the tracks */
  GstClockTime last_full_scan;
  guint last_count;
  gboolean was_truncated;
};

#define PROP_PROFILE offsetof (GstCudaHaarDetect, settings.profile)

/* The work on one frame. */
typedef struct
{
  GstCudaHaarSettings settings;
  gboolean is_new_profile;
  GstBuffer *buffer;
  GstCudaHaarParents parents;
  GArray *objects;
} Job;

G_DEFINE_TYPE (
    GstCudaHaarDetect, gst_cuda_haar_detect, GST_TYPE_CUDA_VISION_FILTER)
GST_ELEMENT_REGISTER_DEFINE (
    cudahaardetect, "cudahaardetect", GST_RANK_NONE, GST_TYPE_CUDA_HAAR_DETECT);

static void
job_clear (Job *job)
{
  gst_cuda_haar_settings_clear (&job->settings);
  g_clear_pointer (&job->parents.boxes, g_array_unref);
  g_clear_pointer (&job->parents.ids, g_array_unref);
  g_clear_pointer (&job->objects, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Job, job_clear)

static GstClockTime
from_seconds (gdouble seconds)
{
  return (GstClockTime) llround (seconds * GST_SECOND);
}

/* Takes @cascade. Call with the load lock. */
static void
set_cascade (GstCudaHaarDetect *self, CuvCascade *cascade, const gchar *profile)
{
  g_autoptr (CuvCascade) old = self->cascade;

  GST_OBJECT_LOCK (self);
  self->cascade = cascade;
  self->is_new_profile |= g_strcmp0 (profile, self->settings.profile) != 0;
  GST_OBJECT_UNLOCK (self);
}

/* Call with the load lock. */
static gboolean
load_profile (GstCudaHaarDetect *self, const gchar *profile, GError **error)
{
  CuvCascade *cascade = cuv_cascade_load (profile ? profile : "", error);

  if (cascade)
    set_cascade (self, cascade, profile);
  return cascade != NULL;
}

/* The caller's thread reads the file, so frames flow on meanwhile. */
static void
set_profile (GstCudaHaarDetect *self, const GValue *value, GParamSpec *pspec)
{
  g_autoptr (GError) error = NULL;

  g_mutex_lock (&self->load_lock);
  if (!self->cascade || load_profile (self, g_value_get_string (value), &error))
    gst_cuda_vision_setting_set (G_OBJECT (self), PROP_PROFILE, value, pspec);
  g_mutex_unlock (&self->load_lock);

  if (error)
    GST_ELEMENT_WARNING (self, RESOURCE, READ,
        ("%s. The previous cascade stays in use.", error->message), (NULL));
}

static void
gst_cuda_haar_detect_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  if (id == PROP_PROFILE)
    set_profile (GST_CUDA_HAAR_DETECT (object), value, pspec);
  else
    gst_cuda_vision_setting_set (object, id, value, pspec);
}

static gboolean
gst_cuda_haar_detect_prepare (GstCudaVisionFilter *filter, GError **error)
{
  GstCudaHaarDetect *self = GST_CUDA_HAAR_DETECT (filter);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->load_lock);

  self->last_count = 0;
  self->was_truncated = FALSE;
  return load_profile (self, self->settings.profile, error);
}

static gboolean
gst_cuda_haar_detect_stop (GstBaseTransform *transform)
{
  GstCudaHaarDetect *self = GST_CUDA_HAAR_DETECT (transform);

  g_mutex_lock (&self->load_lock);
  set_cascade (self, NULL, NULL);
  g_mutex_unlock (&self->load_lock);
  return GST_BASE_TRANSFORM_CLASS (gst_cuda_haar_detect_parent_class)
      ->stop (transform);
}

static void
gst_cuda_haar_detect_interrupt (GstCudaVisionFilter *filter)
{
  GstCudaHaarDetect *self = GST_CUDA_HAAR_DETECT (filter);

  gst_cuda_haar_tracks_forget (self->tracks);
  self->last_full_scan = GST_CLOCK_TIME_NONE;
}

static void
drop_detector (GstCudaHaarDetect *self)
{
  g_clear_pointer (&self->detector, cuv_detector_free);
  g_clear_pointer (&self->detector_cascade, cuv_cascade_unref);
}

static void
gst_cuda_haar_detect_release (GstCudaVisionFilter *filter)
{
  GstCudaHaarDetect *self = GST_CUDA_HAAR_DETECT (filter);

  drop_detector (self);
  g_clear_pointer (&self->painter, cuv_painter_free);
}

static gboolean
ensure_detector (GstCudaHaarDetect *self, CuvCascade *cascade, GError **error)
{
  if (self->detector && cascade == self->detector_cascade)
    return TRUE;
  drop_detector (self);
  self->last_full_scan = GST_CLOCK_TIME_NONE;
  self->detector_cascade = cuv_cascade_ref (cascade);
  self->detector = cuv_detector_new (
      gst_cuda_vision_filter_get_backend (&self->parent), cascade, error);
  return self->detector != NULL;
}

/* Tracks end with their frame size, their profile and their label. */
static void
follow_changes (GstCudaHaarDetect *self, const Job *job)
{
  const GstVideoInfo *info = gst_cuda_vision_filter_get_info (&self->parent);

  if (info->width == self->width && info->height == self->height &&
      !job->is_new_profile && g_strcmp0 (job->settings.label, self->label) == 0)
    return;
  gst_cuda_haar_detect_interrupt (&self->parent);
  self->width = info->width;
  self->height = info->height;
  g_free (self->label);
  self->label = g_strdup (job->settings.label);
}

static gboolean
plan_motion_search (
    GstCudaHaarDetect *self, const Job *job, CuvSearch *search, GError **error)
{
  GstClockTime now = gst_cuda_vision_filter_get_time (&self->parent);
  GstClockTime interval = from_seconds (job->settings.full_scan_interval);

  if (!gst_cuda_vision_get_fields (
          job->buffer, GST_CUDA_VISION_MASK_META_NAME)) {
    g_set_error (error, CUV_ERROR, CUV_ERROR_BAD_INPUT,
        "search=motion needs a foreground mask, but the frame has none. Add "
        "cudabgfg before cudahaardetect.");
    return FALSE;
  }
  if (job->settings.full_scan_interval > 0 &&
      (!GST_CLOCK_TIME_IS_VALID (self->last_full_scan) ||
          now - self->last_full_scan >= interval)) {
    self->last_full_scan = now;
    return TRUE;
  }
  search->mask = gst_cuda_vision_filter_map_mask (&self->parent, error);
  return search->mask != NULL;
}

static CuvRect
box_of (const GstCudaVisionObject *object)
{
  return (CuvRect){ (gint) object->x, (gint) object->y, (gint) object->width,
    (gint) object->height };
}

static gboolean
plan_objects_search (
    GstCudaHaarDetect *self, Job *job, CuvSearch *search, GError **error)
{
  g_autoptr (GArray) upstream =
      gst_cuda_vision_read_objects (job->buffer, self->width, self->height);

  if (!upstream) {
    g_set_error (error, CUV_ERROR, CUV_ERROR_BAD_INPUT,
        "search=objects needs objects to look inside, but the frame has no "
        "objects meta. Add another cudahaardetect, or cudabgfg, before this "
        "one.");
    return FALSE;
  }
  job->parents.boxes = g_array_new (FALSE, FALSE, sizeof (CuvRect));
  job->parents.ids = g_array_new (FALSE, FALSE, sizeof (gint));
  for (guint i = 0; i < upstream->len; i++) {
    const GstCudaVisionObject *object =
        &g_array_index (upstream, GstCudaVisionObject, i);
    CuvRect box = box_of (object);

    if (g_strcmp0 (object->label, job->settings.search_label) == 0) {
      g_array_append_val (job->parents.boxes, box);
      g_array_append_val (job->parents.ids, object->id);
    }
  }
  search->inside_parents = TRUE;
  search->parents = (const CuvRect *) job->parents.boxes->data;
  search->n_parents = job->parents.boxes->len;
  return TRUE;
}

static const CuvDetections *
detect (GstCudaHaarDetect *self, Job *job, GError **error)
{
  static const CuvDetections nothing = { 0 };
  CuvSearch search = { 0 };
  const CuvFrame *frame;

  if (job->settings.search == GST_CUDA_HAAR_SEARCH_MOTION &&
      !plan_motion_search (self, job, &search, error))
    return NULL;
  if (job->settings.search == GST_CUDA_HAAR_SEARCH_OBJECTS &&
      !plan_objects_search (self, job, &search, error))
    return NULL;
  if (search.inside_parents && search.n_parents == 0)
    return &nothing;

  frame = gst_cuda_vision_filter_map_picture (
      &self->parent, GST_CUDA_VISION_ACCESS_LUMA, error);
  if (!frame)
    return NULL;
  return cuv_detector_run (
      self->detector, &job->settings.detector, frame, &search, error);
}

/* Once for each run of frames that lose something. */
static void
warn_of_loss (GstCudaHaarDetect *self, const CuvDetections *found, guint limit)
{
  gboolean truncated = found->truncated || found->n_items > limit;

  if (truncated && !self->was_truncated)
    GST_ELEMENT_WARNING (self, STREAM, FAILED,
        ("A frame has more %s than the limit of %u%s, and the rest are left "
         "out. Raise min-size-width, min-size-height or scale-factor.",
            found->truncated ? "raw hits" : "objects",
            found->truncated ? CUV_MAX_HITS : limit,
            found->truncated ? "" : " (max-objects)"),
        (NULL));
  self->was_truncated = truncated;
}

static gboolean
draw_objects (GstCudaHaarDetect *self, const Job *job, GError **error)
{
  guint n_boxes = job->objects->len;
  guint32 color = cuv_label_color (job->settings.label);
  g_autofree CuvPaintedBox *boxes = g_new (CuvPaintedBox, n_boxes);
  const CuvFrame *frame;

  if (!self->painter)
    self->painter = cuv_painter_new (
        gst_cuda_vision_filter_get_backend (&self->parent), error);
  if (!self->painter)
    return FALSE;
  frame = gst_cuda_vision_filter_map_picture (
      &self->parent, GST_CUDA_VISION_ACCESS_WRITE, error);
  if (!frame)
    return FALSE;

  for (guint i = 0; i < n_boxes; i++) {
    boxes[i].box =
        box_of (&g_array_index (job->objects, GstCudaVisionObject, i));
    boxes[i].color = color;
  }
  cuv_painter_paint (self->painter, frame,
      &(CuvPainting){ .boxes = boxes, .n_boxes = n_boxes });
  return TRUE;
}

static void
report_objects (GstCudaHaarDetect *self, const Job *job)
{
  GstCudaHaarUpdates updates = job->settings.updates;
  guint count = job->objects->len;

  gst_cuda_vision_append_objects (job->buffer, self->width, self->height,
      job->settings.label, (const GstCudaVisionObject *) job->objects->data,
      count);
  if (updates == GST_CUDA_HAAR_UPDATES_EVERY_FRAME ||
      (updates == GST_CUDA_HAAR_UPDATES_ON_CHANGE &&
          count != self->last_count) ||
      (updates == GST_CUDA_HAAR_UPDATES_ON_FACE && count > 0))
    gst_cuda_haar_post_message (
        GST_BASE_TRANSFORM (self), job->buffer, job->objects);
  self->last_count = count;
}

static gboolean
gst_cuda_haar_detect_process (
    GstCudaVisionFilter *filter, GstBuffer *buffer, GError **error)
{
  GstCudaHaarDetect *self = GST_CUDA_HAAR_DETECT (filter);
  g_auto (Job) job = { .buffer = buffer };
  g_autoptr (CuvCascade) cascade = NULL;
  const CuvDetections *found;

  GST_OBJECT_LOCK (self);
  job.settings = gst_cuda_haar_settings_copy (&self->settings);
  cascade = cuv_cascade_ref (self->cascade);
  job.is_new_profile = self->is_new_profile;
  self->is_new_profile = FALSE;
  GST_OBJECT_UNLOCK (self);

  follow_changes (self, &job);
  if (!ensure_detector (self, cascade, error))
    return FALSE;
  found = detect (self, &job, error);
  if (!found)
    return FALSE;
  warn_of_loss (self, found, job.settings.max_objects);

  job.objects = gst_cuda_haar_tracks_update (self->tracks, &job.settings, found,
      &job.parents, gst_cuda_vision_filter_get_time (filter),
      from_seconds (job.settings.hold_time));
  if (job.settings.display && job.objects->len > 0 &&
      !draw_objects (self, &job, error))
    return FALSE;
  report_objects (self, &job);
  return TRUE;
}

static void
gst_cuda_haar_detect_finalize (GObject *object)
{
  GstCudaHaarDetect *self = GST_CUDA_HAAR_DETECT (object);

  g_clear_pointer (&self->cascade, cuv_cascade_unref);
  gst_cuda_haar_settings_clear (&self->settings);
  gst_cuda_haar_tracks_free (self->tracks);
  g_free (self->label);
  g_mutex_clear (&self->load_lock);
  G_OBJECT_CLASS (gst_cuda_haar_detect_parent_class)->finalize (object);
}

static void
gst_cuda_haar_detect_class_init (GstCudaHaarDetectClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstCudaVisionFilterClass *filter_class = GST_CUDA_VISION_FILTER_CLASS (klass);

  object_class->set_property = gst_cuda_haar_detect_set_property;
  object_class->get_property = gst_cuda_vision_setting_get;
  object_class->finalize = gst_cuda_haar_detect_finalize;
  gst_cuda_haar_settings_install (
      object_class, offsetof (GstCudaHaarDetect, settings));

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "Cascade object detector", "Filter/Analyzer/Video",
      "Finds faces and other objects with Haar and LBP cascades",
      "The gst-cudavision authors");

  GST_BASE_TRANSFORM_CLASS (klass)->stop = gst_cuda_haar_detect_stop;
  filter_class->prepare = gst_cuda_haar_detect_prepare;
  GST_DEBUG_CATEGORY_INIT (
      debug_category, "cudahaardetect", 0, "Cascade detection");
  filter_class->log = debug_category;
  filter_class->process = gst_cuda_haar_detect_process;
  filter_class->interrupt = gst_cuda_haar_detect_interrupt;
  filter_class->release = gst_cuda_haar_detect_release;
}

static void
gst_cuda_haar_detect_init (GstCudaHaarDetect *self)
{
  g_mutex_init (&self->load_lock);
  self->tracks = gst_cuda_haar_tracks_new ();
  gst_cuda_vision_settings_set_defaults (self);
}
