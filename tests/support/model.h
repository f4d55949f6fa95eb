/* Running a background method by itself, without an element. */
#pragma once

#include "background/method.h"
#include "support/picture.h"
#include "support/suite.h"

/* The defaults of cudabgfg. */
CuvModelSettings test_model_defaults (void);

typedef struct
{
  const CuvBackgroundMethod *method;
  gpointer state;
  CuvBackend *backend;
  CuvRawMask mask;
  guint32 *background;
} TestModel;

TestModel *test_model_new (const CuvBackgroundMethod *method,
    const CuvModelSettings *settings, const TestPicture *picture);
void test_model_free (TestModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestModel, test_model_free)

/* Classifies and learns, with no clean-up between. Returns a byte for each
 * pixel: 0, 127 or 255. */
GBytes *test_model_apply (TestModel *model, const CuvModelSettings *settings,
    const TestPicture *picture);
/* The background image, as packed pixels. */
GBytes *test_model_render (TestModel *model, const CuvModelSettings *settings);

/* Fails unless both back ends give the same masks and background images for
 * @n_frames of a seeded scene, with a frame of noise and a reset among them. */
void test_model_compare_backends (const CuvBackgroundMethod *method,
    const CuvModelSettings *settings, GstVideoFormat format, gint width,
    gint height, guint n_frames);
