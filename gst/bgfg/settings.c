/* The table of cudabgfg's properties. */
#include "bgfg/settings.h"

#include "background/adaptive/adaptive.h"
#include "background/fgd/fgd.h"
#include "background/knn/knn.h"
#include "background/mog2/mog2.h"
#include "base/settings.h"

#define MAX_SQUARED_DISTANCE 1e6
#define MAX_SECONDS 1e6

#define INSTALL(...) \
  GST_CUDA_VISION_INSTALL_SETTING ( \
      klass, offset, GstCudaBgFgSettings, __VA_ARGS__)

enum
{
  METHOD_KNN,
  METHOD_FGD,
  METHOD_MOG2,
  METHOD_ADAPTIVE,
};

const CuvBackgroundMethod *
gst_cuda_bg_fg_settings_get_method (const GstCudaBgFgSettings *settings)
{
  static const CuvBackgroundMethod *const methods[] = {
    [METHOD_KNN] = &cuv_knn_method,
    [METHOD_FGD] = &cuv_fgd_method,
    [METHOD_MOG2] = &cuv_mog2_method,
    [METHOD_ADAPTIVE] = &cuv_adaptive_method,
  };

  return methods[settings->method];
}

static void
install_common (GObjectClass *klass, guint offset)
{
  static const GEnumValue methods[] = {
    { METHOD_KNN, "K nearest neighbours, as in OpenCV", "knn" },
    { METHOD_FGD, "Colour and colour pair statistics, as in OpenCV", "fgd" },
    { METHOD_MOG2, "Mixture of Gaussians, as in OpenCV", "mog2" },
    { METHOD_ADAPTIVE, "Self-tuning colour and texture samples", "adaptive" },
    { 0 },
  };
  static const GEnumValue outputs[] = {
    { CUV_OUTPUT_INPUT, "The picture as it came", "input" },
    { CUV_OUTPUT_MASK, "The mask", "mask" },
    { CUV_OUTPUT_FOREGROUND, "The foreground on black", "foreground" },
    { CUV_OUTPUT_BACKGROUND, "The model's background image", "background" },
    { CUV_OUTPUT_ALPHA, "The picture, opaque only in the foreground", "alpha" },
    { 0 },
  };

  INSTALL (method, enum, "method", "Method", "The background model",
      g_enum_register_static ("GstCudaBgFgMethod", methods), METHOD_KNN);
  INSTALL (output, enum, "output", "Output", "What the picture shows",
      g_enum_register_static ("GstCudaBgFgOutput", outputs), CUV_OUTPUT_INPUT);
  INSTALL (attach_mask, boolean, "attach-mask", "Attach mask",
      "Put the mask's pixels into the mask meta, where they last as long as "
      "the frame, even once that is encoded",
      TRUE);
  INSTALL (subtractor.downscale, uint, "downscale", "Downscale",
      "Analyse at 1/1, 1/2, 1/4 or 1/8 of the size", 1, 8, 1);
  INSTALL (subtractor.model.history, uint, "history", "History",
      "Frames that the automatic learning rate remembers", 1, G_MAXINT, 500);
  INSTALL (subtractor.model.learning_rate, double, "learning-rate",
      "Learning rate",
      "Weight of each new frame (negative is automatic, 0 freezes the model)",
      -1, 1, -1);
  INSTALL (subtractor.model.detect_shadows, boolean, "detect-shadows",
      "Detect shadows", "Tell shadows from foreground", TRUE);
  INSTALL (subtractor.cleaner.shadow_value, uint, "shadow-value",
      "Shadow value", "What shadows are in the mask", 0, 255, 127);
  INSTALL (subtractor.model.shadow_threshold, double, "shadow-threshold",
      "Shadow threshold",
      "Brightness of the darkest shadow, as a share of the background's", 0, 1,
      0.5);
  INSTALL (subtractor.model.seed, int, "seed", "Seed",
      "Of this instance's random numbers, as in cv::setRNGSeed", G_MININT,
      G_MAXINT, 0);
}

static void
install_clean_up (GObjectClass *klass, guint offset)
{
  INSTALL (subtractor.cleaner.morphology_radius, uint, "morphology-radius",
      "Morphology radius",
      "Radius of the opening and closing, in pixels of the mask (0 is off)", 0,
      CUV_MAX_MORPHOLOGY_RADIUS, 1);
  INSTALL (subtractor.cleaner.min_area, uint, "min-area", "Minimum area",
      "Remove regions and holes whose box has fewer pixels of the mask", 0,
      G_MAXINT, 15);
  INSTALL (subtractor.cleaner.fill_holes, boolean, "fill-holes", "Fill holes",
      "Fill every hole in the foreground", FALSE);
  INSTALL (subtractor.cleaner.max_regions, uint, "max-regions",
      "Maximum regions", "How many of the largest regions become objects", 0,
      CUV_MAX_REGIONS, 64);
}

static void
install_events (GObjectClass *klass, guint offset)
{
  static const GEnumValue triggers[] = {
    { GST_CUDA_BG_FG_TRIGGER_AREA, "A share of foreground", "area" },
    { GST_CUDA_BG_FG_TRIGGER_OBJECTS, "A solid thing that travels or grows",
        "objects" },
    { 0 },
  };

  INSTALL (trigger, enum, "trigger", "Trigger", "What counts as motion",
      g_enum_register_static ("GstCudaBgFgTrigger", triggers),
      GST_CUDA_BG_FG_TRIGGER_AREA);
  INSTALL (motion.threshold, double, "motion-threshold", "Motion threshold",
      "Foreground share of a zone that counts as motion, with trigger=area", 0,
      1, 0.002);
  INSTALL (motion.min_time, double, "motion-min-time", "Motion minimum time",
      "Seconds of motion before an event begins", 0, MAX_SECONDS, 0.2);
  INSTALL (motion.gap, double, "motion-gap", "Motion gap",
      "Seconds of quiet before an event ends", 0, MAX_SECONDS, 2);
  INSTALL (subtractor.scene_change_threshold, double, "scene-change-threshold",
      "Scene change threshold",
      "A change of more than this share of the picture is a light switch, not "
      "motion, and the model relearns (0 is off)",
      0, 1, 0.8);
}

static void
install_knn (GObjectClass *klass, guint offset)
{
  INSTALL (subtractor.model.knn.samples, uint, "knn-samples", "KNN samples",
      "Samples in each of a pixel's three rings", 1, CUV_KNN_MAX_SAMPLES, 7);
  INSTALL (subtractor.model.knn.neighbors, uint, "knn-neighbors",
      "KNN neighbours", "Near samples that make a pixel background", 1,
      3 * CUV_KNN_MAX_SAMPLES, 2);
  INSTALL (subtractor.model.knn.threshold, double, "knn-threshold",
      "KNN threshold", "Squared colour distance below which a sample is near",
      0, MAX_SQUARED_DISTANCE, 400);
}

static void
install_fgd (GObjectClass *klass, guint offset)
{
  INSTALL (subtractor.model.fgd.color.tolerance, uint, "fgd-color-tolerance",
      "FGD colour tolerance", "Levels by which matching colours may differ", 0,
      255, 4);
  INSTALL (subtractor.model.fgd.pair.tolerance, uint, "fgd-pair-tolerance",
      "FGD pair tolerance", "Levels by which matching colour pairs may differ",
      0, 255, 8);
  INSTALL (subtractor.model.fgd.color.entries, uint, "fgd-color-entries",
      "FGD colour entries", "Size of a pixel's colour table", 1,
      CUV_FGD_MAX_ENTRIES, 25);
  INSTALL (subtractor.model.fgd.pair.entries, uint, "fgd-pair-entries",
      "FGD pair entries", "Size of a pixel's table of colour pairs", 1,
      CUV_FGD_MAX_ENTRIES, 40);
  INSTALL (subtractor.model.fgd.color.decisive, uint, "fgd-color-decisive",
      "FGD decisive colours", "Leading colour entries that decide", 1,
      CUV_FGD_MAX_ENTRIES, 15);
  INSTALL (subtractor.model.fgd.pair.decisive, uint, "fgd-pair-decisive",
      "FGD decisive pairs", "Leading pair entries that decide", 1,
      CUV_FGD_MAX_ENTRIES, 25);
  INSTALL (subtractor.model.fgd.background_rate, double, "fgd-background-rate",
      "FGD background rate", "Learning rate of the background image", 0, 1,
      0.1);
  INSTALL (subtractor.model.fgd.trained_rate, double, "fgd-trained-rate",
      "FGD trained rate", "Learning rate of a trained table", 0, 1, 0.005);
  INSTALL (subtractor.model.fgd.untrained_rate, double, "fgd-untrained-rate",
      "FGD untrained rate", "Learning rate of an untrained table", 0, 1, 0.1);
  INSTALL (subtractor.model.fgd.threshold, double, "fgd-threshold",
      "FGD threshold", "Weight at which a table is trained, or relearns", 0, 1,
      0.9);
}

static void
install_mog2 (GObjectClass *klass, guint offset)
{
  INSTALL (subtractor.model.mog2.mixtures, uint, "mog2-mixtures",
      "MOG2 mixtures", "Most Gaussians for a pixel", 1, CUV_MOG2_MAX_MIXTURES,
      5);
  INSTALL (subtractor.model.mog2.threshold, double, "mog2-threshold",
      "MOG2 threshold",
      "Squared distance, in variances, below which a pixel is background", 0,
      MAX_SQUARED_DISTANCE, 16);
  INSTALL (subtractor.model.mog2.match_threshold, double,
      "mog2-match-threshold", "MOG2 match threshold",
      "Squared distance, in variances, below which a Gaussian learns a pixel",
      0, MAX_SQUARED_DISTANCE, 9);
  INSTALL (subtractor.model.mog2.background_ratio, double,
      "mog2-background-ratio", "MOG2 background ratio",
      "Weight of the Gaussians that count as background", 0, 1, 0.9);
  INSTALL (subtractor.model.mog2.initial_variance, double,
      "mog2-initial-variance", "MOG2 initial variance", "Of a new Gaussian", 0,
      MAX_SQUARED_DISTANCE, 15);
  INSTALL (subtractor.model.mog2.min_variance, double, "mog2-min-variance",
      "MOG2 minimum variance", "Of any Gaussian", 0, MAX_SQUARED_DISTANCE, 4);
  INSTALL (subtractor.model.mog2.max_variance, double, "mog2-max-variance",
      "MOG2 maximum variance", "Of any Gaussian", 0, MAX_SQUARED_DISTANCE, 75);
  INSTALL (subtractor.model.mog2.complexity_reduction, double,
      "mog2-complexity-reduction", "MOG2 complexity reduction",
      "How readily weak Gaussians are dropped", 0, 1, 0.05);
}

void
gst_cuda_bg_fg_settings_install (GObjectClass *klass, guint offset)
{
  install_common (klass, offset);
  install_clean_up (klass, offset);
  install_events (klass, offset);
  install_knn (klass, offset);
  install_fgd (klass, offset);
  install_mog2 (klass, offset);
  INSTALL (subtractor.model.adaptive.sensitivity, double,
      "adaptive-sensitivity", "Adaptive sensitivity",
      "More finds more foreground", 0.25, 4, 1);
}
