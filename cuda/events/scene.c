/* The model's mask is not evidence enough: a method may take a dimmed scene for
 * shadow or raise its thresholds, and grey things look the same in infrared. So
 * the picture's brightness and colour are watched as well. */
#include "events/scene.h"

#include <string.h>

#include "device/vector.h"

/* Of the threshold: a model that marks less has learnt the scene. */
#define FITTING_SHARE 0.75
/* A slight change of light matters once the model marks this share. */
#define UPSET_SHARE 0.1
#define LEAST_CHANGE 4
/* Points this near black or white can show no change, as in letterbox bars. */
#define CLIPPED_MARGIN 8
#define LEAST_UNCLIPPED_SHARE 0.4

/* In infrared all cells have about the same faint tint, if any. */
#define TINT_TOLERANCE 3
#define STRONGEST_TINT 24
#define MOST_COLOR_IN_GRAY 0.02
/* Much of a colour picture is grey too, so this share stands for all of it.
 * Colour that returns must be more than one large figure. */
#define LEAST_COLORFUL_SHARE 0.25
#define LEAST_RETURNING_SHARE 0.75

typedef enum
{
  CHANGE_STRONG, /* by an eighth or more */
  CHANGE_SLIGHT, /* by less than a quarter: more may be somebody in the way */
  CHANGE_ANY,
} Change;

static gdouble
marked_share (const CuvThumbnail *thumbnail)
{
  guint n_marked = 0;

  for (int i = 0; i < CUV_THUMBNAIL_CELLS; i++)
    n_marked += thumbnail->cells[i] >> 24;
  return n_marked / (gdouble) (CUV_THUMBNAIL_CELLS * CUV_THUMBNAIL_POINTS);
}

/* Red's or blue's lead over green. */
static gint
tint_of (guint32 cell, int channel)
{
  return cuv_pixel_channel (cell, channel) - cuv_pixel_channel (cell, 1);
}

static gdouble
colored_share (const CuvThumbnail *thumbnail)
{
  gint blue = 0, red = 0, tolerance;
  guint n_colored = 0;

  for (int i = 0; i < CUV_THUMBNAIL_CELLS; i++) {
    blue += tint_of (thumbnail->cells[i], 0);
    red += tint_of (thumbnail->cells[i], 2);
  }
  blue /= CUV_THUMBNAIL_CELLS;
  red /= CUV_THUMBNAIL_CELLS;
  if (MAX (ABS (blue), ABS (red)) > STRONGEST_TINT)
    blue = red = 0;
  tolerance = TINT_TOLERANCE + MAX (ABS (blue), ABS (red)) / 4;

  for (int i = 0; i < CUV_THUMBNAIL_CELLS; i++)
    n_colored += (ABS (tint_of (thumbnail->cells[i], 0) - blue) > tolerance) |
        (ABS (tint_of (thumbnail->cells[i], 2) - red) > tolerance);
  return n_colored / (gdouble) CUV_THUMBNAIL_CELLS;
}

static gboolean
is_gray (const CuvSceneView *view)
{
  return view->colored_share <= MOST_COLOR_IN_GRAY;
}

/* How far the whole picture has gone to or from grey. In a scene that is grey
 * by nature, colour comes and goes with whoever passes. */
static gdouble
recolored_share (
    const CuvScene *scene, const CuvSceneView *before, const CuvSceneView *now)
{
  gdouble share = ABS (before->colored_share - now->colored_share);

  if (is_gray (now) && !scene->has_been_gray)
    return share / LEAST_COLORFUL_SHARE;
  if (is_gray (before) && scene->is_infrared)
    return share / LEAST_RETURNING_SHARE;
  return 0;
}

/* The share of points that have become brighter, or of those that have become
 * darker. Motion makes some of each. */
CUV_INLINE gdouble
relit_share (const CuvSceneView *before, const CuvSceneView *now, Change kind)
{
  guint16 n_brighter = 0, n_darker = 0;
  guint16 n_unclipped_brighter = 0, n_unclipped_darker = 0, n_telling = 0;

  for (int i = 0; i < CUV_THUMBNAIL_LUMAS; i++) {
    guint8 was = before->lumas[i], is = now->lumas[i];
    guint8 low = MIN (was, is), high = MAX (was, is), change = high - low;
    guint8 eighth = low / 8, quarter = high / 4;
    guint8 changed = (change >= LEAST_CHANGE) &
        ((kind != CHANGE_STRONG) | (change >= eighth)) &
        ((kind != CHANGE_SLIGHT) | (change < quarter));
    guint8 tells = (high >= 2 * CLIPPED_MARGIN) & (low <= 255 - CLIPPED_MARGIN);
    /* More light may well take a bright point to white. */
    guint8 unclipped = tells & (low >= CLIPPED_MARGIN) &
        ((high <= 255 - CLIPPED_MARGIN) | (change <= low));

    n_telling += tells;
    n_brighter += changed & (is > was);
    n_darker += changed & (is < was);
    n_unclipped_brighter += changed & unclipped & (is > was);
    n_unclipped_darker += changed & unclipped & (is < was);
  }
  /* A figure on black changes all points that tell, but from clipped values. */
  return MAX (MAX (n_brighter, n_darker) / (gdouble) CUV_THUMBNAIL_LUMAS,
      MAX (n_unclipped_brighter, n_unclipped_darker) /
          MAX (n_telling, LEAST_UNCLIPPED_SHARE * CUV_THUMBNAIL_LUMAS));
}

/* The largest change of light or colour since one of the earlier frames. */
CUV_VECTORIZED static gdouble
changed_share (const CuvScene *scene, const CuvSceneView *now,
    gboolean is_settling, gboolean is_upset)
{
  gdouble share = 0;

  for (guint i = 0; i < MIN (scene->n_thumbnails, CUV_SCENE_MEMORY); i++) {
    const CuvSceneView *before = &scene->earlier[i];
    gdouble strong =
        relit_share (before, now, is_settling ? CHANGE_ANY : CHANGE_STRONG);
    gdouble slight = is_upset ? relit_share (before, now, CHANGE_SLIGHT) : 0;
    gdouble recolored = recolored_share (scene, before, now);

    share = MAX (MAX (share, recolored), MAX (strong, slight));
  }
  return MIN (share, 1);
}

CuvSceneState
cuv_scene_judge (CuvScene *scene, const CuvThumbnail *thumbnail,
    gdouble threshold, gboolean model_is_ready)
{
  gboolean is_settling =
      scene->has_changed && scene->n_thumbnails < CUV_SCENE_MEMORY;
  gdouble marked = model_is_ready ? marked_share (thumbnail) : 0;
  CuvSceneView view = { .colored_share = colored_share (thumbnail) };
  CuvSceneState state = CUV_SCENE_STEADY;

  memcpy (view.lumas, thumbnail->lumas, sizeof view.lumas);
  /* A young model marks most of a noisy picture. Starting it again for that
   * would keep it young for ever. */
  scene->model_has_fitted |=
      model_is_ready && marked <= threshold * FITTING_SHARE;

  if ((scene->model_has_fitted && marked > threshold) ||
      changed_share (scene, &view, is_settling, marked >= UPSET_SHARE) >
          threshold) {
    state = is_settling ? CUV_SCENE_STILL_CHANGING : CUV_SCENE_CHANGED;
    scene->is_infrared =
        is_gray (&view) && (scene->is_infrared || !scene->has_been_gray);
    scene->has_changed = TRUE;
    scene->model_has_fitted = scene->has_been_gray = FALSE;
    scene->n_thumbnails = 0;
  }
  scene->has_been_gray |= is_gray (&view);
  scene->earlier[scene->n_thumbnails++ % CUV_SCENE_MEMORY] = view;
  return state;
}
