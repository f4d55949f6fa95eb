/* FGD written down step by step, slowly, and sharing no code with the product.
 * Images are packed pixels, and masks have a byte for each pixel. */
#pragma once

#include "background/settings.h"

/* How often the rarer branches were taken, for colours and for pairs. */
typedef struct
{
  guint relearned, evicted, dropped, forced;
} TestFgdPaths;

typedef struct TestFgdPixel TestFgdPixel;

typedef struct
{
  gint n_pixels;
  TestFgdPixel *pixels;
  guint32 *background;
  guint8 *mask;
  guint32 thresholds[2];
  TestFgdPaths color_paths, pair_paths;
} TestFgd;

TestFgd *test_fgd_new (const guint32 *first_frame, gint n_pixels);
void test_fgd_free (TestFgd *fgd);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestFgd, test_fgd_free)

/* Sets the thresholds and the mask. */
void test_fgd_classify (
    TestFgd *fgd, const CuvModelSettings *settings, const guint32 *frame);
void test_fgd_learn (
    TestFgd *fgd, const CuvModelSettings *settings, const guint8 *final_mask);
