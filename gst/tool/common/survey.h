/* What a look at the start of a file shows, without decoding. */
#pragma once

#include <gst/gst.h>

typedef struct
{
  GstClockTime duration; /* GST_CLOCK_TIME_NONE unless the file states it */
  gboolean seeks_exactly;
  gboolean is_turned; /* a player rotates or mirrors it */
  GstCaps *video;
  GPtrArray *sounds; /* the GstCaps of each sound stream */
} CuvSurvey;

/* Errors are the reader's. */
gboolean cuv_survey_take (CuvSurvey *survey, const gchar *path, GError **error);
void cuv_survey_clear (CuvSurvey *survey);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CuvSurvey, cuv_survey_clear)
