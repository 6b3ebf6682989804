#include "check/finding.h"

#include <stdio.h>

#include "base/resource.h"
#include "base/text.h"
#include "check/report.h"
#include "check/stack.h"

typedef struct tally {
    sa_finding finding;
    size_t count;
} tally;

static tally *tallies;
static size_t tally_count, tally_capacity;

static const char *kind_name(const sa_finding *finding)
{
    static const char *const names[] = {
        "missing-sync", "stream-race",     "host-access",      "use-after-free", "uninitialised",
        "overlap",      "wrong-allocator", "picture-mismatch", "chip-limit",     "unsupported",
        "leak",         "context",         "wrong-device",     "lifetime",       "overrun",
        "suspicious",   "fp16-range",      "video-stream",     "video-callback",
    };
    return names[finding->kind];
}

static const char *severity(const sa_finding *finding)
{
    return finding->is_note ? "note" : "check";
}

// Returns true the first time.
static bool count_finding(const sa_finding *finding)
{
    for (size_t i = 0; i < tally_count; i++) {
        const sa_finding *known = &tallies[i].finding;
        if (known->rule == finding->rule && known->variant == finding->variant &&
            sa_call_is_same(known->call, finding->call) &&
            sa_call_is_same(known->other, finding->other)) {
            tallies[i].count++;
            return false;
        }
    }
    tally *grown = sa_grow(tallies, &tally_capacity, tally_count + 1, sizeof *tallies);
    if (grown) {
        tallies = grown;
        tallies[tally_count++] = (tally){*finding, 1};
    }
    return true;
}

static void add_call(sa_buffer *text, const char *role, sa_call call)
{
    sa_buffer_printf(text, "    %s %s at ", role, call.name);
    sa_stack_describe(text, call, true);
    sa_buffer_printf(text, "\n");
}

static void print_finding(const sa_finding *finding, const char *what)
{
    char role[64];
    sa_buffer text = {0};
    sa_buffer_printf(&text, "    at: ");
    sa_stack_describe(&text, finding->call, true);
    sa_buffer_printf(&text, "\n");
    if (finding->other.name)
        add_call(&text, finding->other_role, finding->other);
    if (finding->block) {
        snprintf(role, sizeof role, "block: %zu bytes from", finding->block->requested);
        add_call(&text, role, finding->block->allocated_by);
        if (finding->block->freed_by.name)
            add_call(&text, "freed by:", finding->block->freed_by);
    }
    fprintf(stderr, "softacl: %s[%s]: %s: %s\n%s    fix: %s\n", severity(finding),
            kind_name(finding), finding->call.name, what, text.failed ? "" : sa_buffer_text(&text),
            finding->rule);
    sa_buffer_free(&text);
}

void sa_finding_report(const sa_finding *finding, const char *format, ...)
{
    char what[SA_MESSAGE_SIZE] = "";
    if (count_finding(finding)) {
        SA_FORMAT_ARGUMENTS(what, format);
        print_finding(finding, what);
    }
    sa_buffer place = {0};
    sa_stack_describe(&place, finding->call, false);
    sa_report_add(finding->is_note, kind_name(finding), finding->call.name, sa_buffer_text(&place),
                  what);
    sa_buffer_free(&place);
}

void sa_findings_summarise(void)
{
    for (size_t i = 0; i < tally_count; i++) {
        const sa_finding *finding = &tallies[i].finding;
        if (tallies[i].count == 1)
            continue;
        sa_buffer place = {0};
        sa_stack_describe(&place, finding->call, false);
        fprintf(stderr, "softacl: seen %zu times: %s in %s at %s\n", tallies[i].count,
                kind_name(finding), finding->call.name, sa_buffer_text(&place));
        sa_buffer_free(&place);
    }
}
