/* Metadata made by hand, for tests of the elements that read it. */
#pragma once

#include <gst/gst.h>

#include "frame/frame.h"

/* A mask in system memory, with padded rows and one box of foreground. */
void test_attach_mask (GstBuffer *buffer, guint width, guint height,
    CuvRect foreground, const gchar *zones);

/* Appends an object with 3 neighbours, an area of 5 and the track 7. */
void test_attach_object (GstBuffer *buffer, guint width, guint height,
    const gchar *label, CuvRect box);
