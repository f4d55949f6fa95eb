/* Cuts recordings into parts, gives those to a pool of threads, and puts their
 * results together. */
#include "scan/scanner.h"

#include <glib/gstdio.h>
#include <math.h>

#include "common/console.h"
#include "common/report.h"
#include "common/runtime.h"
#include "common/signals.h"
#include "common/file-info.h"
#include "scan/clips.h"
#include "scan/event.h"
#include "scan/pass.h"

/* A part starts this early, for the model to learn the scene. */
#define LEAD_IN_TIME (20 * GST_SECOND)
#define LEAD_IN_FRAMES 100
/* A part's least length, in lead-ins. A GPU's other decoders would be idle,
 * whereas cores can share the work on one frame. */
#define SHORTEST_GPU_PART 2
#define SHORTEST_CPU_PART 4
/* The largest GPUs have seven decoders, and one stream keeps one busy. */
#define GPU_JOBS 8
#define MOST_CPU_JOBS 16
/* A part whose frames end further from its seam has left a hole. */
#define SEAM_TOLERANCE (2 * GST_SECOND)
#define PROGRESS_PERIOD (200 * G_TIME_SPAN_MILLISECOND)

typedef struct Work Work;

typedef struct
{
  Work *work;
  GstClockTime seam; /* from which on its events count */
  gdouble share; /* that is done; guarded by the scanner's lock */
  CuvPass pass;
} Part;

/* All that is kept about one recording. */
struct Work
{
  CuvScanner *scanner;
  CuvRecording result;
  gdouble weight; /* its share of all bytes */
  CuvFileInfo file;
  GstClockTime lead_in;
  /* The first one plans the others, so there is room for one for each job. */
  Part *parts;

  /* Guarded by the scanner's lock. */
  guint n_parts, n_finished;
  gboolean is_done;
};

struct CuvScanner
{
  CuvScanOptions options;
  Work *works;
  guint n_works;
  GThreadPool *pool;
  GMutex lock;
  GCond has_news;
};

static GstClockTime
find_lead_in (const CuvFileInfo *file)
{
  gint frames = 0, seconds = 1;

  gst_structure_get_fraction (
      gst_caps_get_structure (file->video, 0), "framerate", &frames, &seconds);
  if (frames <= 0)
    return LEAD_IN_TIME;
  return MAX (LEAD_IN_TIME,
      gst_util_uint64_scale_int (LEAD_IN_FRAMES * GST_SECOND, seconds, frames));
}

static guint
count_parts (const Work *work)
{
  GstClockTime shortest = work->lead_in *
      (cuv_runtime_has_gpu_decoders () ? SHORTEST_GPU_PART : SHORTEST_CPU_PART);
  guint64 jobs = lround (work->weight * work->scanner->options.n_jobs);

  if (!work->file.seeks_exactly)
    return 1;
  return MAX (MIN (jobs, work->file.duration / shortest), 1);
}

/* The first part has no lead-in, so it is longer by that much. */
static void
plan (Work *work)
{
  CuvScanner *self = work->scanner;
  guint n_parts;

  work->lead_in = find_lead_in (&work->file);
  n_parts = count_parts (work);
  for (guint i = 1; i < n_parts; i++)
    work->parts[i] = (Part){ work,
      .seam =
          work->lead_in + (work->file.duration - work->lead_in) / n_parts * i };
  g_mutex_lock (&self->lock);
  work->n_parts = n_parts;
  g_mutex_unlock (&self->lock);
  for (guint i = 1; i < n_parts; i++)
    g_thread_pool_push (self->pool, &work->parts[i], NULL);
}

static void
on_share (gdouble share, gpointer data)
{
  Part *part = data;
  g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&part->work->scanner->lock);

  part->share = share;
}

/* Pipelines that run side by side share the cores. */
static CuvSettings *
make_settings (const Work *work)
{
  const CuvScanner *self = work->scanner;
  CuvSettings *settings = cuv_settings_copy (self->options.settings);
  guint busy = MIN (self->options.n_jobs, self->n_works - 1 + work->n_parts);
  g_autofree gchar *n_threads =
      g_strdup_printf ("%u", MAX (g_get_num_processors () / busy, 1));

  if (busy > 1 && !cuv_settings_get (settings, "n-threads"))
    cuv_settings_set (settings, "n-threads", n_threads, NULL);
  cuv_settings_set_decoding (settings, work->file.decoding);
  return settings;
}

static void
run_pass (Part *part)
{
  const Work *work = part->work;
  g_autoptr (CuvSettings) settings = make_settings (work);
  gboolean is_last = part == &work->parts[work->n_parts - 1];
  CuvPassOrder order = {
    .path = work->result.path,
    .file = &work->file,
    .settings = settings,
    .takes_thumbnails = work->scanner->options.takes_thumbnails,
    .start = part->seam - MIN (part->seam, work->lead_in),
    .stop = is_last ? GST_CLOCK_TIME_NONE : part[1].seam,
    .on_share = on_share,
    .data = part,
  };

  GST_CAT_INFO (cuv_command_debug, "pass over %s from %s", order.path,
      cuv_format_time (order.start).text);
  cuv_pass_run (&part->pass, &order);
}

/* In a damaged file, a seek may fail or land elsewhere. */
static gboolean
parts_are_sound (const Work *work)
{
  for (guint i = 0; i < work->n_parts; i++) {
    const Part *part = &work->parts[i];

    if (part->pass.error || part->pass.n_frames == 0 ||
        (i > 0 &&
            (part->pass.first + work->lead_in / 2 > part->seam ||
                part[-1].pass.last + SEAM_TOLERANCE < part->seam)))
      return FALSE;
  }
  return TRUE;
}

static void
scan_in_one_pass (Work *work)
{
  for (guint i = 0; i < work->n_parts; i++)
    cuv_pass_clear (&work->parts[i].pass);
  g_mutex_lock (&work->scanner->lock);
  work->n_parts = 1;
  g_mutex_unlock (&work->scanner->lock);
  run_pass (work->parts);
}

static void
judge (Work *work, const CuvPass *last, gboolean has_skipped)
{
  CuvRecording *result = &work->result;
  CuvTimeText end = cuv_format_time (last->last);

  result->has_failed = last->n_frames == 0 ||
      (last->error && last->error->code != CUV_ERROR_BAD_INPUT);
  if (last->n_frames == 0)
    result->problem = g_strdup_printf ("Not scanned: %s.",
        last->error ? last->error->message : "No frame can be decoded");
  else if (last->error)
    result->problem = g_strdup_printf (
        "Scanned only up to %s: %s.", end.text, last->error->message);
  else
    result->problem = cuv_file_info_describe_damage (
        &work->file, MAX (last->last, last->sound_end), has_skipped);
}

static void
save_clips (Work *work)
{
  CuvRecording *result = &work->result;
  g_autoptr (GError) error = NULL;

  if (cuv_save_clips (result->path, &work->file, result->events,
          work->scanner->options.clip_folder, &error))
    return;
  g_free (result->problem);
  result->problem = g_strdup_printf ("Clips are missing: %s.", error->message);
  result->has_failed = TRUE;
}

static void
conclude (Work *work)
{
  CuvRecording *result = &work->result;
  gboolean has_skipped = FALSE;
  const CuvPass *pass = NULL;

  if (work->n_parts > 1 && !parts_are_sound (work) &&
      !cuv_readers_get_signal ())
    scan_in_one_pass (work);
  if (work->parts->pass.n_frames == 0 && work->file.video &&
      !cuv_readers_get_signal () &&
      cuv_decoding_fall_back (&work->file.decoding))
    scan_in_one_pass (work);
  /* After an interruption, only the first part has no hole before it. */
  for (guint i = 0; !pass || (i < work->n_parts && !pass->error); i++) {
    pass = &work->parts[i].pass;
    has_skipped |= pass->has_skipped;
    if (pass->events)
      cuv_events_join (
          result->events, pass->events, work->parts[i].seam, pass->motion_gap);
  }
  cuv_events_sort (result->events);
  result->duration = pass->last;
  judge (work, pass, has_skipped);
  if (work->scanner->options.clip_folder && !result->has_failed)
    save_clips (work);
}

static void
run_part (gpointer data, gpointer scanner)
{
  CuvScanner *self = scanner;
  Part *part = data;
  Work *work = part->work;
  gboolean is_last;

  if (part == work->parts &&
      cuv_file_info_read (&work->file, work->result.path, &part->pass.error))
    plan (work);
  if (!part->pass.error)
    run_pass (part);

  g_mutex_lock (&self->lock);
  part->share = 1;
  is_last = ++work->n_finished == work->n_parts;
  g_mutex_unlock (&self->lock);
  if (!is_last)
    return;
  conclude (work);
  g_mutex_lock (&self->lock);
  part->share = 1;
  work->is_done = TRUE;
  g_cond_signal (&self->has_news);
  g_mutex_unlock (&self->lock);
}

/* Earlier recordings go first, so that their events can be printed. */
static gint
compare_parts (gconstpointer first, gconstpointer second, gpointer unused)
{
  const Work *a = ((const Part *) first)->work;
  const Work *b = ((const Part *) second)->work;

  return (a > b) - (a < b);
}

static void
weigh (Work *works, guint n_works)
{
  gdouble total = 0;

  for (guint i = 0; i < n_works; i++) {
    GStatBuf status;

    works[i].weight = 1 +
        (g_stat (works[i].result.path, &status) == 0 ? (gdouble) status.st_size
                                                     : 0);
    total += works[i].weight;
  }
  for (guint i = 0; i < n_works; i++)
    works[i].weight /= total;
}

CuvScanner *
cuv_scanner_new (const gchar *const *paths, const CuvScanOptions *options)
{
  CuvScanner *self = g_new0 (CuvScanner, 1);

  self->options = *options;
  if (options->n_jobs == 0)
    self->options.n_jobs = cuv_runtime_has_gpu_decoders ()
        ? GPU_JOBS
        : MIN (g_get_num_processors (), MOST_CPU_JOBS);
  self->n_works = g_strv_length ((GStrv) paths);
  self->works = g_new (Work, self->n_works);
  for (guint i = 0; i < self->n_works; i++) {
    self->works[i] =
        (Work){ self, { .path = paths[i], .events = cuv_events_new () },
          .parts = g_new0 (Part, self->options.n_jobs), .n_parts = 1 };
    self->works[i].parts->work = &self->works[i];
  }
  weigh (self->works, self->n_works);

  self->pool = g_thread_pool_new (
      run_part, self, (gint) self->options.n_jobs, TRUE, NULL);
  g_thread_pool_set_sort_function (self->pool, compare_parts, NULL);
  for (guint i = 0; i < self->n_works; i++)
    g_thread_pool_push (self->pool, self->works[i].parts, NULL);
  return self;
}

void
cuv_scanner_free (CuvScanner *self)
{
  g_thread_pool_free (self->pool, FALSE, TRUE);
  for (Work *work = self->works; work < self->works + self->n_works; work++) {
    for (guint i = 0; i < work->n_parts; i++)
      cuv_pass_clear (&work->parts[i].pass);
    g_free (work->parts);
    cuv_file_info_clear (&work->file);
    g_ptr_array_unref (work->result.events);
    g_free (work->result.problem);
  }
  g_free (self->works);
  g_free (self);
}

static gdouble
find_share (const CuvScanner *self)
{
  gdouble share = 0;

  for (const Work *work = self->works; work < self->works + self->n_works;
       work++) {
    for (guint i = 0; i < work->n_parts; i++)
      share += work->weight * work->parts[i].share / work->n_parts;
  }
  return share;
}

const CuvRecording *
cuv_scanner_wait (CuvScanner *self, guint index)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  while (!self->works[index].is_done) {
    cuv_progress_show ("Scanning", find_share (self));
    g_cond_wait_until (&self->has_news, &self->lock,
        g_get_monotonic_time () + PROGRESS_PERIOD);
  }
  cuv_progress_hide ();
  return &self->works[index].result;
}
