/* A boosted cascade, whatever file it came from. Immutable, and counted by
 * reference from any thread.
 *
 * A cascade that was loaded keeps the limits below, and these promises:
 * - There is a stage, and each stage has a tree. The stages' roots are the
 *   first n_trees nodes, in order and without gaps.
 * - Every index is in range. No node has two parents and no root has one, so
 *   each walk from a root ends at a leaf.
 * - All corners of all features are within 0..width and 0..height: also the
 *   turned corners of tilted rectangles, and the whole grid of an LBP feature.
 * - Every number is finite, though it may be of any size. */
#pragma once

#include "device/portable.h"

#define CUV_CASCADE_MAX_FILE_SIZE (32 << 20)
#define CUV_CASCADE_MAX_NESTING 32
#define CUV_CASCADE_MAX_XML_ELEMENTS (1 << 21)
#define CUV_CASCADE_MIN_WINDOW 3
#define CUV_CASCADE_MAX_WINDOW 1024
#define CUV_CASCADE_MAX_STAGES 1024
#define CUV_CASCADE_MAX_NODES (1 << 17)
#define CUV_CASCADE_MAX_RECTS (1 << 19)
#define CUV_CASCADE_MAX_FEATURE_RECTS 31

/* In place of a child's index. */
#define CUV_CASCADE_LEAF (-1)

typedef enum
{
  CUV_CASCADE_HAAR,
  CUV_CASCADE_LBP,
} CuvCascadeKind;

typedef enum
{
  CUV_CASCADE_NEW_XML,
  CUV_CASCADE_OLD_XML,
  CUV_CASCADE_NVBIN,
} CuvCascadeFormat;

/* From the window's top left. A side may be 0. */
typedef struct
{
  int16_t x, y, width, height;
  float weight;
} CuvCascadeRect;

/* Haar: 1 to CUV_CASCADE_MAX_FEATURE_RECTS weighted rectangles. LBP: one, the
 * top left cell of the 3 x 3 grid. Features may share rectangles. */
typedef struct
{
  uint32_t first_rect;
  uint16_t n_rects;
  bool tilted;
} CuvCascadeFeature;

/* Side 0 is left, 1 is right. */
typedef struct
{
  CuvCascadeFeature feature;
  float threshold; /* Haar: go left if the feature's value is less */
  int32_t child[2]; /* index into all the nodes, or CUV_CASCADE_LEAF */
  float leaf[2]; /* where the child is a leaf, else 0 */
} CuvCascadeNode;

/* LBP: go left if bit code % 32 of word code / 32 is set. */
typedef struct
{
  uint32_t words[8];
} CuvCascadeSubset;

typedef struct
{
  uint32_t first_tree, n_trees; /* tree i has the root nodes[i] */
  float threshold; /* as in the file, without OpenCV's 1e-5 */
} CuvCascadeStage;

typedef struct
{
  CuvCascadeKind kind;
  CuvCascadeFormat format;
  int32_t width, height;
  bool has_tilted;
  bool stumps_only; /* all nodes are roots */
  uint32_t n_stages, n_trees, n_nodes, n_rects;
  uint32_t n_features; /* that the file lists */
  const CuvCascadeStage *stages;
  const CuvCascadeNode *nodes;
  const CuvCascadeSubset *subsets; /* LBP: one for each node */
  const CuvCascadeRect *rects;
} CuvCascade;

#ifndef __CUDACC__
#include "device/error.h"

/* @profile is a file, or the short name of one in OpenCV's data folders. The
 * error, CUV_ERROR_NOT_FOUND or CUV_ERROR_BAD_FILE, names file and cause. Files
 * with the same bytes give the same cascade, for as long as it is in use. */
CuvCascade *cuv_cascade_load (const gchar *profile, GError **error);
/* Reads new XML, old XML or .nvbin, told apart by content. */
CuvCascade *cuv_cascade_parse (gconstpointer data, gsize size, GError **error);
/* Checks and copies @draft. Its has_tilted and stumps_only are ignored. */
CuvCascade *cuv_cascade_new (const CuvCascade *draft, GError **error);

CuvCascade *cuv_cascade_ref (CuvCascade *cascade);
void cuv_cascade_unref (CuvCascade *cascade);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvCascade, cuv_cascade_unref)

/* A new reference to the living cascade that was remembered for @file's bytes,
 * or NULL. */
CuvCascade *cuv_cascade_find (GBytes *file);
void cuv_cascade_remember (CuvCascade *cascade, GBytes *file);

/* Refuses a cascade that the format cannot hold. */
GBytes *cuv_cascade_to_nvbin (const CuvCascade *cascade, GError **error);
#endif
