/* Lists the levels of OpenCV's scan and of NCV's. */
#include "cascade/pyramid.h"

#include <math.h>

/* Bounds the search for levels, most of which size limits may leave out. */
#define MAX_CANDIDATES (64 * CUV_MAX_LEVELS)
#define OPENCV_STRIPE_WIDTH 32

typedef struct
{
  const CuvPreparedCascade *prepared;
  const CuvDetectorSettings *settings;
  CuvRect area;
  gfloat scales[CUV_MAX_LEVELS];
  guint n_scales;
} Pyramid;

static gint
scaled (gint size, gfloat scale)
{
  return (gint) rintf ((gfloat) size * scale);
}

static gboolean
size_is_wanted (const Pyramid *pyramid, gfloat scale)
{
  const CuvDetectorSettings *settings = pyramid->settings;
  gint width = scaled (pyramid->prepared->width, scale);
  gint height = scaled (pyramid->prepared->height, scale);

  return width >= settings->min_width && height >= settings->min_height &&
      width <=
      (settings->max_width > 0 ? settings->max_width : pyramid->area.width) &&
      height <=
      (settings->max_height > 0 ? settings->max_height : pyramid->area.height);
}

/* FALSE if there are too many. */
static gboolean
offer_scale (Pyramid *pyramid, gfloat scale)
{
  if (!size_is_wanted (pyramid, scale))
    return TRUE;
  if (pyramid->n_scales == CUV_MAX_LEVELS)
    return FALSE;
  pyramid->scales[pyramid->n_scales++] = scale;
  return TRUE;
}

static gdouble
distance_from_min_size (const Pyramid *pyramid, gfloat scale)
{
  gdouble x = scaled (pyramid->prepared->width, scale);
  gdouble y = scaled (pyramid->prepared->height, scale);

  x -= pyramid->settings->min_width;
  y -= pyramid->settings->min_height;
  return x * x + y * y;
}

static gboolean
choose_fair_scales (Pyramid *pyramid)
{
  gdouble factor = 1, least_distance = INFINITY;
  gfloat nearest = 0;

  for (gint n = 0;
       rint (pyramid->prepared->width * factor) <= pyramid->area.width &&
       rint (pyramid->prepared->height * factor) <= pyramid->area.height;
       n++) {
    gdouble distance = distance_from_min_size (pyramid, (gfloat) factor);

    if (n == MAX_CANDIDATES || !offer_scale (pyramid, (gfloat) factor))
      return FALSE;
    if (distance < least_distance) {
      least_distance = distance;
      nearest = (gfloat) factor;
    }
    factor *= pyramid->settings->scale_factor;
  }
  if (pyramid->n_scales == 0 && nearest > 0)
    pyramid->scales[pyramid->n_scales++] = nearest;
  return TRUE;
}

static gboolean
choose_integer_scales (Pyramid *pyramid)
{
  gint largest =
      MIN ((pyramid->area.width + 1) / (pyramid->prepared->width + 1),
          (pyramid->area.height + 1) / (pyramid->prepared->height + 1));
  gfloat factor = 1, last = 0;

  for (gint n = 0; floorf (factor) <= (gfloat) largest; n++) {
    if (n == MAX_CANDIDATES)
      return FALSE;
    if (floorf (factor) != last && !offer_scale (pyramid, floorf (factor)))
      return FALSE;
    last = floorf (factor);
    factor *= (gfloat) pyramid->settings->scale_factor;
  }
  return TRUE;
}

/* The side of a level, in pixels. */
static gint
shrink (const Pyramid *pyramid, gint size, gfloat scale)
{
  if (pyramid->settings->scaling == CUV_SCALING_INTEGER)
    return (size + 1) / (gint) scale - 1;
  return (gint) rintf ((gfloat) size / scale);
}

/* OpenCV shares the rows out in stripes, which can miss the last one. */
static gint
rows_in_stripes (const Pyramid *pyramid, gint rows, gint step)
{
  gint first_width = shrink (pyramid, pyramid->area.width, pyramid->scales[0]);
  gint stripes = MAX (1,
      CUV_DIV_UP (
          first_width - pyramid->prepared->width + 1, OPENCV_STRIPE_WIDTH));

  return MIN (
      rows, stripes * step * MAX (1, CUV_DIV_UP (rows / step, stripes)));
}

static void
append_level (const Pyramid *pyramid, gfloat scale, GArray *levels)
{
  const CuvPreparedCascade *prepared = pyramid->prepared;
  gint width = shrink (pyramid, pyramid->area.width, scale);
  gint height = shrink (pyramid, pyramid->area.height, scale);
  gint columns = width - prepared->width + 1;
  gint rows = height - prepared->height + 1;
  gint step = MAX (1, pyramid->settings->pixel_step);

  if (columns <= 0 || rows <= 0)
    return;
  if (pyramid->settings->scaling == CUV_SCALING_FAIR &&
      pyramid->settings->pixel_step == 0) {
    step = scale < 2 ? 2 : 1;
    rows = rows_in_stripes (pyramid, rows, step);
  }

  CuvLevel level = { .x_ratio = 1 / ((gdouble) width / pyramid->area.width),
    .y_ratio = 1 / ((gdouble) height / pyramid->area.height),
    .area = pyramid->area,
    .scale = scale,
    .object_width = scaled (prepared->width, scale),
    .object_height = scaled (prepared->height, scale),
    .step = step,
    .columns = CUV_DIV_UP (columns, step),
    .rows = CUV_DIV_UP (rows, step) };

  level.tiles_across =
      CUV_DIV_UP (level.columns, prepared->layouts[step - 1].columns);
  if (levels->len > 0)
    level.first_tile = cuv_level_end_tile (
        &g_array_index (levels, CuvLevel, levels->len - 1), prepared);
  g_array_append_val (levels, level);
}

gint
cuv_level_end_tile (const CuvLevel *level, const CuvPreparedCascade *prepared)
{
  gint tile_rows = prepared->layouts[level->step - 1].rows;

  return level->first_tile +
      level->tiles_across * CUV_DIV_UP (level->rows, tile_rows);
}

gboolean
cuv_pyramid_append (GArray *levels, const CuvPreparedCascade *prepared,
    const CuvDetectorSettings *settings, CuvRect area, GError **error)
{
  Pyramid pyramid = {
    .prepared = prepared, .settings = settings, .area = area
  };

  if (!(settings->scaling == CUV_SCALING_INTEGER
              ? choose_integer_scales (&pyramid)
              : choose_fair_scales (&pyramid))) {
    g_set_error (error, CUV_ERROR, CUV_ERROR_SETTINGS,
        "The scale factor %.9g is too close to 1: a %dx%d picture would have "
        "more than %d scales. Raise scale-factor.",
        settings->scale_factor, area.width, area.height, CUV_MAX_LEVELS);
    return FALSE;
  }
  for (guint i = 0; i < pyramid.n_scales; i++) {
    guint index = settings->find_largest ? pyramid.n_scales - 1 - i : i;

    append_level (&pyramid, pyramid.scales[index], levels);
  }
  return TRUE;
}
