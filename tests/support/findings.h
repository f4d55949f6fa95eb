/* Metadata made by hand, for tests of the elements that read it. */
#pragma once

#include "meta/writer.h"

/* A mask in system memory, with padded rows and one box of foreground. */
void test_attach_mask (GstBuffer *buffer, guint width, guint height,
    CuvRect foreground, const gchar *zones);

/* Appends an object with 3 neighbours, an area of 5 and the track 7. */
void test_attach_object (GstBuffer *buffer, guint width, guint height,
    const gchar *label, CuvRect box);

/* Appends objects whose detector is "upstream". */
void test_attach_findings (
    GstBuffer *buffer, const GstCudaVisionReport *report);

/* Another plugin's box, as DL Streamer gives it. A negative @confidence is left
 * out. */
GstVideoRegionOfInterestMeta *test_attach_roi (
    GstBuffer *buffer, const gchar *label, CuvRect box, gdouble confidence);

/* Does as a tracker with one @track would. See GstCudaVisionReplacement. */
void test_replace_findings (GstBuffer *buffer, guint width, guint height,
    const gint *successors, const GstCudaVisionFinding *track);
