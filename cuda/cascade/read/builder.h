/* What the two XML readers share. Files list one tree after another, and the
 * model wants all roots first. */
#pragma once

#include "cascade/model/cascade.h"
#include "cascade/read/xml.h"

typedef struct
{
  CuvCascadeNode node;
  CuvCascadeSubset subset;
} CuvBuilderNode;

typedef struct
{
  CuvCascade draft; /* readers set kind, format, window and n_features */
  GArray *stages, *roots, *branches, *rects;
  guint first_branch; /* of the tree that is being read */
} CuvBuilder;

CuvBuilder *cuv_builder_new (CuvCascadeFormat format);
void cuv_builder_free (CuvBuilder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CuvBuilder, cuv_builder_free)

/* Reads a Haar feature's <rects> and <tilted>, or an LBP feature's <rect>. */
gboolean cuv_builder_read_feature (CuvBuilder *builder, const CuvXml *xml,
    guint max_rects, CuvCascadeFeature *feature, GError **error);

/* Adds node number @index of a tree. Its children count within that tree. */
gboolean cuv_builder_add_node (
    CuvBuilder *builder, guint index, CuvBuilderNode node, GError **error);

typedef gboolean (*CuvTreeReader) (
    CuvBuilder *builder, const CuvXml *tree, gpointer data, GError **error);

typedef struct
{
  const gchar *threshold, *trees; /* the names of a stage's children */
  CuvTreeReader read_tree;
} CuvStageSyntax;

/* Reads the <stages> of @xml. @data is for the tree reader. */
gboolean cuv_builder_read_stages (CuvBuilder *builder, const CuvXml *xml,
    const CuvStageSyntax *syntax, gpointer data, GError **error);

CuvCascade *cuv_builder_finish (CuvBuilder *builder, GError **error);
