// The count of findings, and the file that SOFTACL_CHECK_REPORT names. Any thread may call these,
// and none allocates.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { SA_EXIT_FINDINGS = 66 };

// Opens the file ahead of need, since a program may have no descriptor left at its first finding.
void sa_report_open(void);
// Counts a finding or a note, and appends its line. A repeat has an empty message.
void sa_report_add(bool is_note, const char *kind, const char *call, const char *place,
                   const char *message);
// Checked mode has stopped checking something, which fails the check.
void sa_report_incomplete(const char *message);
// Memory has run out. With a gap in its knowledge checked mode could report falsely, so it stops.
void sa_report_give_up(void);
bool sa_report_has_given_up(void);

// Repeats count, and notes do not.
size_t sa_findings_count(void);
// Marks the exit of this process. Returns whether it must end with SA_EXIT_FINDINGS.
bool sa_report_end(void);
