/* The elements as test subjects: what holds for one must hold for all, on each
 * back end and in each kind of memory. */
#pragma once

#include "support/suite.h"

typedef struct
{
  const gchar *description; /* as for gst-launch */
  TestBackend backend;
  gboolean in_cuda_memory;
} TestSubject;

typedef void (*TestSubjectFunc) (const TestSubject *subject);

/* TEST_CPU checks the CPU back end on system memory. TEST_CUDA checks the
 * three other pairs of back end and memory, which need a GPU. */
void test_check_in_each_memory (
    TestBackend backend, const gchar *description, TestSubjectFunc check);
/* The same, for every element and method. */
void test_check_each_subject (TestBackend backend, TestSubjectFunc check);

/* @subject on the CPU in system memory, whose results the others must give. */
TestSubject test_reference_of (const TestSubject *subject);

/* The texts below are never freed. */

/* A cudahaardetect that finds vertical edges of @min_size pixels or more. */
const gchar *test_edge_detector (guint min_size);
/* A cudafacedetect that puts a box of TEST_FACE_SIDE round each small bright
 * square. Needs HAVE_ONNX. */
#define TEST_FACE_SIDE 32
const gchar *test_face_detector (void);
/* cudabgfg with @settings, the edge detector, and an overlay that draws it all.
 */
const gchar *test_chain (const gchar *settings, guint min_size);
/* The path of a cascade that accepts every window that is not flat. */
const gchar *test_careless_cascade (void);
