/* Turns a subtraction into the mask meta and `motion` objects. */
#include "bgfg/results.h"

#include "frame/rect.h"
#include "meta/analytics.h"
#include "meta/meta.h"
#include "meta/writer.h"
#include "track/tracker.h"

/* In the areas of their boxes. */
#define MOST_REGION_TO_MOVER 8

struct GstCudaBgFgResults
{
  CuvTracker *tracker;
  GstCudaVisionWriter *writer;
};

GstCudaBgFgResults *
gst_cuda_bg_fg_results_new (GstElement *element)
{
  GstCudaBgFgResults *self = g_new (GstCudaBgFgResults, 1);

  self->tracker = cuv_tracker_new ();
  self->writer = gst_cuda_vision_writer_new (element);
  return self;
}

void
gst_cuda_bg_fg_results_free (GstCudaBgFgResults *self)
{
  cuv_tracker_free (self->tracker);
  gst_cuda_vision_writer_free (self->writer);
  g_free (self);
}

void
gst_cuda_bg_fg_results_forget (GstCudaBgFgResults *self)
{
  cuv_tracker_forget (self->tracker);
}

void
gst_cuda_bg_fg_results_prepare (
    GstCudaBgFgResults *self, const GstCudaBgFgSettings *settings)
{
  gst_cuda_vision_writer_reserve (
      self->writer, settings->subtractor.cleaner.max_regions);
}

void
gst_cuda_bg_fg_results_attach_mask (GstBuffer *buffer, const GstVideoInfo *info,
    const GstCudaBgFgSettings *settings, GstBuffer *mask_buffer,
    const CuvMask *mask, const CuvSubtraction *result)
{
  const CuvCleanerSettings *cleaner = &settings->subtractor.cleaner;
  const CuvCoverage *whole = &result->summary.whole;
  GstCudaVisionMask fields = {
    .buffer = settings->attach_mask ? mask_buffer : NULL,
    .width = mask->width,
    .height = mask->height,
    .stride = mask->stride,
    .foreground_ratio = (gdouble) whole->foreground / MAX (whole->watched, 1),
    .warming_up = result->is_warming_up,
  };

  gst_cuda_vision_set_mask (
      buffer, &fields, cleaner->zones->text, cleaner->ignore_zones->text);
  gst_cuda_vision_analytics_add_mask (buffer, &fields, info->width,
      info->height,
      settings->subtractor.model.detect_shadows ? cleaner->shadow_value : 0);
}

static CuvRect
enlarge_box (CuvRect box, gint factor, const GstVideoInfo *info)
{
  box.x *= factor;
  box.y *= factor;
  box.width = MIN (box.width * factor, info->width - box.x);
  box.height = MIN (box.height * factor, info->height - box.y);
  return box;
}

/* Whether max-regions has left some of the foreground without a region. */
static gboolean
is_cut_short (const CuvMaskSummary *summary, guint max_regions)
{
  guint area = 0;

  for (guint i = 0; i < summary->n_regions; i++)
    area += summary->regions[i].area;
  return summary->n_regions == max_regions && area < summary->whole.foreground;
}

static gboolean
are_one_thing (const CuvRect *region, const CuvRect *mover)
{
  gint64 width = MIN (region->x + region->width, mover->x + mover->width) -
      MAX (region->x, mover->x);
  gint64 height = MIN (region->y + region->height, mover->y + mover->height) -
      MAX (region->y, mover->y);
  gint64 common = MAX (width, 0) * MAX (height, 0);
  gint64 region_area = (gint64) region->width * region->height;
  gint64 mover_area = (gint64) mover->width * mover->height;

  /* A region may be a part of the mover, or take in its shadow. */
  return 3 * common >= MIN (region_area, mover_area) &&
      region_area <= MOST_REGION_TO_MOVER * mover_area;
}

static gint
compare_findings (gconstpointer a, gconstpointer b)
{
  return cuv_rect_compare (&((const GstCudaVisionFinding *) a)->box,
      &((const GstCudaVisionFinding *) b)->box);
}

/* A mover that the mask misses, as while it is relearnt, becomes a region too,
 * if there is room. Returns the number of regions. */
static guint
confirm_regions (GstCudaVisionFinding *findings, guint n_in_mask, guint room,
    const CuvMovement *movement)
{
  guint n_findings = n_in_mask;

  for (guint m = 0; m < movement->n_movers; m++) {
    const CuvMover *mover = &movement->movers[m];
    gboolean is_in_mask = FALSE;

    if (!mover->is_confirmed)
      continue;
    for (guint i = 0; i < n_in_mask; i++) {
      if (are_one_thing (&findings[i].box, &mover->box))
        findings[i].is_confirmed = is_in_mask = TRUE;
    }
    if (!is_in_mask && mover->is_watched && n_findings < room)
      findings[n_findings++] = (GstCudaVisionFinding){
        .box = mover->box, .parent_id = -1, .is_confirmed = TRUE
      };
  }
  if (n_findings > n_in_mask)
    qsort (findings, n_findings, sizeof *findings, compare_findings);
  return n_findings;
}

void
gst_cuda_bg_fg_results_attach_regions (GstCudaBgFgResults *self,
    GstBuffer *buffer, const GstVideoInfo *info,
    const GstCudaBgFgSettings *settings, const CuvMaskSummary *summary,
    const CuvMovement *movement, guint64 time)
{
  guint factor = settings->subtractor.downscale, n_regions = summary->n_regions;
  guint room = MIN (n_regions + (movement ? movement->n_movers : 0),
      settings->subtractor.cleaner.max_regions);
  g_autofree CuvRect *boxes = g_new (CuvRect, room);
  g_autofree GstCudaVisionFinding *findings =
      g_new (GstCudaVisionFinding, room);
  const GArray *tracks;

  for (guint i = 0; i < n_regions; i++) {
    CuvRect box = enlarge_box (summary->regions[i].box, (gint) factor, info);

    findings[i] = (GstCudaVisionFinding){ .box = box,
      .parent_id = -1,
      .area = MIN (summary->regions[i].area * factor * factor,
          (guint) (box.width * box.height)) };
  }
  if (movement)
    n_regions = confirm_regions (findings, n_regions, room, movement);
  for (guint i = 0; i < n_regions; i++)
    boxes[i] = findings[i].box;
  tracks = cuv_tracker_update (self->tracker, boxes, n_regions, time, 0);
  for (guint i = 0; i < tracks->len; i++) {
    const CuvTrack *track = &g_array_index (tracks, CuvTrack, i);

    if (track->source >= 0)
      findings[track->source].track_id = track->track_id;
  }
  gst_cuda_vision_writer_append (self->writer, buffer,
      &(GstCudaVisionReport){ .width = info->width,
          .height = info->height,
          .label = GST_CUDA_VISION_MOTION_LABEL,
          .findings = findings,
          .n_findings = n_regions,
          .is_confirming = movement != NULL,
          .is_cut_short = is_cut_short (
              summary, settings->subtractor.cleaner.max_regions) });
}
