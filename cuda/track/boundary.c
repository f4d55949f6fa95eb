/* The geometry of lines and zones. */
#include "track/boundary.h"

void
cuv_boundary_init (CuvBoundary *boundary, const CuvZone *shape,
    gboolean is_closed, CuvPoint frame)
{
  guint n_points = shape->n_points + (is_closed ? 1 : 0);

  *boundary = (CuvBoundary){ .name = g_intern_string (shape->name),
    .points = g_new (CuvPoint, n_points),
    .n_points = n_points,
    .least = frame,
    .frame = frame };
  for (guint i = 0; i < n_points; i++) {
    CuvPoint share = shape->points[i % shape->n_points];
    CuvPoint point = { share.x * frame.x, share.y * frame.y };

    boundary->points[i] = point;
    boundary->least.x = MIN (boundary->least.x, point.x);
    boundary->least.y = MIN (boundary->least.y, point.y);
    boundary->most.x = MAX (boundary->most.x, point.x);
    boundary->most.y = MAX (boundary->most.y, point.y);
  }
}

void
cuv_boundary_clear (CuvBoundary *boundary)
{
  g_clear_pointer (&boundary->points, g_free);
}

static gboolean
may_meet (const CuvBoundary *boundary, CuvPoint a, CuvPoint b, gdouble reach)
{
  return MAX (a.x, b.x) + reach >= boundary->least.x &&
      MIN (a.x, b.x) - reach <= boundary->most.x &&
      MAX (a.y, b.y) + reach >= boundary->least.y &&
      MIN (a.y, b.y) - reach <= boundary->most.y;
}

/* Whether a crossing forward over the line through @a and @b lies ahead. */
static gboolean
is_before (CuvPoint a, CuvPoint b, CuvPoint point)
{
  return (b.x - a.x) * (point.y - a.y) > (b.y - a.y) * (point.x - a.x);
}

gint
cuv_boundary_count_crossings (
    const CuvBoundary *line, CuvPoint from, CuvPoint to)
{
  gint crossings = 0;

  if (!may_meet (line, from, to, 0))
    return 0;
  for (guint i = 1; i < line->n_points; i++) {
    CuvPoint a = line->points[i - 1], b = line->points[i];

    if (is_before (from, to, a) != is_before (from, to, b))
      crossings += is_before (a, b, from) - is_before (a, b, to);
  }
  return crossings;
}

gboolean
cuv_boundary_holds (const CuvBoundary *zone, CuvPoint point)
{
  return may_meet (zone, point, point, 0) &&
      cuv_boundary_count_crossings (zone, (CuvPoint){ -1, point.y }, point) %
          2 !=
      0;
}

static gboolean
is_along_frame (gdouble a, gdouble b, gdouble extent)
{
  return MAX (a, b) <= 0 || MIN (a, b) >= extent;
}

static gdouble
find_squared_distance (CuvPoint a, CuvPoint b, CuvPoint point)
{
  CuvPoint side = { b.x - a.x, b.y - a.y };
  CuvPoint off = { point.x - a.x, point.y - a.y };
  gdouble squared_length = side.x * side.x + side.y * side.y;
  gdouble along = off.x * side.x + off.y * side.y;
  gdouble share = along <= 0 ? 0 : MIN (along / squared_length, 1);

  off.x -= share * side.x;
  off.y -= share * side.y;
  return off.x * off.x + off.y * off.y;
}

gboolean
cuv_boundary_is_near (
    const CuvBoundary *boundary, CuvPoint point, gdouble distance)
{
  if (!may_meet (boundary, point, point, distance))
    return FALSE;
  for (guint i = 1; i < boundary->n_points; i++) {
    CuvPoint a = boundary->points[i - 1], b = boundary->points[i];

    if (find_squared_distance (a, b, point) < distance * distance &&
        !is_along_frame (a.x, b.x, boundary->frame.x) &&
        !is_along_frame (a.y, b.y, boundary->frame.y))
      return TRUE;
  }
  return FALSE;
}
