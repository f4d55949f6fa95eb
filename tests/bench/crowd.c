/* Fills the frame with a grid of people who walk across it. Each leaves at the
 * right and comes back as a new one at the left, so tracks begin and end. */
#include "crowd.h"

#include <math.h>

#include "meta/writer.h"

#define FRAMES_PER_CELL 45

typedef struct
{
  const BenchFrames *frames;
  GstCudaVisionWriter *writer;
  GstCudaVisionFinding *people;
  GRand *random;
  gint frame;
} Crowd;

static void
free_crowd (gpointer data)
{
  Crowd *crowd = data;

  gst_cuda_vision_writer_free (crowd->writer);
  g_rand_free (crowd->random);
  g_free (crowd->people);
  g_free (crowd);
}

static void
place_people (Crowd *crowd)
{
  const BenchFrames *frames = crowd->frames;
  gint columns = (gint) ceil (sqrt (2.0 * frames->n_objects));
  gint rows = CUV_DIV_UP (frames->n_objects, columns);
  gint lap = columns * FRAMES_PER_CELL;
  gint width = MAX (frames->info.width / columns / 3, 1);
  gint height = MAX (frames->info.height / rows * 2 / 3, 1);

  for (gint i = 0; i < frames->n_objects; i++) {
    gint step = (i % columns * FRAMES_PER_CELL + crowd->frame) % lap;
    gint jitter = g_rand_int_range (crowd->random, 0, width / 8 + 1);

    crowd->people[i] = (GstCudaVisionFinding){
      .box = { (frames->info.width - width) * step / lap,
          frames->info.height * (i / columns) / rows, width - jitter, height },
      .area = width * height / 2,
      .parent_id = -1,
    };
  }
}

static GstPadProbeReturn
add_people (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Crowd *crowd = data;
  const BenchFrames *frames = crowd->frames;

  place_people (crowd);
  crowd->frame++;
  info->data = gst_buffer_make_writable (info->data);
  gst_cuda_vision_writer_append (crowd->writer, info->data,
      &(GstCudaVisionReport){ .width = frames->info.width,
          .height = frames->info.height,
          .label = frames->label,
          .findings = crowd->people,
          .n_findings = frames->n_objects });
  return GST_PAD_PROBE_OK;
}

void
bench_crowd_attach (GstPad *pad, const BenchFrames *frames)
{
  Crowd *crowd = g_new (Crowd, 1);

  *crowd = (Crowd){ .frames = frames,
    .writer = gst_cuda_vision_writer_new (GST_PAD_PARENT (pad)),
    .people = g_new (GstCudaVisionFinding, frames->n_objects),
    .random = g_rand_new_with_seed (0) };
  gst_pad_add_probe (
      pad, GST_PAD_PROBE_TYPE_BUFFER, add_people, crowd, free_crowd);
}
