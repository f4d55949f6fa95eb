/* Moving the scene is costly, so a shift is left to the scene's margin until it
 * lasts or nears the end of the search. */
#include "background/adaptive/camera.h"

#define DRIFT_FRAMES 8
#define SWING_FRAMES 12
#define SETTLING_FRAMES 40
/* 65536 over the golden ratio, whose multiples spread most evenly. */
#define GOLDEN_STEP 40503

/* A zoom must show across the picture at first. To go on, it need only fit. */
static CuvZoom
find_zoom (const CuvCamera *camera, const CuvFit *fit)
{
  for (CuvZoom zoom = CUV_ZOOM_OUT; zoom <= CUV_ZOOM_IN; zoom += 2) {
    CuvDistrictCosts costs;
    gboolean goes_on = camera->zooming && zoom == camera->last_zoom;
    gint saving = 0;

    for (gint i = 0; i < CUV_DISTRICTS; i++) {
      costs.unmoved[i] = fit->districts[i].zoom_costs[CUV_ZOOM_NONE];
      costs.moved[i] = fit->districts[i].zoom_costs[zoom];
      saving += costs.unmoved[i] - costs.moved[i];
    }
    if (goes_on ? saving > 0 : cuv_districts_approve (&costs))
      return zoom;
  }
  return CUV_ZOOM_NONE;
}

static gint
length_of (CuvOffset offset)
{
  return MAX (ABS (offset.x), ABS (offset.y));
}

/* Whether the next step would take a steady pan out of reach. */
static gboolean
is_sweeping (CuvCamera *camera, CuvOffset shift, gint reach)
{
  CuvOffset step = { shift.x - camera->last_shift.x,
    shift.y - camera->last_shift.y };
  CuvOffset next = { shift.x + step.x, shift.y + step.y };
  gint agreement = step.x * camera->last_step.x + step.y * camera->last_step.y;

  camera->shaking =
      agreement < 0 ? SETTLING_FRAMES : MAX (camera->shaking - 1, 0);
  camera->last_shift = shift;
  if (length_of (step) > 0)
    camera->last_step = step;
  return !camera->shaking && agreement > 0 && 3 * length_of (next) > 2 * reach;
}

/* Keeps the middle of the picture's @side in place while the scale changes. */
static gint
origin_for (const CuvAdaptiveJob *job, gint side, gint scale, gint pan)
{
  return (2 * job->scene.margin + side - 1) * (65536 - scale) / 2 - pan * 65536;
}

gboolean
cuv_camera_follow (CuvCamera *camera, const CuvAdaptiveJob *job,
    gboolean is_hidden, CuvAdaptiveMove *move, CuvOffset *panned)
{
  CuvOffset shift = job->fit->shift, *drift = &camera->drift;
  CuvZoom zoom = find_zoom (camera, job->fit);
  gint reach = job->search_reach * job->search_step;
  /* A step fits best from about half its size on. */
  gint zoom_size = job->zoom_step * 3 / 4;
  gint rounding = 1 << 15;

  camera->zooming = MAX (camera->zooming - 1, 0);
  camera->swinging = MAX (camera->swinging - 1, 0);
  if (is_hidden)
    return FALSE;
  if (3 * length_of (shift) > reach)
    camera->swinging = SWING_FRAMES;
  drift->x += (256 * shift.x - drift->x) / DRIFT_FRAMES;
  drift->y += (256 * shift.y - drift->y) / DRIFT_FRAMES;

  gboolean sweeps = is_sweeping (camera, shift, reach);

  if (zoom != CUV_ZOOM_NONE) {
    /* Places move by whole pixels. Rounding at another point each time keeps
     * the errors from adding up. */
    rounding = (gint) ((rounding + camera->n_zooms++ * GOLDEN_STEP) & 0xffff);
    camera->zooming = SETTLING_FRAMES;
    camera->last_zoom = zoom;
    *panned = shift;
  } else if (sweeps) {
    *panned = shift;
  } else if (3 * length_of (*drift) > 256 * reach ||
      6 * length_of (shift) > 5 * reach) {
    panned->x = (2 * shift.x + drift->x / 256) / 3;
    panned->y = (2 * shift.y + drift->y / 256) / 3;
  } else {
    return FALSE;
  }

  camera->last_shift.x -= panned->x;
  camera->last_shift.y -= panned->y;
  drift->x -= 256 * panned->x;
  drift->y -= 256 * panned->y;
  move->scale = 65536 - ((gint) zoom - CUV_ZOOM_NONE) * zoom_size;
  move->origin.x =
      origin_for (job, job->frame.width, move->scale, panned->x) + rounding;
  move->origin.y =
      origin_for (job, job->frame.height, move->scale, panned->y) + rounding;
  return TRUE;
}
