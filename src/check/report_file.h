// The file that SOFTACL_CHECK_REPORT names. Any thread may call these, and none allocates.
#pragma once

#include <stdbool.h>

#include "base/attributes.h"

// Opens the file ahead of need, since a program may have no descriptor left at its first finding.
void sa_report_file_open(void);
// Appends one line. `is_finding` says that losing it must fail the check.
void sa_report_file_append(bool is_finding, const char *format, ...) SA_PRINTF(2, 3);
// Marks the exit of this process.
void sa_report_file_end(void);
bool sa_report_file_lost_finding(void);
