/* Chains the sightings of each face through a whole video. */
#pragma once

#include "redact/footage.h"

#define CUV_NO_SIGHTING G_MAXUINT

/* Indices of sightings. */
typedef struct
{
  guint previous, next;
} CuvLink;

/* A link for each of the footage's sightings. */
CuvLink *cuv_link_sightings (const CuvFootage *footage);
