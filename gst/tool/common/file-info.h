/* What a look at the start of a file shows, without decoding. */
#pragma once

#include "common/decoder.h"

typedef struct
{
  /* The stream time that players show as 0. In broadcast formats it is later.
   */
  GstClockTime origin;
  GstClockTime start; /* Matroska's first timestamp, and else 0 */
  GstClockTime duration; /* GST_CLOCK_TIME_NONE unless the file states it */
  gboolean seeks_exactly;
  CuvDecoding decoding; /* that makes it upright */
  GstCaps *video;
} CuvFileInfo;

/* Errors are the reader's. */
gboolean cuv_file_info_read (
    CuvFileInfo *file, const gchar *path, GError **error);
/* A sentence if the frames may not have been all. The longest of the streams
 * reached @end. */
gchar *cuv_file_info_describe_damage (
    const CuvFileInfo *file, GstClockTime end, gboolean has_skipped);
void cuv_file_info_clear (CuvFileInfo *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CuvFileInfo, cuv_file_info_clear)
