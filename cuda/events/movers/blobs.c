/* Floods the grid of cells, and measures each blob. */
#include "events/movers/blobs.h"

#include <string.h>

#include "device/vector.h"

#define LEAST_OUTLINE 5
/* A cell that is this much covered joins the outlines on its sides. */
#define LEAST_COVERED 4
/* Scattered pixels, as of noise or leaves, join nothing. */
#define LEAST_JOINING 3
/* In cells. */
#define SURROUNDINGS 4
/* One thing that passes comes to a cell about this often. */
#define ARRIVALS_OF_ONE 2
#define LARGEST_SPECK 12
#define HABIT_SECONDS 20.0F
/* Empty cells, whose counts are one word. */
#define SKIPPED_AT_ONCE 8
#define MOST_ROWS (CUV_MOST_SKETCH_SIDE / CUV_CELL_SIDE)

/* The grids have a border of empty cells. */
struct CuvBlobFinder
{
  const CuvOutlines *outlines;
  const CuvZoneGrid *zones;
  gint stride, n_cells;
  guint32 *cells; /* emptied as they are taken */
  guint8 *outlined, *was_outlined; /* counts of pixels */
  gfloat *arrivals; /* of outlines, fading with time */
  gfloat watched_seconds; /* fading in the same way */
  gint *queue;
  CuvBlobs found;
};

/* What a blob's outline pixels add up to. */
typedef struct
{
  gint left, top, right, bottom, x, y;
} Sums;

CuvBlobFinder *
cuv_blob_finder_new (const CuvOutlines *outlines, const CuvZoneGrid *zones)
{
  CuvBlobFinder *finder = g_new0 (CuvBlobFinder, 1);

  finder->outlines = outlines;
  finder->zones = zones;
  finder->stride = outlines->cell_columns + 2;
  finder->n_cells = CUV_ROUND_UP (
      finder->stride * (outlines->cell_rows + 2), SKIPPED_AT_ONCE);
  finder->cells = g_new0 (guint32, finder->n_cells);
  finder->outlined = g_new0 (guint8, finder->n_cells);
  finder->was_outlined = g_new0 (guint8, finder->n_cells);
  finder->arrivals = g_new0 (gfloat, finder->n_cells);
  finder->queue = g_new (gint, finder->n_cells);
  return finder;
}

void
cuv_blob_finder_free (CuvBlobFinder *finder)
{
  g_free (finder->cells);
  g_free (finder->outlined);
  g_free (finder->was_outlined);
  g_free (finder->arrivals);
  g_free (finder->queue);
  g_free (finder);
}

/* Written out, so that a row of these is vector code. */
CUV_INLINE guint8
count_outline (guint32 cell)
{
  cell = (cell & 0x5555) + (cell >> 1 & 0x5555);
  cell = (cell & 0x3333) + (cell >> 2 & 0x3333);
  cell = (cell & 0x0f0f) + (cell >> 4 & 0x0f0f);
  return (guint8) (cell + (cell >> 8));
}

CUV_VECTORIZED static void
copy_watched_cells (CuvBlobFinder *finder)
{
  gint columns = finder->outlines->cell_columns;
  gint rows = finder->outlines->cell_rows, n_outlined = 0;
  gint n_relit = 0, n_covered = 0;
  gfloat n_cells = (gfloat) (columns * rows);
  const guint32 *cells = finder->outlines->cells;
  const guint32 *masks = finder->zones->cell_masks;
  guint8 *outlined = finder->was_outlined;

  finder->was_outlined = finder->outlined;
  finder->outlined = outlined;
  for (gint row = 0; row < rows; row++) {
    guint32 *copies = finder->cells;
    gint first = (row + 1) * finder->stride + 1;

    for (gint i = first; i < first + columns; i++) {
      guint32 cell = *cells++ & *masks++;

      copies[i] = cell;
      outlined[i] = count_outline (cell);
      n_outlined += outlined[i] > 0;
      n_relit += cuv_cell_get_count (cell, CUV_MARK_RELIT);
      n_covered += cuv_cell_get_count (cell, CUV_MARK_COVERED);
    }
  }
  finder->found.outlined_share = (gfloat) n_outlined / n_cells;
  finder->found.relit_share = (gfloat) n_relit / n_cells / CUV_CELL_PIXELS;
  finder->found.covered_share = (gfloat) n_covered / n_cells / CUV_CELL_PIXELS;
}

CUV_INLINE void
add_outline (Sums *sums, guint32 bits, gint left, gint top)
{
  guint32 columns = (bits | bits >> 4 | bits >> 8 | bits >> 12) & 15;
  gint count = __builtin_popcount (bits);

  sums->left = MIN (sums->left, left + __builtin_ctz (columns));
  sums->right = MAX (sums->right, left + 31 - __builtin_clz (columns));
  sums->top = MIN (sums->top, top + __builtin_ctz (bits) / CUV_CELL_SIDE);
  sums->bottom =
      MAX (sums->bottom, top + (31 - __builtin_clz (bits)) / CUV_CELL_SIDE);
  /* Each mask has the pixels with one bit of the column or row set. */
  sums->x += count * left + __builtin_popcount (bits & 0xaaaa) +
      2 * __builtin_popcount (bits & 0xcccc);
  sums->y += count * top + __builtin_popcount (bits & 0xf0f0) +
      2 * __builtin_popcount (bits & 0xff00);
}

CUV_INLINE void
add_zones (const CuvBlobFinder *finder, guint32 bits, gint column, gint row,
    CuvBlob *blob)
{
  const CuvOutlines *shape = finder->outlines;
  guint32 zones = finder->zones->cell_zones[row * shape->cell_columns + column];

  for (; bits && (zones & ~blob->zones); bits &= bits - 1) {
    gint x = column * CUV_CELL_SIDE + __builtin_ctz (bits) % CUV_CELL_SIDE;
    gint y = row * CUV_CELL_SIDE + __builtin_ctz (bits) / CUV_CELL_SIDE;

    blob->zones |= finder->zones->pixel_zones[y * shape->width + x];
  }
}

/* Adds the cell to the blob and empties it. Returns whether the blob goes on
 * beyond it. */
CUV_INLINE gboolean
take_cell (CuvBlobFinder *finder, gint index, CuvBlob *blob, Sums *sums)
{
  guint32 cell = finder->cells[index];
  gint outline = finder->outlined[index];
  gboolean joins = outline >= LEAST_JOINING ||
      cuv_cell_get_count (cell, CUV_MARK_COVERED) >= LEAST_COVERED;

  finder->cells[index] = 0;
  for (CuvMark mark = CUV_MARK_BRIGHT; mark < CUV_MARKS; mark++)
    blob->counts[mark] += cuv_cell_get_count (cell, mark);
  if (outline > 0) {
    gint column = index % finder->stride - 1, row = index / finder->stride - 1;

    add_outline (sums, cell & CUV_CELL_OUTLINE, column * CUV_CELL_SIDE,
        row * CUV_CELL_SIDE);
    add_zones (finder, cell & CUV_CELL_OUTLINE, column, row, blob);
    blob->counts[CUV_MARK_OUTLINE] += outline;
    blob->n_cells++;
    blob->habit += finder->arrivals[index] * (gfloat) outline;
  }
  return joins;
}

static gfloat
measure_clutter (const CuvBlobFinder *finder, const Sums *sums, gint n_own)
{
  const CuvOutlines *shape = finder->outlines;
  gint left = MAX (sums->left / CUV_CELL_SIDE - SURROUNDINGS, 0);
  gint top = MAX (sums->top / CUV_CELL_SIDE - SURROUNDINGS, 0);
  gint right =
      MIN (sums->right / CUV_CELL_SIDE + 1 + SURROUNDINGS, shape->cell_columns);
  gint bottom =
      MIN (sums->bottom / CUV_CELL_SIDE + 1 + SURROUNDINGS, shape->cell_rows);
  gint n_outlined = 0;

  for (gint row = top; row < bottom; row++) {
    for (gint column = left; column < right; column++)
      n_outlined +=
          finder->outlined[(row + 1) * finder->stride + column + 1] > 0;
  }
  return (gfloat) (n_outlined - n_own) /
      (gfloat) MAX ((right - left) * (bottom - top) - n_own, 1);
}

/* A small zone may lie inside a plain thing, where there is no outline. These
 * are the zones between the outermost of the queued cells in each row. */
static guint32
find_enclosed_zones (
    const CuvBlobFinder *finder, const Sums *sums, gint n_queued)
{
  gint columns = finder->outlines->cell_columns;
  gint lefts[MOST_ROWS], rights[MOST_ROWS];
  gint top = sums->top / CUV_CELL_SIDE, bottom = sums->bottom / CUV_CELL_SIDE;
  guint32 zones = 0;

  for (gint row = top; row <= bottom; row++) {
    lefts[row] = columns;
    rights[row] = 0;
  }
  for (gint i = 0; i < n_queued; i++) {
    gint row = finder->queue[i] / finder->stride - 1;
    gint column = finder->queue[i] % finder->stride - 1;

    if (row >= top && row <= bottom) {
      lefts[row] = MIN (lefts[row], column);
      rights[row] = MAX (rights[row], column);
    }
  }
  for (gint row = top + 1; row < bottom; row++) {
    for (gint column = lefts[row] + 1; column < rights[row]; column++)
      zones |= finder->zones->cell_zones[row * columns + column];
  }
  return zones;
}

CUV_VECTORIZED static CuvBlob
flood (CuvBlobFinder *finder, gint seed)
{
  const CuvOutlines *shape = finder->outlines;
  Sums sums = { G_MAXINT, G_MAXINT, 0, 0, 0, 0 };
  CuvBlob blob = { 0 };
  gint n_queued = 1;
  gfloat count;

  take_cell (finder, seed, &blob, &sums);
  finder->queue[0] = seed;
  for (gint next = 0; next < n_queued; next++) {
    for (gint i = 0; i < 9; i++) {
      gint index =
          finder->queue[next] + (i / 3 - 1) * finder->stride + i % 3 - 1;

      if (finder->cells[index] && take_cell (finder, index, &blob, &sums))
        finder->queue[n_queued++] = index;
    }
  }
  if (finder->zones->zones && finder->zones->zones->n_zones > 0)
    blob.zones |= find_enclosed_zones (finder, &sums, n_queued);
  count = (gfloat) blob.counts[CUV_MARK_OUTLINE];
  blob.box = (CuvRect){ sums.left, sums.top, sums.right - sums.left + 1,
    sums.bottom - sums.top + 1 };
  blob.x = (gfloat) sums.x / count;
  blob.y = (gfloat) sums.y / count;
  blob.habit =
      MAX (blob.habit / count - ARRIVALS_OF_ONE, 0) / finder->watched_seconds;
  blob.clutter = measure_clutter (finder, &sums, blob.n_cells);
  blob.borders = (sums.left <= 1) | (sums.top <= 1) << 1 |
      (sums.right >= shape->width - 2) << 2 |
      (sums.bottom >= shape->height - 2) << 3;
  return blob;
}

static void
keep (CuvBlobs *found, const CuvBlob *blob)
{
  gint outline = blob->counts[CUV_MARK_OUTLINE];
  CuvBlob *smallest = found->blobs;

  found->n_specks += 2 * blob->counts[CUV_MARK_BRIGHT] > outline &&
      MAX (blob->box.width, blob->box.height) <= LARGEST_SPECK;
  if (outline < LEAST_OUTLINE)
    return;
  if (found->n_blobs < CUV_MOST_BLOBS) {
    found->blobs[found->n_blobs++] = *blob;
    return;
  }
  for (guint i = 1; i < CUV_MOST_BLOBS; i++) {
    if (found->blobs[i].counts[CUV_MARK_OUTLINE] <
        smallest->counts[CUV_MARK_OUTLINE])
      smallest = &found->blobs[i];
  }
  if (outline > smallest->counts[CUV_MARK_OUTLINE])
    *smallest = *blob;
}

CUV_VECTORIZED static void
learn_habits (CuvBlobFinder *finder, gfloat seconds, const CuvSpared *spared)
{
  const guint8 *outlined = finder->outlined, *before = finder->was_outlined;
  gfloat kept = 1 - MIN (seconds, 1) / HABIT_SECONDS,
         *arrivals = finder->arrivals;
  gint n_cells = finder->n_cells;

  for (gint i = 0; i < spared->count; i++) {
    const CuvRect *box = &spared->boxes[i];
    gint left = box->x / CUV_CELL_SIDE;

    for (gint row = box->y / CUV_CELL_SIDE;
         row * CUV_CELL_SIDE < box->y + box->height; row++)
      memset (&finder->was_outlined[(row + 1) * finder->stride + left + 1],
          CUV_CELL_PIXELS,
          CUV_DIV_UP (box->x + box->width, CUV_CELL_SIDE) - left);
  }
  finder->watched_seconds = finder->watched_seconds * kept + MIN (seconds, 1);
  /* The constant keeps them from becoming slow, subnormal numbers. */
  for (gint i = 0; i < n_cells; i++)
    arrivals[i] = arrivals[i] * kept + 1e-12F +
        (gfloat) ((outlined[i] >= LEAST_JOINING) & (before[i] < LEAST_JOINING));
}

const CuvBlobs *
cuv_blob_finder_run (
    CuvBlobFinder *finder, gfloat seconds, const CuvSpared *spared)
{
  finder->found.n_blobs = finder->found.n_specks = 0;
  copy_watched_cells (finder);
  learn_habits (finder, seconds, spared);
  for (gint first = 0; first < finder->n_cells; first += SKIPPED_AT_ONCE) {
    guint64 counts;

    memcpy (&counts, &finder->outlined[first], sizeof counts);
    for (gint i = first; counts && i < first + SKIPPED_AT_ONCE; i++) {
      if (finder->outlined[i] >= LEAST_JOINING && finder->cells[i]) {
        CuvBlob blob = flood (finder, i);

        keep (&finder->found, &blob);
      }
    }
  }
  return &finder->found;
}
