// Runs a study's models, and labels the nodes.
#include "console.h"
#include "precision.h"

static double error_between(const cli_result *ours, const cli_result *reference)
{
    if (ours->count != reference->count)
        return INFINITY;
    sa_error_sum sum = {0};
    for (size_t i = 0; i < ours->count; i++)
        sa_error_add(&sum, (double)cli_element(ours->type, ours->data, i),
                     (double)cli_element(reference->type, reference->data, i));
    return sa_error_of(sum);
}

// Raises `errors`, which has `step` doubles from one output to the next, to this run's.
static aclError run_job(cli_study *self, const cli_job *reference, double *errors, size_t step)
{
    const size_t count = self->session.signature->output_count;
    cli_job job = *reference;
    if (!(job.results = sa_calloc(count, sizeof *job.results)))
        return CLI_NO_MEMORY();
    sa_capture capture;
    sa_capture_begin(&capture);
    aclError status = cli_job_execute(&self->session, &job);
    // A NaN can make an index that a later node refuses. That is a result, not a failure.
    const bool derailed = status == ACL_ERROR_RT_MODEL_EXECUTE &&
                          self->rounding->phase != SA_PHASE_REFERENCE &&
                          self->rounding->hook.failures == 0;
    status = cli_about(job.name, &capture, derailed ? ACL_SUCCESS : status);
    for (size_t i = 0; i < count; i++) {
        if (status == ACL_SUCCESS)
            errors[i * step] =
                fmax(errors[i * step],
                     derailed ? INFINITY : error_between(&job.results[i], &reference->results[i]));
        sa_free(job.results[i].data);
    }
    sa_free(job.results);
    return status;
}

static void arrange(const cli_study *self, sa_rounding_scope scope, const bool *kept, int overflow,
                    sa_rounding_phase phase)
{
    sa_rounding *rounding = self->rounding;
    for (size_t i = 0; i < rounding->node_count; i++)
        rounding->nodes[i].is_kept = kept[i];
    rounding->scope = scope;
    rounding->saturates = overflow == CLI_SATURATING;
    rounding->phase = phase;
    sa_rounding_update(rounding);
}

aclError cli_study_try(cli_study *self, sa_rounding_scope scope, const bool *kept, double limit,
                       double *out_error)
{
    *out_error = 0;
    for (int overflow = 0; overflow < CLI_OVERFLOW_MODES; overflow++) {
        arrange(self, scope, kept, overflow, SA_PHASE_ROUND);
        for (size_t i = 0; self->judges[overflow] && i < self->job_count && *out_error <= limit;
             i++)
            SA_TRY(run_job(self, &self->jobs[i], out_error, 0));
    }
    return ACL_SUCCESS;
}

// Past an infinity every error is infinite, so the nodes are compared saturating if that is judged.
static aclError compare_nodes(cli_study *self, sa_rounding_scope scope, const bool *kept,
                              bool is_after)
{
    const sa_rounding *rounding = self->rounding;
    const int overflow = self->judges[CLI_SATURATING] ? CLI_SATURATING : CLI_INF_NAN;
    double unused = 0;
    for (size_t job = 0; job < self->job_count; job++) {
        cli_progress("comparing input", job, self->job_count);
        for (sa_rounding_phase phase = SA_PHASE_REFERENCE; phase <= SA_PHASE_COMPARE; phase++) {
            arrange(self, scope, kept, overflow, phase);
            SA_TRY(run_job(self, &self->jobs[job], &unused, 0));
        }
        for (size_t i = 0; i < rounding->hook.id_count; i++) {
            cli_node_facts *facts = &self->nodes[rounding->points[i].node];
            double *error = is_after ? &facts->error_after : &facts->error;
            *error = fmax(*error, rounding->points[i].error);
        }
    }
    return ACL_SUCCESS;
}

static cli_label label_of(const cli_node_facts *facts)
{
    if (facts->largest >= CLI_NEAR_FROM)
        return facts->largest >= CLI_MASK_FROM      ? CLI_MASK
               : facts->largest >= SA_HALF_OVERFLOW ? CLI_OVERFLOW
                                                    : CLI_NEAR;
    if (facts->error <= 0.02 || facts->error <= 10 * facts->input_error)
        return CLI_NO_LABEL;
    return facts->largest_result < SA_HALF_LEAST_NORMAL ? CLI_UNDERFLOW : CLI_LOSS;
}

static void label_nodes(cli_study *self)
{
    const sa_rounding *rounding = self->rounding;
    for (size_t i = 0; i < rounding->hook.id_count; i++) {
        const sa_rounding_point *point = &rounding->points[i];
        cli_node_facts *facts = &self->nodes[rounding->nodes[point->node].top];
        facts->shown = true;
        facts->largest_touched = fmaxf(facts->largest_touched, point->largest);
        if (point->is_output)
            facts->largest_result = fmaxf(facts->largest_result, point->largest);
        if (point->is_output || point->producer == SA_NO_NODE)
            facts->largest = fmaxf(facts->largest, point->largest);
        else
            facts->input_error = fmax(facts->input_error, self->nodes[point->producer].error);
    }
    for (size_t i = 0; i < rounding->node_count; i++)
        self->nodes[i].label = label_of(&self->nodes[i]);
}

aclError cli_study_measure(cli_study *self)
{
    const size_t outputs = self->session.signature->output_count;
    SA_TRY(compare_nodes(self, self->mode->scope, self->given, false));
    label_nodes(self);
    for (int overflow = 0; overflow < CLI_OVERFLOW_MODES; overflow++) {
        arrange(self, self->mode->scope, self->given, overflow, SA_PHASE_ROUND);
        for (size_t i = 0; self->judges[overflow] && i < self->job_count; i++) {
            cli_progress("judging input", i, self->job_count);
            SA_TRY(run_job(self, &self->jobs[i], &self->output_errors[0][overflow],
                           CLI_OVERFLOW_MODES));
        }
        for (size_t i = 0; i < outputs; i++)
            self->error = fmax(self->error, self->output_errors[i][overflow]);
    }
    return ACL_SUCCESS;
}

aclError cli_study_measure_list(cli_study *self)
{
    SA_TRY(compare_nodes(self, SA_ROUND_ALL, self->listed, true));
    return cli_study_try(self, SA_ROUND_ALL, self->listed, INFINITY, &self->error_with_list);
}
