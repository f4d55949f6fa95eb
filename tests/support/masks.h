/* Masks for testing the clean-up, and its rules applied pixel by pixel. */
#pragma once

#include "mask/cleaner.h"

#define TEST_RAW_SHADOW 1

typedef enum
{
  TEST_MASK_EMPTY,
  TEST_MASK_FULL,
  TEST_MASK_SPARSE_NOISE,
  TEST_MASK_NOISE,
  TEST_MASK_DENSE_NOISE,
  TEST_MASK_CHECKERBOARD,
  TEST_MASK_DOTS,
  TEST_MASK_SPIRAL,
  TEST_MASK_RINGS,
  TEST_MASK_COMB,
  TEST_MASK_DIAGONALS,
  TEST_MASK_BLOBS,
  TEST_N_MASKS,
} TestMaskKind;

/* Rows without padding of 0, TEST_RAW_SHADOW and CUV_MASK_FOREGROUND. */
guint8 *test_mask_new (
    TestMaskKind kind, gint width, gint height, guint32 seed);

typedef struct
{
  guint8 *bytes; /* the mask, as rows without padding */
  CuvMaskSummary summary;
  GArray *regions; /* what the summary points to */
} TestCleanMask;

void test_clean_mask_clear (TestCleanMask *mask);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TestCleanMask, test_clean_mask_clear)

/* Shares no code with the cleaner. */
TestCleanMask test_clean_naively (const guint8 *raw, gint width, gint height,
    const CuvCleanerSettings *settings);
