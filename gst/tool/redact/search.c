/* decoder ! detector ! fakesink, noting each frame and face. */
#include "redact/search.h"

#include "common/properties.h"
#include "common/runtime.h"
#include "cudavision.h"
#include "file/refuse.h"
#include "network/network.h"

/* A face that turns away scores less, and is followed down to this share of
 * `min-confidence`. */
#define FAINT_SHARE 0.6
/* No codec reorders more frames. */
#define MOST_REORDERED 16

typedef struct
{
  CuvFootage *footage;
  gdouble sure_confidence;
} Search;

/* The others would leave faces out, or paint on the picture. */
static gboolean
assign (GstElement *detector, const gchar *assignment, GError **error)
{
  static const gchar *const allowed[] = { "backend", "cuda-device-id",
    "n-threads", "min-confidence", "overlap-threshold", "large-faces",
    "scale-factor", "min-neighbors", "min-size-width", "min-size-height",
    NULL };
  g_auto (GStrv) pair = cuv_split_assignment (assignment, error);
  g_autofree gchar *list = g_strjoinv (", ", (GStrv) allowed);

  if (!pair)
    return FALSE;
  if (!g_strv_contains (allowed, pair[0]))
    return CUV_REFUSE (
        error, "There is no setting \"%s\"; --set takes %s", pair[0], list);
  return cuv_set_property (detector, pair[0], pair[1], error);
}

static gboolean
configure (
    GstElement *detector, const CuvDetectorChoice *choice, GError **error)
{
  /* The decoder turns the picture. */
  gst_util_set_object_arg (G_OBJECT (detector), "video-direction", "identity");
  gst_util_set_object_arg (G_OBJECT (detector), "updates", "none");
  if (choice->cascade)
    g_object_set (detector, "profile", choice->cascade, NULL);
  else if (choice->model)
    g_object_set (detector, "model", choice->model, NULL);
  for (GStrv text = choice->assignments; text && *text; text++) {
    if (!assign (detector, *text, error))
      return FALSE;
  }
  return TRUE;
}

static GstElement *
new_detector (const CuvDetectorChoice *choice, GError **error)
{
  GstElement *detector = gst_element_factory_make (
      choice->cascade ? "cudahaardetect" : "cudafacedetect", NULL);

  if (!detector)
    g_set_error_literal (error, CUV_ERROR, CUV_ERROR_NOT_FOUND,
        "This build has no cudafacedetect, which needs protobuf-c. Only "
        "--cascade works, and that misses many faces.");
  else if (!configure (detector, choice, error))
    gst_clear_object (&detector);
  return detector;
}

gboolean
cuv_search_check (const CuvDetectorChoice *choice, GError **error)
{
  GstElement *detector = new_detector (choice, error);

  if (!detector)
    return FALSE;
  if (cuv_element_try (detector, error))
    return TRUE;
  if (!choice->model && !choice->cascade &&
      strstr ((*error)->message, CUV_NETWORK_DEFAULT))
    g_prefix_error (error, "Run \"cudavision get-model\" first. ");
  return FALSE;
}

static void
note_faces (Search *search, GstBuffer *buffer)
{
  GstCudaVisionObject face;
  guint width, height;

  if (!gst_cuda_vision_get_objects_size (buffer, &width, &height))
    return;
  for (guint id = 0; gst_cuda_vision_get_object (buffer, id, &face); id++) {
    gdouble confidence;
    CuvSighting sighting = {
      .frame = search->footage->frames->len,
      .area = { (gdouble) face.x / width, (gdouble) face.y / height,
          (gdouble) (face.x + face.width) / width,
          (gdouble) (face.y + face.height) / height },
      .is_sure =
          !gst_cuda_vision_get_object_confidence (buffer, id, &confidence) ||
          confidence >= search->sure_confidence,
    };

    g_array_append_val (search->footage->sightings, sighting);
  }
}

/* Where a file stamps only some frames, decoders give a few too late a time.
 * If those fit into the pause before them, they are moved to end at @time. */
static gboolean
make_room (GArray *frames, GstClockTime time, GstClockTime step)
{
  CuvFootageFrame *end = &g_array_index (frames, CuvFootageFrame, frames->len);
  gint most = (gint) MIN (frames->len - 1, MOST_REORDERED);

  for (gint count = 1; count <= most; count++) {
    if (end[-count - 1].time + count * step + step / 2 > time)
      continue;
    for (gint i = 1; i <= count; i++)
      end[-i].time = time - i * step;
    return TRUE;
  }
  return FALSE;
}

/* Raw streams have no timestamps, and AVI files have some out of order. */
static GstPadProbeReturn
on_frame (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Search *search = data;
  GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER (probe);
  GArray *frames = search->footage->frames;
  GstClockTime step = cuv_get_frame_duration (buffer);
  CuvFootageFrame frame = { GST_BUFFER_PTS (buffer),
    cuv_get_stream_time (pad, buffer) };

  if (!GST_CLOCK_TIME_IS_VALID (frame.time) ||
      (frames->len > 0 &&
          frame.time <=
              cuv_footage_get_time (search->footage, frames->len - 1) &&
          !make_room (frames, frame.time, step)))
    frame.time = search->footage->end;
  search->footage->end = frame.time + step;
  note_faces (search, buffer);
  g_array_append_val (frames, frame);
  return GST_PAD_PROBE_OK;
}

gboolean
cuv_search_run (CuvReader *reader, CuvDecoding decoding,
    const CuvDetectorChoice *choice, CuvFootage *footage, GError **error)
{
  GstElement *pipeline = cuv_reader_get_pipeline (reader);
  GstElement *decoder = cuv_reader_add_decoder (reader, decoding, error);
  GstElement *queue = decoder ? cuv_bin_make (pipeline, "queue", error) : NULL;
  GstElement *sink = queue ? cuv_bin_make (pipeline, "fakesink", error) : NULL;
  GstElement *detector = sink ? new_detector (choice, error) : NULL;
  g_autoptr (GstPad) frames = NULL;
  Search *search;

  if (!detector)
    return FALSE;
  search = g_new0 (Search, 1);
  search->footage = footage;
  if (!choice->cascade) {
    g_object_get (detector, "min-confidence", &search->sure_confidence, NULL);
    g_object_set (detector, "min-confidence",
        search->sure_confidence * FAINT_SHARE, NULL);
  }
  /* Decoding and searching overlap, without starving a GPU decoder's pool. */
  g_object_set (queue, "max-size-buffers", 2, "max-size-bytes", 0, NULL);
  g_object_set (sink, "enable-last-sample", FALSE, NULL);
  gst_bin_add (GST_BIN (pipeline), detector);
  gst_element_link_many (decoder, queue, detector, sink, NULL);
  frames = gst_element_get_static_pad (sink, "sink");
  gst_pad_add_probe (
      frames, GST_PAD_PROBE_TYPE_BUFFER, on_frame, search, g_free);
  footage->sounds = g_ptr_array_ref (cuv_reader_get_sound_caps (reader));
  return cuv_reader_run (reader, error) &&
      (footage->frames->len > 0 ||
          CUV_REFUSE (error, "No frame can be decoded"));
}
