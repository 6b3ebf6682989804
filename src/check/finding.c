#include "check/finding.h"

#include <errno.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/resource.h"
#include "base/text.h"
#include "check/blocks.h"
#include "check/report_file.h"
#include "check/site.h"

typedef struct tally {
    sa_finding finding;
    size_t count;
} tally;

static tally *tallies;
static size_t tally_count, tally_capacity;
static atomic_size_t fault_count;

static const char *kind_name(const sa_finding *finding)
{
    static const char *const names[] = {
        "missing-sync", "stream-race",     "host-access",      "use-after-free", "uninitialised",
        "overlap",      "wrong-allocator", "picture-mismatch", "chip-limit",     "unsupported",
        "leak",         "incomplete",
    };
    return names[finding->kind];
}

static const char *severity(const sa_finding *finding)
{
    return finding->is_note ? "note" : "check";
}

static bool same_call(sa_call a, sa_call b)
{
    return a.name == b.name && a.site == b.site;
}

// Returns true the first time.
static bool count_finding(const sa_finding *finding)
{
    for (size_t i = 0; i < tally_count; i++) {
        const sa_finding *known = &tallies[i].finding;
        if (known->rule == finding->rule && known->variant == finding->variant &&
            same_call(known->call, finding->call) && same_call(known->other, finding->other)) {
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

// The program's name tells the tests of one runner apart.
static void append_to_report(const sa_finding *finding, const char *site, const char *what)
{
    char program[256];
    sa_report_file_append(!finding->is_note, "%s\t%s\t1\t%s\t%s\t%s\t%s", severity(finding),
                          kind_name(finding), finding->call.name, site, what,
                          sa_printable(program, sizeof program, program_invocation_name));
}

void sa_finding_incomplete(const char *what)
{
    fault_count++;
    fprintf(stderr, "softacl: check[incomplete]: %s\n", what);
    append_to_report(&(sa_finding){.kind = SA_INCOMPLETE, .call.name = "softacl"}, "-", what);
}

static void add_block(sa_buffer *text, const void *address)
{
    const sa_known_block *block = address ? sa_blocks_find(address) : NULL;
    if (!block)
        return;
    sa_buffer_printf(text, "    block: %zu bytes from %s at %s\n", block->requested,
                     block->allocated_by.name, sa_site_describe(block->allocated_by.site));
    if (block->freed_by.name)
        sa_buffer_printf(text, "    freed by: %s at %s\n", block->freed_by.name,
                         sa_site_describe(block->freed_by.site));
}

void sa_finding_report(const sa_finding *finding, const char *format, ...)
{
    fault_count += !finding->is_note;
    if (!count_finding(finding)) {
        append_to_report(finding, sa_site_describe(finding->call.site), "");
        return;
    }
    char what[SA_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    sa_format_printable(what, sizeof what, format, arguments);
    va_end(arguments);

    sa_buffer text = {0};
    sa_buffer_printf(&text, "softacl: %s[%s]: %s: %s\n    at: %s\n", severity(finding),
                     kind_name(finding), finding->call.name, what,
                     sa_site_describe(finding->call.site));
    if (finding->other.name)
        sa_buffer_printf(&text, "    %s: %s at %s\n", finding->other_role, finding->other.name,
                         sa_site_describe(finding->other.site));
    add_block(&text, finding->address);
    sa_buffer_printf(&text, "    mend: %s\n", finding->rule);
    if (text.failed)
        fprintf(stderr, "softacl: %s[%s]: %s: %s\n", severity(finding), kind_name(finding),
                finding->call.name, what);
    else
        fputs(sa_buffer_text(&text), stderr);
    sa_buffer_free(&text);
    append_to_report(finding, sa_site_describe(finding->call.site), what);
}

size_t sa_findings_count(void)
{
    return fault_count;
}

void sa_findings_summarise(void)
{
    for (size_t i = 0; i < tally_count; i++) {
        const sa_finding *finding = &tallies[i].finding;
        if (tallies[i].count == 1)
            continue;
        fprintf(stderr, "softacl: seen %zu times: %s in %s at %s\n", tallies[i].count,
                kind_name(finding), finding->call.name, sa_site_describe(finding->call.site));
    }
}
