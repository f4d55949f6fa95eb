/* The parts of a painting, as shapes in a frame's own pixels and inks. */
#pragma once

#include "paint/batch.h"
#include "paint/painter.h"

uint32_t cuv_ink_for (const CuvFrame *frame, uint32_t color);

/* Of the figure's polygon or polyline number @z. */
guint cuv_figure_count_sides (const CuvFigure *figure, guint z);

/* Each appends CuvShapes. A box outside the frame adds none. */
void cuv_shapes_add_figure (GArray *shapes, const CuvFrame *frame,
    const CuvFigure *figure, uint32_t ink);
void cuv_shapes_add_stroke (
    GArray *shapes, const CuvFrame *frame, const CuvStroke *stroke);
void cuv_shapes_add_box (GArray *shapes, const CuvFrame *frame,
    const CuvPaintedBox *painted, CuvRedaction how);

/* Puts the blurs or mosaics with the coarsest cells last. */
void cuv_shapes_sort_by_cells (CuvShape *shapes, guint n_shapes);
