/* Where a moving point stands to a line or to the edge of a zone. */
#pragma once

#include "mask/zones.h"

/* A line or a zone, in pixels. */
typedef struct
{
  const gchar *name; /* interned */
  CuvPoint *points; /* a zone's end with the first again */
  guint n_points;
  CuvPoint least, most; /* the corners of a box around them */
  CuvPoint frame; /* its size */
} CuvBoundary;

void cuv_boundary_init (CuvBoundary *boundary, const CuvZone *shape,
    gboolean is_closed, CuvPoint frame);
void cuv_boundary_clear (CuvBoundary *boundary);

/* Crossings forward less those backward, on the straight way between two
 * points. Forward is left to right over a line drawn from top to bottom. */
gint cuv_boundary_count_crossings (
    const CuvBoundary *line, CuvPoint from, CuvPoint to);

/* By the even-odd rule, as in a zone map. */
gboolean cuv_boundary_holds (const CuvBoundary *zone, CuvPoint point);

/* Sides along the frame's edge do not count, as nothing can cross them. */
gboolean cuv_boundary_is_near (
    const CuvBoundary *boundary, CuvPoint point, gdouble distance);
