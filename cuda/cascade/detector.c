/* Plans a frame's scans, runs them, and groups their hits. */
#include "cascade/detector.h"

#include "cascade/group.h"
#include "cascade/pyramid.h"
#include "cascade/scan/scan-ops.h"
#include "frame/rect.h"

/* find_largest scans this many windows first, then four times as many as
 * before each time that it has found nothing. */
#define FIRST_WINDOWS (1 << 17)

G_STATIC_ASSERT (CUV_SCAN_MAX_LEVELS >= CUV_MAX_LEVELS);

/* The frame or a parent, and the end of its levels. */
typedef struct
{
  gint parent;
  guint end_level;
} Area;

/* All that decides the levels of a whole frame. */
typedef struct
{
  CuvDetectorSettings settings;
  gint width, height;
  gint tile_rows[2];
} FramePlan;

struct CuvDetector
{
  CuvBackend *backend;
  const CuvScanOps *ops;
  gpointer state; /* the back end's */
  CuvScratch gray, luma_sums, luma_squares, motion_sums;

  const CuvDetectorSettings *settings;
  CuvScan scan;
  GArray *areas, *levels, *hits; /* of the areas that are scanned together */
  FramePlan planned; /* or zero, if the areas are not a whole frame */
  guint room; /* for more hits in this frame */
  GArray *detections;
  CuvDetections result;
};

CuvDetector *
cuv_detector_new (
    CuvBackend *backend, const CuvCascade *cascade, GError **error)
{
  const CuvScanOps *ops =
      cuv_backend_is_cuda (backend) ? &cuv_scan_cuda_ops : &cuv_scan_cpu_ops;
  gpointer state = ops->create (backend, cascade, error);

  if (!state)
    return NULL;

  CuvDetector *self = g_new0 (CuvDetector, 1);

  self->backend = backend;
  self->ops = ops;
  self->state = state;
  self->areas = g_array_new (FALSE, FALSE, sizeof (Area));
  self->levels = g_array_new (FALSE, FALSE, sizeof (CuvLevel));
  self->hits = g_array_new (FALSE, FALSE, sizeof (CuvHit));
  self->detections = g_array_new (FALSE, FALSE, sizeof (CuvDetection));
  return self;
}

void
cuv_detector_free (CuvDetector *self)
{
  self->ops->free (self->state);
  cuv_backend_release (self->backend, self->gray.memory);
  cuv_backend_release (self->backend, self->luma_sums.memory);
  cuv_backend_release (self->backend, self->luma_squares.memory);
  cuv_backend_release (self->backend, self->motion_sums.memory);
  g_array_unref (self->areas);
  g_array_unref (self->levels);
  g_array_unref (self->hits);
  g_array_unref (self->detections);
  g_free (self);
}

static CuvRect
clip (CuvRect rect, gint width, gint height)
{
  gint64 right = MIN ((gint64) rect.x + rect.width, width);
  gint64 bottom = MIN ((gint64) rect.y + rect.height, height);
  gint left = MAX (rect.x, 0), top = MAX (rect.y, 0);

  return (CuvRect){ left, top, MAX (right - left, 0), MAX (bottom - top, 0) };
}

static gboolean
find_gray (CuvDetector *self, const CuvFrame *frame, GError **error)
{
  const CuvComponent *first = &frame->component[0];
  CuvPlane *gray = &self->scan.gray;

  *gray = (CuvPlane){ first->data, frame->width, frame->height, first->stride };
  if (frame->model != CUV_COLOR_RGB && first->step == 1 && first->stride > 0)
    return TRUE;

  gray->stride = CUV_ROUND_UP (frame->width, 4);
  gray->data = cuv_backend_reserve (self->backend, &self->gray,
      (gsize) gray->stride * gray->height, "a grey picture", error);
  if (gray->data)
    self->ops->copy_luma (self->state, frame, gray);
  return gray->data != NULL;
}

/* @squares is NULL for a mask. */
static gboolean
integrate (CuvDetector *self, CuvPlane plane, CuvScratch *sums,
    CuvScratch *squares, CuvSums *table, GError **error)
{
  *table = (CuvSums){ .width = plane.width, .height = plane.height };

  gsize entries = (gsize) cuv_sums_stride (table) * (table->height + 1);

  table->sums = cuv_backend_reserve (self->backend, sums,
      entries * sizeof *table->sums, "an integral image", error);
  if (!table->sums)
    return FALSE;
  if (squares) {
    table->squares = cuv_backend_reserve (self->backend, squares,
        entries * sizeof *table->squares, "an integral image", error);
    if (!table->squares)
      return FALSE;
  }
  self->ops->integrate (self->state, &plane, table);
  return TRUE;
}

static gboolean
begin_frame (CuvDetector *self, const CuvFrame *frame, const CuvSearch *search,
    GError **error)
{
  CuvScan *scan = &self->scan;
  const CuvMask *mask = search->mask;
  gboolean integer = self->settings->scaling == CUV_SCALING_INTEGER;
  gint64 pixels = 0;

  for (guint i = 0; i < search->n_parents; i++) {
    CuvRect area = clip (search->parents[i], frame->width, frame->height);

    pixels += area.width * area.height;
  }
  /* These mostly scan a small part of the pyramid. */
  if (mask || self->settings->find_largest)
    pixels /= 4;
  *scan = (CuvScan){ .prepared = self->ops->get_prepared (self->state, pixels),
    .integer = integer,
    .skipping = !integer && self->settings->pixel_step == 0 };
  if (!find_gray (self, frame, error))
    return FALSE;
  if (integer &&
      !integrate (self, scan->gray, &self->luma_sums, &self->luma_squares,
          &scan->luma, error))
    return FALSE;
  return !mask ||
      integrate (self,
          (CuvPlane){ mask->data, mask->width, mask->height, mask->stride },
          &self->motion_sums, NULL, &scan->motion, error);
}

/* Adds the hits of the levels first..end-1, in order. */
static gboolean
scan_levels (CuvDetector *self, guint first, guint end, GError **error)
{
  const CuvScan *scan = &self->scan;
  guint before = self->hits->len;

  /* With a row of tiles to spare, the first hits are all there however the
   * back end cuts its tiles. */
  if (!self->ops->scan (self->state, scan, scan->levels[first].first_tile,
          cuv_level_end_tile (&scan->levels[end - 1], &scan->prepared),
          self->hits, before + self->room + CUV_TILE_ROW_WINDOWS + 1, error))
    return FALSE;

  guint found = self->hits->len - before;

  if (found > 0)
    cuv_hits_sort (&g_array_index (self->hits, CuvHit, before), found);
  if (found > self->room) {
    self->result.truncated = TRUE;
    found = self->room;
    g_array_set_size (self->hits, before + found);
  }
  self->room -= found;
  return TRUE;
}

/* The first hit from @hit on whose level is at least @level. */
static guint
skip_to_level (const CuvDetector *self, guint hit, guint level)
{
  while (hit < self->hits->len &&
      cuv_hit_level (g_array_index (self->hits, CuvHit, hit)) < level)
    hit++;
  return hit;
}

/* Reports the hits first..end-1, which are of one area. */
static void
report (CuvDetector *self, guint first, guint end, gint parent)
{
  if (end - first <= (guint) self->settings->min_neighbors)
    return;

  const CuvHit *hits = &g_array_index (self->hits, CuvHit, first);
  CuvRect area = self->scan.levels[cuv_hit_level (hits[0])].area;
  guint kept = self->detections->len;

  cuv_hits_group (hits, end - first, self->scan.levels,
      self->settings->min_neighbors, self->detections);
  for (guint i = kept; i < self->detections->len; i++) {
    CuvDetection found = g_array_index (self->detections, CuvDetection, i);

    found.box = clip (found.box, area.width, area.height);
    found.box.x += area.x;
    found.box.y += area.y;
    found.parent = parent;
    if (found.box.width > 0 && found.box.height > 0)
      g_array_index (self->detections, CuvDetection, kept++) = found;
  }
  g_array_set_size (self->detections, kept);
}

static gint
compare_detections (gconstpointer first, gconstpointer second)
{
  const CuvDetection *a = first, *b = second;
  gint order = cuv_rect_compare (&a->box, &b->box);

  if (order != 0)
    return order;
  if (a->parent != b->parent)
    return a->parent - b->parent;
  return (gint) a->neighbors - (gint) b->neighbors;
}

static void
keep_widest (GArray *detections, guint first)
{
  CuvDetection *widest = &g_array_index (detections, CuvDetection, first);

  for (guint i = first + 1; i < detections->len; i++) {
    const CuvDetection *other = &g_array_index (detections, CuvDetection, i);

    if (other->box.width > widest->box.width ||
        (other->box.width == widest->box.width &&
            compare_detections (other, widest) < 0))
      *widest = *other;
  }
  g_array_set_size (detections, first + 1);
}

/* Groups the hits from @first on, adding one level at a time, until there is
 * an object. Those before @tried are known to give none. */
static gboolean
report_largest (
    CuvDetector *self, guint first, guint tried, guint end, gint parent)
{
  guint before = self->detections->len;

  while (tried < end) {
    tried = skip_to_level (self, tried,
        cuv_hit_level (g_array_index (self->hits, CuvHit, tried)) + 1);
    report (self, first, tried, parent);
    if (self->detections->len > before) {
      keep_widest (self->detections, before);
      return TRUE;
    }
  }
  return FALSE;
}

static gboolean
scan_until_found (CuvDetector *self, gint parent, GError **error)
{
  const CuvLevel *levels = self->scan.levels;
  gint64 windows = 0, goal = FIRST_WINDOWS;

  for (guint first = 0, end = 0; end < self->levels->len; first = end) {
    guint tried = self->hits->len;

    for (; end < self->levels->len && windows < goal; end++)
      windows += levels[end].columns * levels[end].rows;
    if (!scan_levels (self, first, end, error))
      return FALSE;
    if (report_largest (self, 0, tried, self->hits->len, parent) ||
        self->result.truncated)
      break;
    goal = 4 * windows;
  }
  return TRUE;
}

static gboolean
scan_areas (CuvDetector *self, GError **error)
{
  const Area *areas = (const Area *) self->areas->data;

  self->scan.levels = (const CuvLevel *) self->levels->data;
  self->scan.n_levels = self->levels->len;
  g_array_set_size (self->hits, 0);

  if (self->levels->len == 0)
    return cuv_backend_finish (self->backend, error);
  if (self->settings->find_largest && self->areas->len == 1)
    return scan_until_found (self, areas[0].parent, error);
  if (!scan_levels (self, 0, self->levels->len, error))
    return FALSE;

  for (guint i = 0, first = 0; i < self->areas->len; i++) {
    guint end = skip_to_level (self, first, areas[i].end_level);

    if (self->settings->find_largest)
      report_largest (self, first, first, end, areas[i].parent);
    else
      report (self, first, end, areas[i].parent);
    first = end;
  }
  return TRUE;
}

/* Plans as many areas from *@next on as the back end takes at once. */
static gboolean
plan_areas (
    CuvDetector *self, const CuvSearch *search, guint *next, GError **error)
{
  const CuvPlane *frame = &self->scan.gray;

  self->planned = (FramePlan){ 0 };
  g_array_set_size (self->areas, 0);
  g_array_set_size (self->levels, 0);
  for (; *next < search->n_parents &&
       self->levels->len + CUV_MAX_LEVELS <= CUV_SCAN_MAX_LEVELS;
       ++*next) {
    if (!cuv_pyramid_append (self->levels, &self->scan.prepared, self->settings,
            clip (search->parents[*next], frame->width, frame->height), error))
      return FALSE;

    Area area = { search->inside_parents ? (gint) *next : -1,
      self->levels->len };

    g_array_append_val (self->areas, area);
  }
  return TRUE;
}

/* Frame after frame has the same levels. */
static gboolean
plan_whole_frame (CuvDetector *self, GError **error)
{
  const CuvTileLayout *layouts = self->scan.prepared.layouts;
  FramePlan plan = { *self->settings, self->scan.gray.width,
    self->scan.gray.height, { layouts[0].rows, layouts[1].rows } };
  CuvSearch search = { .parents = &(CuvRect){ 0, 0, plan.width, plan.height },
    .n_parents = 1 };
  guint next = 0;

  /* Equal plans with other bytes are merely planned again. */
  // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison)
  if (memcmp (&plan, &self->planned, sizeof plan) != 0 &&
      !plan_areas (self, &search, &next, error))
    return FALSE;
  self->planned = plan;
  return TRUE;
}

static gboolean
check_settings (const CuvDetectorSettings *settings, GError **error)
{
  if (!(settings->scale_factor > 1))
    g_set_error (error, CUV_ERROR, CUV_ERROR_SETTINGS,
        "The scale factor must be above 1, not %g.", settings->scale_factor);
  else if (settings->pixel_step > 2)
    g_set_error (error, CUV_ERROR, CUV_ERROR_SETTINGS,
        "The pixel step must be 0, 1 or 2, not %u.", settings->pixel_step);
  else
    return TRUE;
  return FALSE;
}

static gboolean
scan_frame (
    CuvDetector *self, const CuvFrame *frame, CuvSearch search, GError **error)
{
  CuvRect whole = { 0, 0, frame->width, frame->height };
  guint next = 0;

  if (search.inside_parents) {
    search.mask = NULL;
  } else {
    search.parents = &whole;
    search.n_parents = 1;
  }
  if (!begin_frame (self, frame, &search, error))
    return FALSE;
  if (!search.inside_parents)
    return plan_whole_frame (self, error) && scan_areas (self, error);
  do {
    if (!plan_areas (self, &search, &next, error) || !scan_areas (self, error))
      return FALSE;
  } while (next < search.n_parents && !self->result.truncated);
  return TRUE;
}

const CuvDetections *
cuv_detector_run (CuvDetector *self, const CuvDetectorSettings *settings,
    const CuvFrame *frame, const CuvSearch *search, GError **error)
{
  self->settings = settings;
  self->room = CUV_MAX_HITS;
  self->result.truncated = FALSE;
  g_array_set_size (self->detections, 0);

  if (!check_settings (settings, error) ||
      !scan_frame (self, frame, search ? *search : (CuvSearch){ 0 }, error)) {
    /* The caller is free to let go of the frame. */
    cuv_backend_finish (self->backend, NULL);
    return NULL;
  }
  g_array_sort (self->detections, compare_detections);
  self->result.items = (const CuvDetection *) self->detections->data;
  self->result.n_items = self->detections->len;
  return &self->result;
}
