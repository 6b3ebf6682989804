// The parts of softacl precision. A study runs a model in fp32 and in fp16, on the same inputs.
#pragma once

#include "run.h"

#define CLI_MASK_FROM 1e30F
#define CLI_NEAR_FROM (SA_HALF_OVERFLOW / 4)

typedef enum cli_label {
    CLI_NO_LABEL,
    CLI_MASK,
    CLI_OVERFLOW,
    CLI_NEAR,
    CLI_UNDERFLOW,
    CLI_LOSS
} cli_label;

// Only those of the main graph's nodes that compute floats are `shown`.
typedef struct cli_node_facts {
    bool shown;
    float largest_result;
    float largest;         // The same, with the weights and inputs that it reads.
    float largest_touched; // The same, with all that it reads.
    double error, input_error, error_after;
    cli_label label;
} cli_node_facts;

enum { CLI_INF_NAN, CLI_SATURATING, CLI_OVERFLOW_MODES };

typedef struct cli_study {
    cli_session session; // Its model is the one that rounds.
    sa_rounding *rounding;
    cli_job *jobs; // Their results are those of fp32.
    size_t job_count;
    const sa_precision_mode *mode;
    sa_buffer given_list;
    bool judges[CLI_OVERFLOW_MODES];
    double tolerance;

    // What it has found. Flags and facts stand beside the rounding's nodes.
    double (*output_errors)[CLI_OVERFLOW_MODES];
    double error;
    cli_node_facts *nodes;
    bool *given, *listed; // The nodes that were kept from the start, and those that should be.
    bool has_list;        // Otherwise only `origin` helps, or nothing is wrong.
    bool is_minimal, has_unnamed, passes_if_fused;
    double error_with_list;
} cli_study;

static inline bool cli_study_passes(const cli_study *self)
{
    return self->error <= self->tolerance;
}

// In this order. The last is for a model that fails.
aclError cli_study_measure(cli_study *self);
aclError cli_study_find_list(cli_study *self);

// The worst output's error under `scope` with these nodes kept. It may stop once that is above
// `limit`.
aclError cli_study_try(cli_study *self, sa_rounding_scope scope, const bool *kept, double limit,
                       double *out_error);
aclError cli_study_measure_list(cli_study *self);

const char *cli_label_name(cli_label label);
void cli_study_print(const cli_study *self);
void cli_study_json(const cli_study *self);
void cli_study_write_list(const cli_study *self, sa_buffer *text);
void cli_study_write_chart(const cli_study *self, sa_buffer *svg);
