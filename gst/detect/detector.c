/* The way of a frame through a detector, and the life of its model. */
#include "detect/detector.h"

#include "base/settings.h"
#include "detect/message.h"
#include "detect/orientation.h"
#include "detect/tracks.h"
#include "meta/writer.h"
#include "paint/painter.h"

#define PROP_MODEL offsetof (GstCudaVisionDetector, model_name)
#define CLASS(self) ((GstCudaVisionDetectorClass *) G_OBJECT_GET_CLASS (self))
#define GST_CAT_DEFAULT (CLASS (self)->filter.log)

/* Counted, as a frame may still be using it when another is set. */
typedef struct
{
  gpointer data;
  GDestroyNotify free_data;
} Model;

typedef struct
{
  /* Held while a model loads, which is too slow for the object lock. */
  GMutex load_lock;

  /* Under the object lock. Changing the model or its name takes both locks. */
  Model *model; /* for the next frame; NULL while stopped */
  gboolean has_new_name; /* since the last frame */

  /* The rest belongs to the streaming thread. */
  Model *open_model;
  GstCudaVisionOrientation orientation;
  CuvView view;
  CuvScratch picture_memory, mask_memory;
  CuvFrame picture;
  CuvMask mask;
  GstCudaVisionResults results;
  GstCudaVisionTracks *tracks;
  GstCudaVisionDetectorSettings settings; /* of the newest frame */
  CuvPainter *painter;
  GstCudaVisionWriter *writer;
  guint last_count;
  gboolean was_over_limit;
} GstCudaVisionDetectorPrivate;

#define parent_class gst_cuda_vision_detector_parent_class
G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (GstCudaVisionDetector,
    gst_cuda_vision_detector, GST_TYPE_CUDA_VISION_FILTER)
#define PRIVATE(self) \
  ((GstCudaVisionDetectorPrivate *) \
          gst_cuda_vision_detector_get_instance_private ( \
              (GstCudaVisionDetector *) (self)))

static void
model_clear (gpointer data)
{
  const Model *model = data;

  model->free_data (model->data);
}

static void
model_unref (Model *model)
{
  g_atomic_rc_box_release_full (model, model_clear);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Model, model_unref)

/* Takes @model. Call with the load lock. */
static void
replace_model (GstCudaVisionDetector *self, Model *model, const gchar *name)
{
  GstCudaVisionDetectorPrivate *priv = PRIVATE (self);
  g_autoptr (Model) old = priv->model;

  GST_OBJECT_LOCK (self);
  priv->model = model;
  priv->has_new_name |= g_strcmp0 (name, self->model_name) != 0;
  GST_OBJECT_UNLOCK (self);
}

/* Call with the load lock. */
static gboolean
load_model (GstCudaVisionDetector *self, const gchar *name, GError **error)
{
  Model model = { CLASS (self)->load_model (name ? name : "", error),
    CLASS (self)->free_model };

  if (model.data)
    replace_model (self, g_atomic_rc_box_dup (sizeof model, &model), name);
  return model.data != NULL;
}

/* The caller's thread reads the file, so frames flow on meanwhile. */
static void
set_model_name (
    GstCudaVisionDetector *self, const GValue *value, GParamSpec *pspec)
{
  GstCudaVisionDetectorPrivate *priv = PRIVATE (self);
  g_autoptr (GError) error = NULL;

  g_mutex_lock (&priv->load_lock);
  if (!priv->model || load_model (self, g_value_get_string (value), &error))
    gst_cuda_vision_setting_set (G_OBJECT (self), PROP_MODEL, value, pspec);
  g_mutex_unlock (&priv->load_lock);

  if (error)
    GST_ELEMENT_WARNING (self, RESOURCE, READ,
        ("The previous %s stays in use. %s", CLASS (self)->model_noun,
            error->message),
        (NULL));
}

static void
gst_cuda_vision_detector_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  if (id == PROP_MODEL)
    set_model_name ((GstCudaVisionDetector *) object, value, pspec);
  else
    gst_cuda_vision_setting_set (object, id, value, pspec);
}

static gboolean
gst_cuda_vision_detector_prepare (GstCudaVisionFilter *filter, GError **error)
{
  GstCudaVisionDetector *self = (GstCudaVisionDetector *) filter;
  GstCudaVisionDetectorPrivate *priv = PRIVATE (self);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&priv->load_lock);

  priv->last_count = 0;
  priv->was_over_limit = FALSE;
  return load_model (self, self->model_name, error);
}

static gboolean
gst_cuda_vision_detector_stop (GstBaseTransform *transform)
{
  GstCudaVisionDetectorPrivate *priv = PRIVATE (transform);

  g_mutex_lock (&priv->load_lock);
  replace_model ((GstCudaVisionDetector *) transform, NULL, NULL);
  g_mutex_unlock (&priv->load_lock);
  gst_cuda_vision_orientation_clear (&priv->orientation);
  return GST_BASE_TRANSFORM_CLASS (parent_class)->stop (transform);
}

static gboolean
gst_cuda_vision_detector_sink_event (
    GstBaseTransform *transform, GstEvent *event)
{
  gst_cuda_vision_orientation_observe (
      &PRIVATE (transform)->orientation, transform->sinkpad, event);
  return GST_BASE_TRANSFORM_CLASS (parent_class)->sink_event (transform, event);
}

static void
gst_cuda_vision_detector_interrupt (GstCudaVisionFilter *filter)
{
  gst_cuda_vision_tracks_forget (PRIVATE (filter)->tracks);
}

static void
close_model (GstCudaVisionDetector *self)
{
  if (PRIVATE (self)->open_model)
    CLASS (self)->close (self);
  g_clear_pointer (&PRIVATE (self)->open_model, model_unref);
}

static void
gst_cuda_vision_detector_release (GstCudaVisionFilter *filter)
{
  GstCudaVisionDetectorPrivate *priv = PRIVATE (filter);
  CuvBackend *backend = gst_cuda_vision_filter_get_backend (filter);

  close_model ((GstCudaVisionDetector *) filter);
  g_clear_pointer (&priv->painter, cuv_painter_free);
  cuv_backend_release (backend, priv->picture_memory.memory);
  cuv_backend_release (backend, priv->mask_memory.memory);
  priv->picture_memory = priv->mask_memory = (CuvScratch){ 0 };
}

const CuvView *
gst_cuda_vision_detector_get_view (GstCudaVisionDetector *self)
{
  return &PRIVATE (self)->view;
}

const CuvFrame *
gst_cuda_vision_detector_map_picture (
    GstCudaVisionDetector *self, GstCudaVisionAccess access, GError **error)
{
  GstCudaVisionDetectorPrivate *priv = PRIVATE (self);
  const CuvFrame *stored =
      gst_cuda_vision_filter_map_picture (&self->parent, access, error);

  if (!stored || cuv_view_is_plain (&priv->view))
    return stored;
  return cuv_view_draw (&priv->view,
             gst_cuda_vision_filter_get_backend (&self->parent), stored,
             access == GST_CUDA_VISION_ACCESS_LUMA, &priv->picture_memory,
             &priv->picture, error)
      ? &priv->picture
      : NULL;
}

/* A mask may have any size, so it is turned but not stretched. */
const CuvMask *
gst_cuda_vision_detector_map_mask (GstCudaVisionDetector *self, GError **error)
{
  GstCudaVisionDetectorPrivate *priv = PRIVATE (self);
  const CuvMask *mask = gst_cuda_vision_filter_map_mask (&self->parent, error);
  CuvView view = priv->view;
  CuvFrame stored, shown;

  if (!mask)
    return NULL;
  view.width = view.stretched_width = mask->width;
  view.height = view.stretched_height = mask->height;
  if (cuv_view_is_plain (&view))
    return mask;
  stored =
      cuv_frame_wrap_gray (mask->data, mask->stride, mask->width, mask->height);
  if (!cuv_view_draw (&view, gst_cuda_vision_filter_get_backend (&self->parent),
          &stored, TRUE, &priv->mask_memory, &shown, error))
    return NULL;
  priv->mask = (CuvMask){ shown.component[0].data, shown.width, shown.height,
    shown.component[0].stride };
  return &priv->mask;
}

/* Takes over what has been set since the last frame. */
static gboolean
begin_frame (GstCudaVisionDetector *self, GError **error)
{
  GstCudaVisionDetectorPrivate *priv = PRIVATE (self);
  const GstVideoInfo *info = gst_cuda_vision_filter_get_info (&self->parent);
  g_autofree gchar *last_label = priv->settings.label;
  g_autoptr (Model) model = NULL;
  gboolean has_new_name;

  GST_OBJECT_LOCK (self);
  priv->settings = self->settings;
  priv->settings.label = gst_cuda_vision_copy_label (self->settings.label);
  model = g_atomic_rc_box_acquire (priv->model);
  has_new_name = priv->has_new_name;
  priv->has_new_name = FALSE;
  GST_OBJECT_UNLOCK (self);

  /* Tracks end with their frame size, their model and their label. */
  if (info->width != priv->view.width || info->height != priv->view.height ||
      has_new_name || g_strcmp0 (priv->settings.label, last_label) != 0)
    CLASS (self)->filter.interrupt (&self->parent);
  priv->view = gst_cuda_vision_orientation_get_view (
      &priv->orientation, priv->settings.direction, info);
  gst_cuda_vision_results_reset (&priv->results, priv->settings.max_objects);

  if (model == priv->open_model)
    return TRUE;
  close_model (self);
  if (!CLASS (self)->open (self, model->data, error))
    return FALSE;
  priv->open_model = g_steal_pointer (&model);
  return TRUE;
}

/* Once for each run of frames that lose something. */
static void
warn_of_loss (GstCudaVisionDetector *self)
{
  GstCudaVisionDetectorPrivate *priv = PRIVATE (self);
  const GstCudaVisionDetectorClass *klass = CLASS (self);
  gboolean of_hits = priv->results.has_too_many_hits;
  gboolean is_over_limit = of_hits || priv->results.has_too_many_objects;

  if (is_over_limit && !priv->was_over_limit)
    GST_ELEMENT_WARNING (self, STREAM, FAILED,
        ("A frame has more %s than the limit of %u%s, and the rest are left "
         "out. %s",
            of_hits ? klass->hits_noun : "objects",
            of_hits ? klass->max_hits : priv->settings.max_objects,
            of_hits ? "" : " (max-objects)", klass->limit_advice),
        (NULL));
  priv->was_over_limit = is_over_limit;
}

static gboolean
draw_objects (
    GstCudaVisionDetector *self, const GArray *objects, GError **error)
{
  GstCudaVisionDetectorPrivate *priv = PRIVATE (self);
  guint32 color = cuv_label_color (priv->settings.label);
  g_autofree CuvPaintedBox *boxes = g_new (CuvPaintedBox, objects->len);
  const CuvFrame *frame;

  if (!priv->painter)
    priv->painter = cuv_painter_new (
        gst_cuda_vision_filter_get_backend (&self->parent), error);
  if (!priv->painter)
    return FALSE;
  frame = gst_cuda_vision_filter_map_picture (
      &self->parent, GST_CUDA_VISION_ACCESS_WRITE, error);
  if (!frame)
    return FALSE;

  for (guint i = 0; i < objects->len; i++) {
    boxes[i].box = g_array_index (objects, GstCudaVisionFinding, i).box;
    boxes[i].color = color;
  }
  return cuv_painter_paint (priv->painter, frame,
      &(CuvPainting){ .boxes = boxes, .n_boxes = objects->len }, error);
}

static void
report_objects (
    GstCudaVisionDetector *self, GstBuffer *buffer, const GArray *objects)
{
  GstCudaVisionDetectorPrivate *priv = PRIVATE (self);
  const GstCudaVisionResults *results = &priv->results;
  GstCudaVisionUpdates updates = priv->settings.updates;
  guint count = objects->len;

  gst_cuda_vision_writer_append (priv->writer, buffer,
      &(GstCudaVisionReport){ .width = priv->view.width,
          .height = priv->view.height,
          .label = priv->settings.label,
          .findings = (const GstCudaVisionFinding *) objects->data,
          .n_findings = count,
          .is_cut_short = results->has_too_many_objects ||
              results->has_too_many_hits || results->is_incomplete,
          .is_inside_objects = results->is_inside_objects });
  if (updates == GST_CUDA_VISION_UPDATES_EVERY_FRAME ||
      (updates == GST_CUDA_VISION_UPDATES_ON_CHANGE &&
          count != priv->last_count) ||
      (updates == GST_CUDA_VISION_UPDATES_ON_FACE && count > 0))
    gst_cuda_vision_post_faces (GST_BASE_TRANSFORM (self), buffer, objects);
  priv->last_count = count;
}

static gboolean
gst_cuda_vision_detector_process (
    GstCudaVisionFilter *filter, GstBuffer *buffer, GError **error)
{
  GstCudaVisionDetector *self = (GstCudaVisionDetector *) filter;
  GstCudaVisionDetectorPrivate *priv = PRIVATE (self);
  g_autoptr (GArray) objects = NULL;

  if (!begin_frame (self, error) ||
      !CLASS (self)->search (self, buffer, &priv->results, error))
    return FALSE;
  warn_of_loss (self);
  gst_cuda_vision_results_store (&priv->results, &priv->view);

  objects = gst_cuda_vision_tracks_update (priv->tracks, &priv->results,
      gst_cuda_vision_filter_get_time (filter),
      gst_cuda_vision_time_from_seconds (priv->settings.hold_time));
  if (priv->settings.display && objects->len > 0 &&
      !draw_objects (self, objects, error))
    return FALSE;
  report_objects (self, buffer, objects);
  return TRUE;
}

static void
gst_cuda_vision_detector_finalize (GObject *object)
{
  GstCudaVisionDetector *self = (GstCudaVisionDetector *) object;
  GstCudaVisionDetectorPrivate *priv = PRIVATE (self);

  g_clear_pointer (&priv->model, model_unref);
  gst_cuda_vision_orientation_clear (&priv->orientation);
  gst_cuda_vision_results_clear (&priv->results);
  gst_cuda_vision_tracks_free (priv->tracks);
  gst_cuda_vision_writer_free (priv->writer);
  g_free (priv->settings.label);
  g_free (self->settings.label);
  g_free (self->model_name);
  g_mutex_clear (&priv->load_lock);
  G_OBJECT_CLASS (parent_class)->finalize (object);
}

void
gst_cuda_vision_detector_class_install_model (
    GstCudaVisionDetectorClass *klass, GParamSpec *pspec)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->set_property = gst_cuda_vision_detector_set_property;
  object_class->get_property = gst_cuda_vision_setting_get;
  g_object_class_install_property (object_class, PROP_MODEL, pspec);
}

static void
gst_cuda_vision_detector_class_init (GstCudaVisionDetectorClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);

  object_class->set_property = gst_cuda_vision_setting_set;
  object_class->get_property = gst_cuda_vision_setting_get;
  object_class->finalize = gst_cuda_vision_detector_finalize;
  gst_cuda_vision_detector_settings_install (
      object_class, offsetof (GstCudaVisionDetector, settings));

  transform_class->stop = gst_cuda_vision_detector_stop;
  transform_class->sink_event = gst_cuda_vision_detector_sink_event;
  klass->filter.prepare = gst_cuda_vision_detector_prepare;
  klass->filter.process = gst_cuda_vision_detector_process;
  klass->filter.interrupt = gst_cuda_vision_detector_interrupt;
  klass->filter.release = gst_cuda_vision_detector_release;
}

static void
gst_cuda_vision_detector_init (GstCudaVisionDetector *self)
{
  GstCudaVisionDetectorPrivate *priv = PRIVATE (self);

  g_mutex_init (&priv->load_lock);
  gst_cuda_vision_results_init (&priv->results);
  priv->tracks = gst_cuda_vision_tracks_new ();
  priv->writer = gst_cuda_vision_writer_new (GST_ELEMENT (self));
  gst_cuda_vision_settings_set_defaults (self);
}
