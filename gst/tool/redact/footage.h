/* What the first reading of a video finds: its frames, and the faces in them.
 */
#pragma once

#include <gst/gst.h>

/* From 0 to 1, so that it outlasts a change of size. It may leave the frame. */
typedef struct
{
  gdouble left, top, right, bottom;
} CuvArea;

typedef struct
{
  GstClockTime stamp; /* as decoded, by which the second reading knows it */
  GstClockTime time; /* stream time, but always later than the last */
} CuvFootageFrame;

typedef struct
{
  guint frame;
  CuvArea area;
  gboolean is_sure; /* if not, it counts only as part of a sure face's track */
} CuvSighting;

typedef struct
{
  GArray *frames; /* of CuvFootageFrame */
  GArray *sightings; /* of CuvSighting, in the order of their frames */
  GstClockTime end; /* of the last frame */
  GPtrArray *sounds; /* the GstCaps of each sound stream */
} CuvFootage;

static inline void
cuv_footage_init (CuvFootage *footage)
{
  footage->frames = g_array_new (FALSE, FALSE, sizeof (CuvFootageFrame));
  footage->sightings = g_array_new (FALSE, FALSE, sizeof (CuvSighting));
}

static inline void
cuv_footage_clear (CuvFootage *footage)
{
  g_clear_pointer (&footage->frames, g_array_unref);
  g_clear_pointer (&footage->sightings, g_array_unref);
  g_clear_pointer (&footage->sounds, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CuvFootage, cuv_footage_clear)

static inline GstClockTime
cuv_footage_get_time (const CuvFootage *footage, guint frame)
{
  return g_array_index (footage->frames, CuvFootageFrame, frame).time;
}
