/* Cascades for tests, and running the detector on them. */
#pragma once

#include "cascade/detector.h"
#include "support/picture.h"
#include "support/suite.h"

typedef struct
{
  CuvCascadeKind kind;
  gint width, height;
  guint n_stages, n_trees; /* trees in each stage */
  guint n_nodes; /* in each tree; 0 counts as 1 */
  guint n_rects; /* of a Haar feature; 0 counts as 2 */
  gboolean tilted;
  /* Leaves of very different sizes, so that the order of adding them matters */
  gboolean wild_leaves;
} TestCascadeShape;

/* Its weights are not integers, and a stage passes most of its windows.
 */
CuvCascade *test_cascade_random (TestCascadeShape shape, guint32 seed);
/* Passes every window that is not flat. */
CuvCascade *test_cascade_pass_all (gint width, gint height);
/* A file of opencv-data, such as "haarcascades/haarcascade_eye.xml". */
CuvCascade *test_cascade_stock (const gchar *name);

typedef struct
{
  CuvBackend *backend;
  CuvDetector *detector;
  TestPicture *picture; /* freed with the rest */
} TestDetector;

TestDetector *test_detector_new (
    TestBackend backend, const CuvCascade *cascade);
void test_detector_free (TestDetector *test);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestDetector, test_detector_free)

/* Replaces the picture with seeded noise, and returns it. */
TestPicture *test_detector_set_noise (TestDetector *test, GstVideoFormat format,
    gint width, gint height, guint32 seed);

/* The CuvDetections of a run that must succeed. */
GArray *test_detect (
    TestDetector *test, CuvDetectorSettings settings, const CuvSearch *search);

/* Sorts an array of CuvDetections as the detector does. */
void test_detections_sort (GArray *detections);
void test_detections_expect (
    const GArray *found, const GArray *expected, const gchar *what);
