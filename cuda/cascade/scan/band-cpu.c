/* Finds a band's norms, and groups its living windows anew for each stage. */
#include "cascade/scan/band-cpu.h"

#include "cascade/scan/classifier.h"
#include "device/vector.h"

#define ALL_LANES ((1U << CUV_LANES) - 1)

/* cuv_fair_norm() without branches, in doubles, which hold its integers
 * exactly. Returns the lanes that are not flat. */
CUV_INLINE guint
find_fair_norms (const CuvBand *band, gint column, gint y, gfloat *norms)
{
  const CuvTile *tile = band->tile;
  const CuvTileLayout *layout = tile->layout;
  const gint height = band->scan->prepared.height - 2;
  const gdouble area = (band->scan->prepared.width - 2) * height;
  const gssize stride = layout->columns + 1;
  const guint32 *window =
      tile->integral + cuv_layout_window (layout, column, y);
  const guint32 *above =
      tile->squares + (y * layout->step + 1) * stride + column;
  const guint32 *below = above + height * stride;
  gdouble spreads[CUV_LANES];
  guint alive = 0;

  CUV_LANE_LOOP
  for (gsize lane = 0; lane < CUV_LANES; lane++) {
    const gdouble sum = cuv_rect_sum (window + lane, layout->inner);

    spreads[lane] = area * (below[lane] - above[lane]) - sum * sum;
    alive |= -(spreads[lane] > area * area * 99) & cuv_lane_bit (lane);
  }
  if (!alive)
    return 0;
  /* On its own, as errno keeps it from becoming vector code. */
  for (gsize lane = 0; lane < CUV_LANES; lane++)
    spreads[lane] = sqrt (fabs (spreads[lane]));
  CUV_LANE_LOOP
  for (gsize lane = 0; lane < CUV_LANES; lane++) {
    norms[lane] = (gfloat) (1 / spreads[lane]);
    alive &= -(area * norms[lane] < 0.1) | ~cuv_lane_bit (lane);
  }
  return alive;
}

CUV_INLINE guint
find_norms (const CuvBand *band, gint column, gint count, gint y, gfloat *norms)
{
  if (!band->scan->integer && !band->scan->prepared.subsets)
    return find_fair_norms (band, column, y, norms);
  for (gint lane = 0; lane < count; lane++)
    norms[lane] = cuv_window_norm (band->tile, band->scan, column + lane, y);
  return ALL_LANES;
}

CUV_INLINE guint
find_moving (const CuvBand *band, gint column, gint count, gint y)
{
  guint moving = 0;

  if (!band->scan->motion.sums)
    return (1U << count) - 1;
  if (!cuv_tile_moves (band->tile, band->scan, column, y, count, 1))
    return 0;
  for (gint lane = 0; lane < count; lane++)
    moving |= cuv_tile_moves (band->tile, band->scan, column + lane, y, 1, 1)
        << lane;
  return moving;
}

CUV_VECTORIZED static void
start_row (const CuvBand *band, gint y, CuvBandRow *row)
{
  CuvColumns known = 0, alive = 0;

  for (gint column = 0; column < band->tile->columns; column += CUV_LANES) {
    const gint count = MIN (CUV_LANES, band->tile->columns - column);
    const guint moving = find_moving (band, column, count, y);

    if (!moving)
      continue;
    known |= (CuvColumns) moving << column;
    alive |= (CuvColumns) (moving &
                 find_norms (band, column, count, y, row->norms + column))
        << column;
  }
  row->unknown = ~known;
  row->alive = alive;
}

/* A group starts at a living window, so that few lanes idle. FALSE if there is
 * none. */
CUV_VECTORIZED static gboolean
run_stage (CuvBand *band, guint stage)
{
  const CuvTile *tile = band->tile;
  CuvWindowGroup *end = band->groups;

  for (gint y = 0; y < band->n_rows; y++) {
    CuvBandRow *row = &band->rows[y];
    const guint32 *windows =
        tile->integral + cuv_layout_window (tile->layout, 0, band->top + y);

    for (CuvColumns left = row->alive; left; end++) {
      const gint column =
          MIN (cuv_columns_find_first (left), CUV_BAND_COLUMNS - CUV_LANES);

      end->window = windows + column;
      end->row = y;
      end->column = column;
      end->alive = (guint) (left >> column) & ALL_LANES;
      CUV_LANE_LOOP
      for (gssize lane = 0; lane < CUV_LANES; lane++)
        end->norms[lane] = row->norms[column + lane];
      left &= ~((CuvColumns) ALL_LANES << column);
    }
    row->alive = 0;
  }
  if (end == band->groups)
    return FALSE;
  cuv_stage_run (
      band->scan, tile->layout, stage, band->groups, end - band->groups);
  for (const CuvWindowGroup *group = band->groups; group < end; group++)
    band->rows[group->row].alive |= (CuvColumns) group->alive << group->column;
  return TRUE;
}

void
cuv_band_start (
    CuvBand *band, const CuvScan *scan, const CuvTile *tile, gint top)
{
  band->scan = scan;
  band->tile = tile;
  band->top = top;
  band->n_rows = MIN (CUV_BAND_ROWS, tile->rows - top);
  for (gint y = 0; y < band->n_rows; y++) {
    start_row (band, top + y, &band->rows[y]);
    band->rows[y].failed = band->rows[y].alive;
  }
  run_stage (band, 0);
  for (gint y = 0; y < band->n_rows; y++)
    band->rows[y].failed &= ~band->rows[y].alive;
}

void
cuv_band_finish (CuvBand *band)
{
  guint stage = 1;

  while (stage < band->scan->prepared.n_stages && run_stage (band, stage))
    stage++;
}
