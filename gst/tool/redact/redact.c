/* `cudavision redact`: writes a copy of a video with its faces hidden. */
#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdio.h>
#include <stdlib.h>

#include "commands.h"
#include "common/console.h"
#include "common/file-info.h"
#include "common/files.h"
#include "common/report.h"
#include "common/runtime.h"
#include "common/signals.h"
#include "common/thumbnail.h"
#include "file/refuse.h"
#include "redact/hide.h"
#include "redact/search.h"

#define DEFAULT_MARGIN 0.2
#define MAX_MARGIN 10
/* Roughly, of the time that both readings take. */
#define SEARCH_SHARE 0.6

typedef struct
{
  GStrv files, assignments;
  gchar *model, *cascade, *mode, *report;
  gdouble margin;

  const gchar *input, *output;
  CuvDetectorChoice detector;
  CuvEncoding encoding;
  CuvFileInfo file;
  CuvFootage footage;
  CuvPlan plan;
  gchar *draft; /* the output's name until it is whole */
  gint draft_file;
} Job;

static void
clear_job (Job *job)
{
  if (job->draft) {
    g_close (job->draft_file, NULL);
    g_unlink (job->draft);
  }
  g_free (job->draft);
  g_strfreev (job->files);
  g_strfreev (job->assignments);
  g_free (job->model);
  g_free (job->cascade);
  g_free (job->mode);
  g_free (job->report);
  cuv_file_info_clear (&job->file);
  cuv_footage_clear (&job->footage);
  cuv_plan_clear (&job->plan);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Job, clear_job)

static gboolean
parse_arguments (Job *job, int argc, char **argv)
{
  static const gchar *const modes[] = { "blur", "mosaic", "fill", NULL };
  const GOptionEntry entries[] = {
    { "model", 0, 0, G_OPTION_ARG_FILENAME, &job->model,
        "A face network (default: that of \"cudavision get-model\")", "FILE" },
    { "cascade", 0, 0, G_OPTION_ARG_FILENAME, &job->cascade,
        "Search with a cascade instead, which misses many faces", "FILE" },
    { "mode", 0, 0, G_OPTION_ARG_FILENAME, &job->mode,
        "How to hide them (default: blur)", "blur|mosaic|fill" },
    { "margin", 0, 0, G_OPTION_ARG_DOUBLE, &job->margin,
        "Grow each box by this share on every side (default: 0.2)", "SHARE" },
    { "report", 0, 0, G_OPTION_ARG_FILENAME, &job->report,
        "Write a page with the moments to review", "FILE.html" },
    { "set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &job->assignments,
        "Set a property of the detector, as in min-confidence=0.4",
        "PROPERTY=VALUE" },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &job->files, NULL,
        NULL },
    { NULL },
  };

  job->margin = DEFAULT_MARGIN;
  if (!cuv_parse_arguments (argc, argv, "INPUT OUTPUT",
          "Writes a copy of a video with its faces hidden, and its sound as it "
          "is.\nOUTPUT ends in .mp4, .mov, .mkv or .webm. No detector finds "
          "every face:\nwatch the result before you publish it.",
          entries))
    return FALSE;
  if (!job->files || g_strv_length (job->files) != 2)
    cuv_say ("Name an input and an output. Try \"cudavision redact --help\".");
  else if (job->model && job->cascade)
    cuv_say ("Give either --model or --cascade");
  else if (job->mode && !g_strv_contains (modes, job->mode))
    cuv_say ("--mode must be blur, mosaic or fill, not \"%s\"", job->mode);
  else if (!(job->margin >= 0 && job->margin <= MAX_MARGIN))
    cuv_say ("--margin must be from 0 to %d", MAX_MARGIN);
  else
    return TRUE;
  return FALSE;
}

static gboolean
check_job (Job *job, GError **error)
{
  const gchar *const inputs[] = { job->input,
    job->model ? job->model : job->cascade, NULL };

  if (!cuv_check_output (job->output, inputs, error) ||
      !cuv_encoding_choose (&job->encoding, job->output, error))
    return FALSE;
  if (job->report && cuv_is_same_file (job->report, job->output))
    return CUV_REFUSE (error, "--report names the output");
  if (job->report &&
      (!cuv_check_text_output (job->report, inputs, error) ||
          !cuv_thumbnail_check (error)))
    return FALSE;
  return cuv_search_check (&job->detector, error);
}

static void
show_search (gdouble share, gpointer unused)
{
  cuv_progress_show ("Finding faces", share * SEARCH_SHARE);
}

static void
show_hiding (gdouble share, gpointer unused)
{
  cuv_progress_show ("Hiding faces", SEARCH_SHARE + share * (1 - SEARCH_SHARE));
}

static GstClockTime
to_player_time (const Job *job, GstClockTime time)
{
  return time - MIN (time, job->file.origin + job->file.start);
}

static GstClockTime
get_player_time (const Job *job, guint frame)
{
  return to_player_time (job, cuv_footage_get_time (&job->footage, frame));
}

static CuvReader *
new_reader (const Job *job, CuvShareFunc show, GError **error)
{
  CuvReader *reader = cuv_reader_new (job->input, error);

  if (reader) {
    cuv_reader_prepare_copy (reader);
    cuv_reader_follow (reader, show, NULL);
  }
  return reader;
}

static gboolean
search (Job *job, GError **error)
{
  g_autoptr (CuvReader) reader = new_reader (job, show_search, error);
  g_autofree gchar *damage = NULL;
  GstClockTime end;

  cuv_footage_clear (&job->footage);
  cuv_footage_init (&job->footage);
  if (!reader ||
      !cuv_search_run (
          reader, job->file.decoding, &job->detector, &job->footage, error))
    return FALSE;
  end = MAX (job->footage.end, cuv_reader_get_sound_end (reader));
  damage = cuv_file_info_describe_damage (&job->file, to_player_time (job, end),
      cuv_reader_has_skipped (reader, job->footage.end));
  if (damage)
    cuv_say ("%s: %s", job->input, damage);
  cuv_plan_make (&job->plan, &job->footage);
  return TRUE;
}

static gboolean
search_with_any_decoder (Job *job, GError **error)
{
  if (search (job, error))
    return TRUE;
  if (job->footage.frames->len > 0 ||
      !cuv_decoding_fall_back (&job->file.decoding))
    return FALSE;
  g_clear_error (error);
  return search (job, error);
}

static gboolean
open_draft (Job *job, GError **error)
{
  g_autofree gchar *folder = g_path_get_dirname (job->output);
  g_autofree gchar *path =
      g_build_filename (folder, ".cudavision-XXXXXX.part", NULL);

  job->draft_file = g_mkstemp_full (path, O_RDWR | O_CLOEXEC, 0666);
  if (job->draft_file < 0)
    return CUV_REFUSE (
        error, "Cannot write in \"%s\": %s", folder, g_strerror (errno));
  job->draft = g_steal_pointer (&path);
  return TRUE;
}

static gboolean
hide (Job *job, GError **error)
{
  CuvHiding hiding = { job->file.decoding, &job->footage, &job->plan,
    job->mode ? job->mode : "blur", job->margin, job->report != NULL,
    job->encoding, job->draft };
  g_autoptr (CuvReader) reader = new_reader (job, show_hiding, error);

  return reader && cuv_hide_run (reader, &hiding, error);
}

static gchar *
summarise (const Job *job)
{
  guint n_frames = job->footage.frames->len, n_doubts = job->plan.doubts->len;

  if (job->plan.n_tracks == 0)
    return g_strdup_printf ("Found no face, and hid nothing, in %u frame%s; %u "
                            "moment%s to review",
        n_frames, n_frames == 1 ? "" : "s", n_doubts, n_doubts == 1 ? "" : "s");
  return g_strdup_printf ("Hid faces in %u of %u frames; %u moment%s to review",
      job->plan.n_covered_frames, n_frames, n_doubts, n_doubts == 1 ? "" : "s");
}

static gboolean
write_report (const Job *job, const gchar *summary, GError **error)
{
  static const gchar *const texts[][2] = {
    [CUV_DOUBT_FAINT] = { "Possible face", "not hidden" },
    [CUV_DOUBT_APPEARS] = { "Face appears",
        "the last frame before it is hidden" },
    [CUV_DOUBT_VANISHES] = { "Face is lost",
        "the first frame that is not hidden" },
    [CUV_DOUBT_GAP] = { "Gap in a track", "hidden where it probably is" },
  };
  g_autoptr (CuvReport) report =
      cuv_report_new (job->report, "Moments to review");
  g_autoptr (GArray) moments =
      g_array_new (FALSE, FALSE, sizeof (CuvReportMoment));

  for (guint i = 0; i < job->plan.doubts->len; i++) {
    const CuvDoubt *doubt = &g_array_index (job->plan.doubts, CuvDoubt, i);
    CuvReportMoment moment = { texts[doubt->kind][0], texts[doubt->kind][1],
      get_player_time (job, doubt->first), get_player_time (job, doubt->last),
      doubt->thumbnail, NULL };

    g_array_append_val (moments, moment);
  }
  cuv_report_add_video (report, job->output,
      to_player_time (job, job->footage.end), summary,
      "The pictures are of the output. Green boxes are hidden, and a red one "
      "marks the doubt. A face that the detector never noticed is neither "
      "hidden nor listed.",
      moments);
  return cuv_report_write (report, error);
}

static gboolean
publish (Job *job, GError **error)
{
  if (g_fsync (job->draft_file) != 0 || g_rename (job->draft, job->output) != 0)
    return CUV_REFUSE (
        error, "Cannot write \"%s\": %s", job->output, g_strerror (errno));
  g_close (job->draft_file, NULL);
  g_clear_pointer (&job->draft, g_free);
  return TRUE;
}

static gboolean
redact (Job *job, GError **error)
{
  g_autofree gchar *summary = NULL, *name = NULL;

  if (!cuv_file_info_read (&job->file, job->input, error) ||
      !search_with_any_decoder (job, error) || !open_draft (job, error) ||
      !hide (job, error)) {
    g_prefix_error (error, "Cannot redact \"%s\": ", job->input);
    return FALSE;
  }
  cuv_progress_hide ();
  summary = summarise (job);
  if ((job->report && !write_report (job, summary, error)) ||
      !publish (job, error))
    return FALSE;
  name = cuv_make_printable (job->output);
  printf ("%s: %s\n", name, summary);
  return TRUE;
}

static int
run (int argc, char **argv)
{
  g_auto (Job) job = { 0 };
  g_autoptr (GError) error = NULL;

  if (!parse_arguments (&job, argc, argv))
    return CUV_EXIT_USAGE;
  job.input = job.files[0];
  job.output = job.files[1];
  job.detector = (CuvDetectorChoice){ job.model, job.cascade, job.assignments };
  if (!cuv_runtime_start (&error) || !check_job (&job, &error))
    return cuv_fail (error, EXIT_FAILURE);
  cuv_readers_stop_on_signals ();
  return redact (&job, &error) ? EXIT_SUCCESS : cuv_fail (error, EXIT_FAILURE);
}

/* A signal may end the process only once the draft is deleted. */
int
cuv_redact_main (int argc, char **argv)
{
  return cuv_readers_finish (run (argc, argv));
}
