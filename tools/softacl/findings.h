// The file that SOFTACL_CHECK_REPORT names, summed up over all the processes that wrote to it.
#pragma once

#include "options.h"

typedef struct cli_finding {
    bool is_note;
    const char *kind, *call, *site, *program, *message; // The message is the first one's.
    size_t count;
    size_t line; // Where it first came.
} cli_finding;

typedef struct cli_findings {
    char *text;
    cli_finding
        *items; // One for each kind, call, site and program, in the order in which they came.
    size_t count;
    size_t faults;    // The items that are not notes.
    size_t processes; // Those that ended normally.
} cli_findings;

// Free the result even after a failure.
aclError cli_findings_read(const char *path, cli_findings *out_findings);
void cli_findings_free(cli_findings *findings);

void cli_findings_print(const cli_findings *findings, int program_status);
void cli_findings_json(const cli_findings *findings, int program_status);
