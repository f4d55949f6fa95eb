/* From raw hits to boxes. */
#pragma once

#include "cascade/detector.h"
#include "cascade/scan/scan.h"

void cuv_hits_sort (CuvHit *hits, guint n_hits);

/* Appends CuvDetections for the sorted hits of one area, as OpenCV's
 * groupRectangles() gives them, in time that follows the number of hits. The
 * boxes count from the area's origin and are not clipped. */
void cuv_hits_group (const CuvHit *hits, guint n_hits, const CuvLevel *levels,
    guint min_neighbors, GArray *detections);
