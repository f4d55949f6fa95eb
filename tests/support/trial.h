/* Scores the adaptive method on the stage. */
#pragma once

#include "support/model.h"
#include "support/stage.h"

#define WIDTH 128
#define HEIGHT 96

static const CuvRect person = { 50, 20, 24, 56 };

/* A model, and the tally of its masks against the labels. */
typedef struct
{
  CuvModelSettings settings;
  TestPicture *picture;
  TestModel *model;
  guint index;
  guint hits, false_alarms, misses, shadows;
} Trial;

Trial *trial_new_sized (
    TestBackend backend, GstVideoFormat format, gint width, gint height);
/* On the CPU, at WIDTH by HEIGHT. */
Trial *trial_new (void);
void trial_free (Trial *trial);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Trial, trial_free)

GBytes *trial_apply (Trial *trial);
/* Draws, classifies and tallies @n_frames. */
void trial_show (Trial *trial, TestStage stage, guint n_frames);
void trial_clear_tally (Trial *trial);
/* Tallies one more frame alone. */
void trial_probe (Trial *trial, TestStage stage);
void trial_assert_f_measure (const Trial *trial, gdouble least);

/* The person, on his way from left to right. */
CuvRect trial_walker (guint step);
TestStage trial_shaken (TestStage stage, guint index, gint reach);
