/* The end of the second reading's pipeline: encoders, a muxer and the file. */
#pragma once

#include "common/reader.h"
#include "redact/footage.h"

typedef struct
{
  const gchar *muxer;
  const gchar *encoder; /* with its properties */
} CuvEncoding;

/* By the ending of @path, and by what is installed. */
gboolean cuv_encoding_choose (
    CuvEncoding *encoding, const gchar *path, GError **error);

/* Adds all that writes @path to the pipeline of @reader, and sends the sound
 * of @footage there. Returns the element that takes the frames. */
GstElement *cuv_encoding_add (const CuvEncoding *encoding, CuvReader *reader,
    const CuvFootage *footage, const gchar *path, GError **error);
