/* Connected components on the CPU, from the runs of each row. */
#pragma once

#include <glib.h>

#include "mask/cleaning.h"

typedef struct CuvLabeller CuvLabeller;

CuvLabeller *cuv_labeller_new (void);
void cuv_labeller_free (CuvLabeller *labeller);

/* Labels @layer of the clean plane, and erases or fills what has to go. */
void cuv_labeller_filter (
    CuvLabeller *labeller, const CuvCleaning *cleaning, CuvLayer layer);
/* Reports the largest components that the last filter kept. */
void cuv_labeller_report (CuvLabeller *labeller, const CuvCleaning *cleaning);
