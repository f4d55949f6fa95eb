/* The model's mask is not evidence enough: a method may take a dimmed scene for
 * shadow or raise its thresholds, and grey things look the same in infrared. So
 * the picture's brightness and colour are watched as well. */
#include "events/scene.h"

#include <string.h>

/* A point's luma has changed slightly by this many levels, and strongly if also
 * by an eighth. */
#define SLIGHT_CHANGE 4
/* A slight change matters once the model marks this share of the picture. */
#define UPSET_SHARE 0.1
/* Points this near black or white show no change, as in letterbox bars. They
 * are left out, but only up to a share: a figure on black is not the whole
 * scene.
 */
#define CLIPPED_MARGIN 8
#define LEAST_TELLING_SHARE 0.75
/* The spread of a cell's channels: at most this in infrared, despite coding. */
#define GRAY_SPREAD 2
#define GRAY_PICTURE_SHARE 0.98

static gdouble
marked_share (const CuvSurvey *survey)
{
  guint n_marked = 0;

  for (int i = 0; i < CUV_SURVEY_CELLS; i++)
    n_marked += survey->cells[i] >> 24;
  return n_marked / (gdouble) (CUV_SURVEY_CELLS * CUV_SURVEY_POINTS);
}

static gdouble
gray_share (const CuvSurvey *survey)
{
  guint n_gray = 0;

  for (int i = 0; i < CUV_SURVEY_CELLS; i++) {
    gint blue = cuv_pixel_channel (survey->cells[i], 0);
    gint green = cuv_pixel_channel (survey->cells[i], 1);
    gint red = cuv_pixel_channel (survey->cells[i], 2);

    n_gray += cuv_max (cuv_max (red, green), blue) -
            cuv_min (cuv_min (red, green), blue) <=
        GRAY_SPREAD;
  }
  return n_gray / (gdouble) CUV_SURVEY_CELLS;
}

/* The share of cells that have gained or lost colour, if the whole picture has
 * gone to or from grey. */
static gdouble
recolored_share (const CuvSceneView *before, const CuvSceneView *now)
{
  if (MAX (before->gray_share, now->gray_share) < GRAY_PICTURE_SHARE)
    return 0;
  return ABS (before->gray_share - now->gray_share) / LEAST_TELLING_SHARE;
}

/* The share of points that have become brighter, or of those that have become
 * darker. Motion makes some of each. */
static gdouble
relit_share (
    const CuvSceneView *before, const CuvSceneView *now, gboolean strongly)
{
  gint shift = strongly ? 3 : 8;
  guint16 n_brighter = 0, n_darker = 0, n_telling = 0;

  for (int i = 0; i < CUV_SURVEY_LUMAS; i++) {
    guint8 was = before->lumas[i], is = now->lumas[i];
    guint8 low = MIN (was, is), high = MAX (was, is), eighth = low >> shift;
    guint8 tells = (high >= CLIPPED_MARGIN) & (low <= 255 - CLIPPED_MARGIN);
    guint8 changed =
        tells & ((guint8) (high - low) >= MAX (SLIGHT_CHANGE, eighth));

    n_telling += tells;
    n_brighter += changed & (is > was);
    n_darker += changed & (is < was);
  }
  return MAX (n_brighter, n_darker) /
      MAX (n_telling, LEAST_TELLING_SHARE * CUV_SURVEY_LUMAS);
}

CuvSceneState
cuv_scene_judge (CuvScene *scene, const CuvSurvey *survey, gdouble threshold,
    gboolean model_is_ready)
{
  gboolean is_settling =
      scene->has_changed && scene->n_surveys < CUV_SCENE_MEMORY;
  gdouble share = model_is_ready ? marked_share (survey) : 0;
  gboolean strongly = !is_settling && share < UPSET_SHARE;
  CuvSceneView view = { .gray_share = gray_share (survey) };
  CuvSceneState state = CUV_SCENE_STEADY;

  memcpy (view.lumas, survey->lumas, sizeof view.lumas);
  for (guint i = 0; i < MIN (scene->n_surveys, CUV_SCENE_MEMORY); i++) {
    gdouble relit = relit_share (&scene->earlier[i], &view, strongly);
    gdouble recolored = recolored_share (&scene->earlier[i], &view);

    share = MAX (share, MAX (relit, recolored));
  }
  if (MIN (share, 1) > threshold) {
    state = is_settling ? CUV_SCENE_STILL_CHANGING : CUV_SCENE_CHANGED;
    scene->has_changed = TRUE;
    scene->n_surveys = 0;
  }
  scene->earlier[scene->n_surveys++ % CUV_SCENE_MEMORY] = view;
  return state;
}
