/* One HTML page that needs no other file and runs no script. It has a section
 * for each video, with a timeline and a card for each moment. All text is
 * escaped here. */
#pragma once

#include <gst/gst.h>

typedef struct
{
  const gchar *kind; /* moments of one kind share a row of the timeline */
  const gchar *detail; /* or NULL */
  GstClockTime begin, end;
  GBytes *thumbnail; /* a JPEG, or NULL */
  const gchar *clip; /* a file to link to, or NULL */
} CuvReportMoment;

typedef struct CuvReport CuvReport;

CuvReport *cuv_report_new (const gchar *path, const gchar *title);
void cuv_report_free (CuvReport *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvReport, cuv_report_free)

/* @problem may be NULL. @moments holds CuvReportMoment, in order of time. */
void cuv_report_add_video (CuvReport *self, const gchar *name,
    GstClockTime duration, const gchar *summary, const gchar *problem,
    const GArray *moments);
gboolean cuv_report_write (CuvReport *self, GError **error);

typedef struct
{
  gchar text[24];
} CuvTimeText;

/* As in 1:02:03.4, rounded down as players do. */
CuvTimeText cuv_format_time (GstClockTime time);
