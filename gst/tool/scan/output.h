/* The forms in which a scan's results are given. */
#pragma once

#include "common/report.h"
#include "scan/scanner.h"

void cuv_print_table (const CuvRecording *recording);
void cuv_print_json (const CuvRecording *recording);

/* A table with only its header. */
GString *cuv_csv_new (void);
void cuv_csv_add (GString *csv, const CuvRecording *recording);

void cuv_report_add_recording (
    CuvReport *report, const CuvRecording *recording);
