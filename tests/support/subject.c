/* The elements that the common tests run on. */
#include "config.h"

#include "support/subject.h"

#include <stdio.h>
#include <sys/mman.h>

#ifdef HAVE_ONNX
#include "support/network-samples.h"
#endif

/* One stage with one stump: is the window's left half brighter by so much? */
static const gchar cascade_format[] =
    "<?xml version=\"1.0\"?><opencv_storage>"
    "<cascade type_id=\"opencv-cascade-classifier\">"
    "<stageType>BOOST</stageType><featureType>HAAR</featureType>"
    "<height>12</height><width>12</width><stageNum>1</stageNum>"
    "<stages><_><maxWeakCount>1</maxWeakCount>"
    "<stageThreshold>0.</stageThreshold><weakClassifiers><_>"
    "<internalNodes>0 -1 0 %s</internalNodes><leafValues>-1. 1.</leafValues>"
    "</_></weakClassifiers></_></stages>"
    "<features><_><rects><_>0 0 12 12 -1.</_><_>0 0 6 12 2.</_></rects></_>"
    "</features></cascade></opencv_storage>";

static gpointer
write_cascade (gpointer threshold)
{
  int file = memfd_create ("cascade.xml", 0);

  fail_unless (dprintf (file, cascade_format, (const gchar *) threshold) > 0);
  return g_strdup_printf ("/proc/self/fd/%d", file);
}

static const gchar *
keep (gchar *text)
{
  const gchar *kept = g_intern_string (text);

  g_free (text);
  return kept;
}

const gchar *
test_edge_detector (guint min_size)
{
  static GOnce once = G_ONCE_INIT;
  const gchar *path = g_once (&once, write_cascade, "1.");

  return keep (g_strdup_printf ("cudahaardetect profile=%s label=edge "
                                "min-neighbors=1 min-size-width=%u "
                                "min-size-height=%u",
      path, min_size, min_size));
}

const gchar *
test_careless_cascade (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, write_cascade, "-1000.");
}

#ifdef HAVE_ONNX
static gpointer
write_model (gpointer unused)
{
  g_autoptr (GBytes) model = test_network_spots (TEST_FACE_SIDE);
  gssize size = (gssize) g_bytes_get_size (model);
  int file = memfd_create ("spots.onnx", 0);

  fail_unless (write (file, g_bytes_get_data (model, NULL), size) == size);
  return g_strdup_printf ("cudafacedetect model=/proc/self/fd/%d", file);
}

const gchar *
test_face_detector (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, write_model, NULL);
}
#endif

const gchar *
test_chain (const gchar *settings, guint min_size)
{
  return keep (g_strdup_printf ("cudabgfg %s ! %s search=motion ! "
                                "cudavisionoverlay redact=blur labels=edge",
      settings, test_edge_detector (min_size)));
}

void
test_check_in_each_memory (
    TestBackend backend, const gchar *description, TestSubjectFunc check)
{
  check (&(TestSubject){ description, backend, FALSE });
  if (backend == TEST_CUDA) {
    check (&(TestSubject){ description, TEST_CUDA, TRUE });
    check (&(TestSubject){ description, TEST_CPU, TRUE });
  }
}

void
test_check_each_subject (TestBackend backend, TestSubjectFunc check)
{
  const gchar *descriptions[] = {
    "cudabgfg method=knn output=background",
    "cudabgfg method=fgd output=foreground",
    "cudabgfg method=mog2 output=mask",
    "cudabgfg method=adaptive fill-holes=true",
    test_edge_detector (0),
#ifdef HAVE_ONNX
    /* The scene has no bright squares, only lighter patches. */
    keep (g_strconcat (test_face_detector (), " min-confidence=0.0005", NULL)),
#endif
    "cudabgfg zones=\"0,0 1,0 1,0.9 0.2,1\" ! cudavisionoverlay",
    "cudabgfg ! cudavisionjson",
  };

  /* Transfers are the base class's work, so on the slow emulator this chain,
   * which reads and paints, tries them for all. */
  test_check_in_each_memory (backend, test_chain ("downscale=2", 0), check);
  for (gsize i = 0; i < G_N_ELEMENTS (descriptions); i++) {
    if (test_gpu_is_emulated ())
      check (&(TestSubject){ descriptions[i], backend, backend == TEST_CUDA });
    else
      test_check_in_each_memory (backend, descriptions[i], check);
  }
}

TestSubject
test_reference_of (const TestSubject *subject)
{
  return (TestSubject){ subject->description, TEST_CPU, FALSE };
}
