#include "findings.h"

#include <stdlib.h>
#include <string.h>

#include "console.h"
#include "files.h"
#include "json.h"

enum { MAX_REPORT_BYTES = 256 << 20 };

static bool parse_line(char *line, cli_finding *out)
{
    enum { SEVERITY, KIND, COUNT, CALL, SITE, FIELDS };
    const char *fields[FIELDS];
    for (size_t i = 0; i < FIELDS; i++)
        fields[i] = strsep(&line, "\t");
    const char *message = strsep(&line, "\t");
    if (!message)
        return false;
    *out = (cli_finding){.is_note = strcmp(fields[SEVERITY], "note") == 0,
                         .kind = fields[KIND],
                         .call = fields[CALL],
                         .site = fields[SITE],
                         .message = message,
                         .program = line ? line : "",
                         .count = strtoull(fields[COUNT], NULL, 10)};
    return true;
}

static int compare_places(const cli_finding *a, const cli_finding *b)
{
    int order = a->is_note - b->is_note;
    order = order ? order : strcmp(a->site, b->site);
    order = order ? order : strcmp(a->call, b->call);
    order = order ? order : strcmp(a->program, b->program);
    return order ? order : strcmp(a->kind, b->kind);
}

static int by_line(const void *a, const void *b)
{
    size_t left = ((const cli_finding *)a)->line, right = ((const cli_finding *)b)->line;
    return (left > right) - (left < right);
}

static int by_place(const void *a, const void *b)
{
    int order = compare_places(a, b);
    return order ? order : by_line(a, b);
}

static void merge(cli_findings *self)
{
    qsort(self->items, self->count, sizeof *self->items, by_place);
    size_t kept = 0;
    for (size_t i = 0; i < self->count; i++) {
        if (kept > 0 && compare_places(&self->items[kept - 1], &self->items[i]) == 0) {
            self->items[kept - 1].count += self->items[i].count;
        } else {
            self->faults += !self->items[i].is_note;
            self->items[kept++] = self->items[i];
        }
    }
    self->count = kept;
    qsort(self->items, self->count, sizeof *self->items, by_line);
}

aclError cli_findings_read(const char *path, cli_findings *out_findings)
{
    cli_findings *self = memset(out_findings, 0, sizeof *out_findings);
    uint8_t *bytes;
    size_t size, capacity = 0;
    SA_TRY(cli_read_file(path, MAX_REPORT_BYTES, &bytes, &size));
    for (char *rest = self->text = (char *)bytes, *line; (line = strsep(&rest, "\n"));) {
        cli_finding finding;
        self->processes += strcmp(line, "ran") == 0;
        if (!parse_line(line, &finding))
            continue;
        cli_finding *items = sa_grow(self->items, &capacity, self->count + 1, sizeof *items);
        if (!items)
            return CLI_NO_MEMORY();
        finding.line = self->count;
        self->items = items;
        self->items[self->count++] = finding;
    }
    if (self->count > 0)
        merge(self);
    return ACL_SUCCESS;
}

void cli_findings_free(cli_findings *findings)
{
    sa_free(findings->items);
    sa_free(findings->text);
}

void cli_findings_print(const cli_findings *findings, int program_status)
{
    size_t notes = findings->count - findings->faults;
    if (findings->count == 0 && findings->processes == 0)
        return;
    cli_say("softacl check: %zu finding%s and %zu note%s; %zu process%s checked to the end; the "
            "program's exit status was %d",
            findings->faults, cli_plural(findings->faults), notes, cli_plural(notes),
            findings->processes, findings->processes == 1 ? "" : "es", program_status);
    for (size_t i = 0; i < findings->count; i++) {
        const cli_finding *finding = &findings->items[i];
        cli_say("%6zu x %s%s: %s at %s", finding->count, finding->kind,
                finding->is_note ? " (note)" : "", finding->call, finding->site);
        // A test runner hides what its passing tests print, so the summary repeats the messages.
        cli_say("         %s%s%s", finding->program, *finding->program ? ": " : "",
                finding->message);
    }
}

void cli_findings_json(const cli_findings *findings, int program_status)
{
    cli_json_object(NULL);
    cli_json_integer("program_status", program_status);
    cli_json_integer("processes", (int64_t)findings->processes);
    for (int notes = 0; notes < 2; notes++) {
        cli_json_array(notes ? "notes" : "findings");
        for (size_t i = 0; i < findings->count; i++) {
            const cli_finding *finding = &findings->items[i];
            if (finding->is_note != notes)
                continue;
            cli_json_object(NULL);
            cli_json_string("kind", finding->kind);
            cli_json_integer("count", (int64_t)finding->count);
            cli_json_string("call", finding->call);
            cli_json_string("site", finding->site);
            cli_json_string("message", finding->message);
            cli_json_string("program", finding->program);
            cli_json_end();
        }
        cli_json_end();
    }
    cli_json_end();
}
