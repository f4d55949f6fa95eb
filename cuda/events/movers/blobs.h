/* Gathers the cells that have outlines into blobs. */
#pragma once

#include "events/movers/zone-grid.h"

/* Of more, only the largest are kept. */
#define CUV_MOST_BLOBS 48

/* In the sketch's pixels. */
typedef struct
{
  CuvRect box;
  gfloat x, y; /* the middle of the outline */
  gint counts[CUV_MARKS];
  guint32 zones; /* a bit for each that it reaches into */
  gint n_cells; /* with outlines */
  gfloat habit; /* how often in a second outlines come and go there */
  gfloat clutter; /* the share of the cells around it that have outlines */
  guint borders; /* a bit for the left, top, right and bottom, if it is there */
} CuvBlob;

typedef struct
{
  CuvBlob blobs[CUV_MOST_BLOBS];
  guint n_blobs;
  guint n_specks; /* small bright blobs, as of snow, kept or not */
  gfloat outlined_share; /* of the cells */
  gfloat relit_share, covered_share; /* of the pixels */
} CuvBlobs;

typedef struct CuvBlobFinder CuvBlobFinder;

/* @outlines and @zones must outlive it. */
CuvBlobFinder *cuv_blob_finder_new (
    const CuvOutlines *outlines, const CuvZoneGrid *zones);
void cuv_blob_finder_free (CuvBlobFinder *finder);

/* For a frame that comes @seconds after the last. What stirs outside @spared
 * becomes a habit of its place. The result is valid until the next call. */
const CuvBlobs *cuv_blob_finder_run (
    CuvBlobFinder *finder, gfloat seconds, const CuvSpared *spared);
