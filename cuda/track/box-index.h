/* Finds the boxes that overlap a given one, among any number of them, in a time
 * that does not depend on that number. */
#pragma once

#include "track/box.h"

#define CUV_MAX_NEIGHBOURS 64

typedef struct CuvBoxIndex CuvBoxIndex;

CuvBoxIndex *cuv_box_index_new (void);
void cuv_box_index_free (CuvBoxIndex *index);

/* @boxes must outlast the searches. @extent is the frame's size. */
void cuv_box_index_fill (CuvBoxIndex *index, const CuvBox *boxes, guint n_boxes,
    const gfloat extent[CUV_AXES]);

/* Returns how many it found. In a heap of boxes it stops early, having begun at
 * the middle of @area. */
guint cuv_box_index_find (const CuvBoxIndex *index, const CuvBox *area,
    guint found[CUV_MAX_NEIGHBOURS]);
