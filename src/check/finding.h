// Prints findings, once for each place, and counts them. Call while an event is being applied.
#pragma once

#include "check/shadow.h"

typedef struct sa_finding {
    sa_finding_kind kind;
    bool is_note;
    sa_call call;
    // A literal: the rule and the fix. With the calls, it identifies the finding.
    const char *rule;
    uint64_t variant; // Optional: tells apart findings that share all of those.
    // Optional: another call that takes part, and its role, such as "queued by".
    sa_call other;
    const char *other_role;
    const sa_shadow *block; // Optional: it is described.
} sa_finding;

// `format` says what happened; the call's name comes before it.
void sa_finding_report(const sa_finding *finding, const char *format, ...) SA_PRINTF(2, 3);

// Prints how often each repeated one was seen.
void sa_findings_summarise(void);
