// A study's findings, for people and as JSON.
#include "console.h"
#include "json.h"
#include "precision.h"

enum { WORST = 10, MASKS_SHOWN = 3 };

static const char *const overflow_names[] = {"inf/NaN", "saturating"};
static const char caveat[] = "A pass is no promise, and a failure is a strong hint: a chip may "
                             "fuse, rename or approximate nodes, and other inputs may differ.";

const char *cli_label_name(cli_label label)
{
    static const char *const names[] = {NULL, "mask", "overflow", "near", "underflow", "loss"};
    return names[label];
}

// With CLI_NO_LABEL, the first that has any label but `mask`.
static uint32_t first_with(const cli_study *self, cli_label label)
{
    for (uint32_t i = 0; i < self->rounding->node_count; i++)
        if (label ? self->nodes[i].label == label : self->nodes[i].label > CLI_MASK)
            return i;
    return SA_NO_NODE;
}

static size_t count_listed(const cli_study *self)
{
    size_t count = 0;
    for (size_t i = 0; i < self->rounding->node_count; i++)
        count += self->listed[i];
    return count;
}

static void print_node(const cli_study *self, const char *prefix, uint32_t index)
{
    const cli_node_facts *facts = &self->nodes[index];
    const sa_rounded_node *node = &self->rounding->nodes[index];
    cli_say("%s%-9s  largest %-9.3g  error %-8.2g  %s (%s)", prefix,
            facts->label ? cli_label_name(facts->label) : "", facts->largest, facts->error,
            node->name, node->op_type);
}

// Values out of range come first, by their size, and then the errors that nodes add.
static double badness(const cli_node_facts *facts)
{
    if (!facts->shown || facts->label == CLI_MASK)
        return -1;
    if (facts->label == CLI_OVERFLOW || facts->label == CLI_NEAR)
        return facts->largest;
    return facts->error > facts->input_error ? fmin(facts->error - facts->input_error, 1000) : 0;
}

static void print_worst(const cli_study *self)
{
    uint32_t worst[WORST + 1];
    size_t count = 0;
    for (uint32_t i = 0; i < self->rounding->node_count; i++) {
        if (badness(&self->nodes[i]) <= 0)
            continue;
        size_t at = count;
        for (; at > 0 && badness(&self->nodes[worst[at - 1]]) < badness(&self->nodes[i]); at--)
            worst[at] = worst[at - 1];
        worst[at] = i;
        count = sa_min(count + 1, WORST);
    }
    if (count > 0)
        cli_say("The worst nodes:");
    for (size_t i = 0; i < count; i++)
        print_node(self, "  ", worst[i]);
}

static void print_nodes(const cli_study *self)
{
    const uint32_t first = first_with(self, CLI_NO_LABEL),
                   overflow = first_with(self, CLI_OVERFLOW);
    if (first != SA_NO_NODE) {
        cli_say("The first node to look at:");
        print_node(self, "  ", first);
    }
    if (overflow != SA_NO_NODE && overflow != first) {
        cli_say("The first that overflows:");
        print_node(self, "  ", overflow);
    }
    print_worst(self);
    size_t masks = 0;
    for (uint32_t i = 0; i < self->rounding->node_count; i++) {
        if (self->nodes[i].label != CLI_MASK)
            continue;
        if (masks == 0)
            cli_say("Values from 1e30 on, as in attention masks, which often do no harm:");
        if (masks++ < MASKS_SHOWN)
            print_node(self, "  ", i);
    }
    if (masks > MASKS_SHOWN)
        cli_say("  and %zu more", masks - MASKS_SHOWN);
}

static void print_fix(const cli_study *self)
{
    const char *path = cli_value(self->session.call, CLI_OUTPUT);
    if (self->has_list) {
        cli_say("The fix keeps %zu node%s in fp32, and the error is then %.2g%s:",
                count_listed(self), cli_plural(count_listed(self)), self->error_with_list,
                path ? "" : "; -o keep.cfg writes the list");
        cli_say("  atc ... --precision_mode_v2=fp16 --keep_dtype=%s", path ? path : "keep.cfg");
        if (self->is_minimal)
            cli_say("The list was shrunk to fit these inputs, and may be too short for others.");
    } else if (self->error_with_list <= self->tolerance) {
        cli_say("%s, so the fix keeps all types, and the error is then %.2g:",
                self->has_unnamed ? "A node that must be kept has no name"
                                  : "No list of nodes is enough",
                self->error_with_list);
        cli_say("  atc ... --precision_mode_v2=origin");
    } else {
        cli_say("Even under --precision_mode_v2=origin the error is %.2g: the model has fp16 of "
                "its own, or random nodes. Export it in fp32.",
                self->error_with_list);
    }
}

void cli_study_print(const cli_study *self)
{
    cli_say("%s %s in mode %s: the largest error is %.2g, and the tolerance %g.",
            self->session.call->operands[0],
            cli_study_passes(self)  ? "passes"
            : self->passes_if_fused ? "fails unless the chip fuses its norms and masks,"
                                    : "fails",
            self->mode->name, self->error, self->tolerance);
    for (size_t i = 0; i < self->session.signature->output_count; i++)
        for (int overflow = 0; overflow < CLI_OVERFLOW_MODES; overflow++)
            if (self->judges[overflow])
                cli_say("  %s, %s: error %.2g", self->session.signature->output_descs[i].label,
                        overflow_names[overflow], self->output_errors[i][overflow]);
    print_nodes(self);
    if (!cli_study_passes(self))
        print_fix(self);
    cli_say("%s", caveat);
}

static void json_nodes(const cli_study *self)
{
    cli_json_array("nodes");
    for (size_t i = 0; i < self->rounding->node_count; i++) {
        const cli_node_facts *facts = &self->nodes[i];
        if (self->rounding->nodes[i].parent != SA_NO_NODE)
            continue;
        cli_json_object(NULL);
        cli_json_string("name", self->rounding->nodes[i].name);
        cli_json_string("op_type", self->rounding->nodes[i].op_type);
        cli_json_string("label", cli_label_name(facts->label));
        cli_json_bool("kept", self->has_list ? self->listed[i] : self->given[i]);
        if (facts->shown) {
            cli_json_number("largest", facts->largest);
            cli_json_number("error", facts->error);
        }
        if (facts->shown && self->has_list)
            cli_json_number("error_after", facts->error_after);
        cli_json_end();
    }
    cli_json_end();
}

static void json_outputs(const cli_study *self)
{
    static const char *const keys[] = {"inf_nan", "saturating"};
    cli_json_array("outputs");
    for (size_t i = 0; i < self->session.signature->output_count; i++) {
        cli_json_object(NULL);
        cli_json_string("name", self->session.signature->output_descs[i].name);
        for (int overflow = 0; overflow < CLI_OVERFLOW_MODES; overflow++)
            if (self->judges[overflow])
                cli_json_number(keys[overflow], self->output_errors[i][overflow]);
        cli_json_end();
    }
    cli_json_end();
}

static void json_first(const cli_study *self, const char *key, cli_label label)
{
    const uint32_t first = first_with(self, label);
    cli_json_string(key, first == SA_NO_NODE ? NULL : self->rounding->nodes[first].name);
}

void cli_study_json(const cli_study *self)
{
    cli_json_object(NULL);
    cli_json_string("model", self->session.call->operands[0]);
    cli_json_string("mode", self->mode->name);
    cli_json_bool("passes", cli_study_passes(self));
    cli_json_bool("passes_if_fused", cli_study_passes(self) || self->passes_if_fused);
    cli_json_number("tolerance", self->tolerance);
    cli_json_number("error", self->error);
    json_outputs(self);
    json_first(self, "first", CLI_NO_LABEL);
    json_first(self, "first_overflow", CLI_OVERFLOW);
    if (!cli_study_passes(self)) {
        cli_json_object("fix");
        cli_json_string("mode", self->has_list ? "fp16" : "origin");
        cli_json_integer("kept", self->has_list ? (int64_t)count_listed(self) : 0);
        cli_json_bool("shrunk", self->has_list && self->is_minimal);
        cli_json_number("error", self->error_with_list);
        cli_json_end();
    }
    json_nodes(self);
    cli_json_string("caveat", caveat);
    cli_json_end();
}
