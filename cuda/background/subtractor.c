/* Takes a frame through shrinking, the model, clean-up and learning. */
#include "background/subtractor.h"

#include "events/scene.h"
#include "frame/shrink.h"

#define MAX_DOWNSCALE 8

struct CuvSubtractor
{
  CuvBackend *backend;
  CuvScratch shrunk, background;

  /* These go together, and are made again when their shape changes. */
  const CuvBackgroundMethod *method;
  gpointer model;
  CuvCleaner *cleaner;
  gint width, height;
  gboolean is_gray;

  CuvScene scene;
  gboolean must_reset;
  gboolean is_relearning; /* warming up after a change of scene */
  CuvSubtraction result;
};

CuvSubtractor *
cuv_subtractor_new (CuvBackend *backend)
{
  CuvSubtractor *self = g_new0 (CuvSubtractor, 1);

  self->backend = backend;
  return self;
}

static void
drop_model (CuvSubtractor *self)
{
  if (self->model)
    self->method->free (g_steal_pointer (&self->model));
}

void
cuv_subtractor_free (CuvSubtractor *self)
{
  drop_model (self);
  g_clear_pointer (&self->cleaner, cuv_cleaner_free);
  cuv_backend_release (self->backend, self->shrunk.memory);
  cuv_backend_release (self->backend, self->background.memory);
  g_free (self);
}

gboolean
cuv_subtractor_check (const CuvSubtractorSettings *settings, GError **error)
{
  if (settings->downscale > MAX_DOWNSCALE ||
      __builtin_popcount (settings->downscale) != 1) {
    g_set_error (error, CUV_ERROR, CUV_ERROR_SETTINGS,
        "downscale is %u, but must be 1, 2, 4 or 8", settings->downscale);
    return FALSE;
  }
  return !settings->method->check ||
      settings->method->check (&settings->model, error);
}

static void
forget_scene (CuvSubtractor *self)
{
  self->scene = (CuvScene){ 0 };
  self->is_relearning = FALSE;
}

void
cuv_subtractor_reset (CuvSubtractor *self)
{
  self->must_reset = TRUE;
  forget_scene (self);
}

static gboolean
shrink (CuvSubtractor *self, guint downscale, CuvFrame *frame, GError **error)
{
  gint width = CUV_DIV_UP (frame->width, (gint) downscale);
  gint height = CUV_DIV_UP (frame->height, (gint) downscale);
  gint stride = CUV_ROUND_UP (width, 4);
  CuvShrinkArgs args = { .from = *frame, .shift = __builtin_ctz (downscale) };
  gpointer memory = cuv_backend_reserve (self->backend, &self->shrunk,
      sizeof (guint32) * stride * height, "the downscaled picture", error);

  if (!memory)
    return FALSE;
  args.to = frame->model == CUV_COLOR_GRAY
      ? cuv_frame_wrap_gray (memory, stride, width, height)
      : cuv_frame_wrap_pixels (memory, stride, width, height);
  cuv_frame_shrink (self->backend, &args);
  *frame = args.to;
  return TRUE;
}

static gboolean
model_fits (const CuvSubtractor *self, const CuvSubtractorSettings *settings,
    const CuvFrame *frame)
{
  return self->model && self->cleaner && self->method == settings->method &&
      self->width == frame->width && self->height == frame->height &&
      self->is_gray == (frame->model == CUV_COLOR_GRAY) &&
      (!self->method->fits ||
          self->method->fits (self->model, &settings->model));
}

static const gchar *
find_restart_cause (const CuvSubtractor *self,
    const CuvSubtractorSettings *settings, const CuvFrame *frame)
{
  if (!self->model)
    return "there is none yet";
  if (!model_fits (self, settings, frame))
    return "its method, size or shape has changed";
  if (!self->must_reset)
    return NULL;
  return self->is_relearning ? "the scene has changed" : "it was reset";
}

static gboolean
make_model (CuvSubtractor *self, const CuvSubtractorSettings *settings,
    const CuvFrame *frame, GError **error)
{
  const CuvBackgroundMethod *method = settings->method;

  g_clear_pointer (&self->cleaner, cuv_cleaner_free);
  if (self->model && self->method == method && method->reshape) {
    if (!method->reshape (self->model, &settings->model, frame, error))
      drop_model (self);
  } else {
    drop_model (self);
    self->method = method;
    self->model =
        method->create (self->backend, &settings->model, frame, error);
  }
  if (!self->model)
    return FALSE;

  self->width = frame->width;
  self->height = frame->height;
  self->is_gray = frame->model == CUV_COLOR_GRAY;
  self->must_reset = FALSE;
  forget_scene (self);
  self->cleaner =
      cuv_cleaner_new (self->backend, frame->width, frame->height, error);
  return self->cleaner != NULL;
}

/* A frozen model must not relearn. */
static gboolean
watches_scene (const CuvSubtractorSettings *settings)
{
  return settings->scene_change_threshold > 0 &&
      settings->model.learning_rate != 0;
}

static gboolean
queue_model (CuvSubtractor *self, const CuvSubtractorSettings *settings,
    const CuvFrame *frame, const CuvMask *mask, GError **error)
{
  CuvModelSettings model = settings->model;
  const CuvBits *foreground;

  /* Shadows that are marked 255 are foreground to every later stage. */
  if (settings->cleaner.shadow_value == CUV_MASK_FOREGROUND)
    model.detect_shadows = FALSE;
  /* A slow fixed rate would leave the camera blind for minutes. */
  if (self->is_relearning && model.learning_rate > 0)
    model.learning_rate = -1;
  if (self->must_reset)
    self->method->reset (self->model);
  /* In place of the frame that showed the change, too late to be learnt. */
  if (self->must_reset && self->is_relearning)
    self->method->classify (
        self->model, &model, frame, cuv_cleaner_get_input (self->cleaner));
  self->must_reset = FALSE;

  self->method->classify (
      self->model, &model, frame, cuv_cleaner_get_input (self->cleaner));
  foreground = cuv_cleaner_run (self->cleaner, &settings->cleaner,
      watches_scene (settings) ? frame : NULL, mask, error);
  if (!foreground)
    return FALSE;
  if (self->method->learn)
    self->method->learn (self->model, &model, frame, foreground);
  cuv_backend_submit (self->backend);
  self->result.is_warming_up =
      self->method->is_warming_up (self->model, &model);
  return TRUE;
}

/* Until the new scene is learnt the mask is empty, not all foreground. */
static void
follow_scene (CuvSubtractor *self, const CuvSubtractorSettings *settings,
    const CuvMask *mask)
{
  gboolean is_covered = self->method->is_covered &&
      self->method->is_covered (self->model, &settings->model);
  /* No change is of more than the whole picture. */
  gdouble threshold = is_covered ? 1 : settings->scene_change_threshold;
  CuvSubtraction *result = &self->result;
  CuvSceneState state =
      cuv_scene_judge (&self->scene, cuv_cleaner_get_thumbnail (self->cleaner),
          threshold, !result->is_warming_up);

  self->must_reset = state != CUV_SCENE_STEADY;
  self->is_relearning =
      self->must_reset || (self->is_relearning && result->is_warming_up);
  result->scene_changed = state == CUV_SCENE_CHANGED;
  if (!self->is_relearning)
    return;
  result->is_warming_up = TRUE;
  result->summary = (CuvMaskSummary){ 0 };
  cuv_backend_clear (self->backend, mask->data,
      (gsize) mask->stride * (mask->height - 1) + mask->width);
}

gboolean
cuv_subtractor_start (CuvSubtractor *self,
    const CuvSubtractorSettings *settings, const CuvFrame *frame,
    const CuvMask *mask, GError **error)
{
  CuvFrame input = *frame;

  if (settings->downscale > 1 &&
      !shrink (self, settings->downscale, &input, error))
    return FALSE;
  self->result.restart_cause = find_restart_cause (self, settings, &input);
  if (!model_fits (self, settings, &input) &&
      !make_model (self, settings, &input, error))
    return FALSE;
  return queue_model (self, settings, &input, mask, error);
}

const CuvSubtraction *
cuv_subtractor_finish (CuvSubtractor *self,
    const CuvSubtractorSettings *settings, const CuvMask *mask, GError **error)
{
  if (!cuv_backend_finish (self->backend, error))
    return NULL;
  self->result.summary = *cuv_cleaner_get_summary (self->cleaner);
  self->result.scene_changed = FALSE;
  if (watches_scene (settings))
    follow_scene (self, settings, mask);
  else
    forget_scene (self);
  return &self->result;
}

gboolean
cuv_subtractor_show (CuvSubtractor *self, const CuvSubtractorSettings *settings,
    CuvOutput output, const CuvFrame *frame, const CuvMask *mask,
    GError **error)
{
  CuvOutputArgs args = {
    .frame = *frame,
    .output = output,
    .mask = *mask,
    .shift = __builtin_ctz (settings->downscale),
  };

  if (output == CUV_OUTPUT_BACKGROUND) {
    guint32 *pixels = cuv_backend_reserve (self->backend, &self->background,
        sizeof (guint32) * self->width * self->height, "the background image",
        error);

    if (!pixels)
      return FALSE;
    self->method->render (self->model, &settings->model, pixels);
    args.background = pixels;
  }
  cuv_output_write (self->backend, &args);
  return TRUE;
}
