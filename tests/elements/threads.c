/* Many threads at once. These tests also run under ThreadSanitizer. */
#include "support/stream.h"

#define MAX_INSTANCES 16
#define N_FRAMES 10
/* Twelve meet each pairing of three and four choices. */
#define N_ROUNDS TEST_AMOUNT (12, 4)

static GstVideoInfo
usual_video (void)
{
  return test_video (GST_VIDEO_FORMAT_NV12, 64, 48);
}

/* The default, the least value, or one a little above the default. */
#define PICK(spec, turn) \
  ((turn) % 3 == 0 ? (spec)->default_value \
          : (turn) % 3 == 1 \
          ? (spec)->minimum \
          : MIN ((spec)->maximum, 2 * (spec)->default_value + 1))

static const gchar *
pick_text (GParamSpec *spec, guint turn)
{
  if (g_str_equal (spec->name, "profile"))
    return test_opencv_path (turn % 2 ? "haarcascades/haarcascade_eye.xml"
                                      : "haarcascades/haarcascade_smile.xml");
  if (g_str_has_suffix (spec->name, "zones"))
    return turn % 2 ? "door=0,0 1,0 0.5,1; 0,0 0,1 0.3,0.5" : "";
  return turn % 2 ? "motion" : "edge";
}

static void
pick_value (GParamSpec *spec, guint turn, GValue *value)
{
  if (G_IS_PARAM_SPEC_BOOLEAN (spec)) {
    /* search=motion, further on, cannot do without the mask. */
    g_value_set_boolean (
        value, turn % 2 || g_str_equal (spec->name, "attach-mask"));
  } else if (G_IS_PARAM_SPEC_ENUM (spec)) {
    const GEnumClass *choices = G_PARAM_SPEC_ENUM (spec)->enum_class;

    g_value_set_enum (value, choices->values[turn % choices->n_values].value);
  } else if (G_IS_PARAM_SPEC_INT (spec)) {
    g_value_set_int (value, PICK (G_PARAM_SPEC_INT (spec), turn));
  } else if (G_IS_PARAM_SPEC_UINT (spec)) {
    g_value_set_uint (value, PICK (G_PARAM_SPEC_UINT (spec), turn));
  } else if (G_IS_PARAM_SPEC_DOUBLE (spec)) {
    g_value_set_double (value, PICK (G_PARAM_SPEC_DOUBLE (spec), turn));
  } else {
    g_value_set_string (value, pick_text (spec, turn));
  }
}

typedef struct
{
  GObject *element;
  gint n_frames; /* read without ordering, which would hide races */
  gint is_done;
} Meddler;

static void
wait_for_a_frame (Meddler *meddler)
{
  gint seen = __atomic_load_n (&meddler->n_frames, __ATOMIC_RELAXED);

  while (__atomic_load_n (&meddler->n_frames, __ATOMIC_RELAXED) == seen)
    g_usleep (50);
}

static void
meddle_with (Meddler *meddler, GParamSpec *spec, guint turn)
{
  g_auto (GValue) value = G_VALUE_INIT;

  g_value_init (&value, spec->value_type);
  g_object_get_property (meddler->element, spec->name, &value);
  if (!(spec->flags & G_PARAM_WRITABLE))
    return;
  pick_value (spec, turn, &value);
  g_object_set_property (meddler->element, spec->name, &value);
  wait_for_a_frame (meddler);
}

static gpointer
meddle (gpointer data)
{
  Meddler *meddler = data;
  GType type = G_OBJECT_TYPE (meddler->element);
  guint n_specs;
  g_autofree GParamSpec **specs = g_object_class_list_properties (
      G_OBJECT_GET_CLASS (meddler->element), &n_specs);

  for (guint round = 0; round < N_ROUNDS; round++) {
    for (guint i = 0; i < n_specs; i++) {
      if (g_str_has_prefix (g_type_name (specs[i]->owner_type), "GstCuda"))
        meddle_with (meddler, specs[i], round + i);
    }
    if (g_signal_lookup ("reset", type))
      g_signal_emit_by_name (meddler->element, "reset");
  }
  g_atomic_int_set (&meddler->is_done, TRUE);
  return NULL;
}

static void
check_properties (const TestSubject *subject, const gchar *factory)
{
  g_autoptr (TestStream) stream = test_stream_run (subject, usual_video (), 1);
  Meddler meddler = { .element = G_OBJECT (
                          test_harness_find (stream->harness, factory)) };
  GThread *thread = g_thread_new ("meddler", meddle, &meddler);

  for (guint index = 1; !g_atomic_int_get (&meddler.is_done); index++) {
    /* Not the log: with skip-empty, a frame may give no output. */
    GstFlowReturn flow =
        gst_harness_push (stream->harness, test_stream_frame (stream, index));
    GstBuffer *output = gst_harness_try_pull (stream->harness);

    test_assert_no_error (GST_ELEMENT_BUS (stream->harness->element));
    fail_unless_equals_int (flow, GST_FLOW_OK);
    gst_clear_buffer (&output);
    __atomic_store_n (&meddler.n_frames, index, __ATOMIC_RELAXED);
  }
  g_thread_join (thread);
}

GST_START_TEST (test_every_property_is_set_while_frames_flow)
{
  static const gchar *const factories[] = { "cudabgfg", "cudahaardetect",
    "cudavisionoverlay", "cudavisionjson" };
  g_autofree gchar *all =
      g_strconcat (test_chain ("", 0), " ! cudavisionjson", NULL);
  TestSubject subject = { all, __i__, __i__ == TEST_CUDA };

  for (gsize i = 0; i < G_N_ELEMENTS (factories); i++)
    check_properties (&subject, factories[i]);
}
GST_END_TEST;

static gpointer
play (gpointer stream)
{
  test_stream_play (stream, 0, N_FRAMES);
  return NULL;
}

static TestStream *
new_instance (const TestSubject *subject, guint32 seed)
{
  TestStream *stream = test_stream_run (subject, usual_video (), 0);

  stream->seed = seed;
  return stream;
}

static void
check_instances (const TestSubject *subject)
{
  const guint n_instances = TEST_AMOUNT (MAX_INSTANCES, 3);
  TestStream *streams[MAX_INSTANCES];
  GThread *threads[MAX_INSTANCES];

  for (guint i = 0; i < n_instances; i++)
    streams[i] = new_instance (subject, i);
  for (guint i = 0; i < n_instances; i++)
    threads[i] = g_thread_new ("instance", play, streams[i]);
  for (guint i = 0; i < n_instances; i++)
    g_thread_join (threads[i]);

  for (guint i = 0; i < n_instances; i++) {
    g_autoptr (TestStream) solo = new_instance (subject, i);

    play (solo);
    test_stream_assert_same (streams[i], solo, "");
    test_stream_free (streams[i]);
  }
}

GST_START_TEST (test_instances_at_once_equal_their_solo_runs)
{
  test_check_each_subject (__i__, check_instances);
}
GST_END_TEST;

static void
add_tests (TCase *tcase)
{
  test_add_on_each_backend (
      tcase, test_every_property_is_set_while_frames_flow);
  test_add_on_each_backend (
      tcase, test_instances_at_once_equal_their_solo_runs);
}

TEST_MAIN ("threads", add_tests)
