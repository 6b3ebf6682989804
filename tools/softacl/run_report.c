// What is said about a job's outputs, as text and as JSON.
#include <math.h>

#include "console.h"
#include "json.h"
#include "run.h"

// An output as rows of scores, one for each image or other item of the batch.
typedef struct table {
    const cli_result *result;
    size_t rows, classes; // 0 for any other output.
    const char **labels;
} table;

static table table_of(const cli_session *session, const cli_job *job, size_t index)
{
    const cli_result *result = &job->results[index];
    static const cli_feed none;
    const cli_feed *first = job->paths ? &job->feeds[0] : &none;
    size_t rows = result->rank > 1 ? (size_t)result->dims[0] : 1, long_dims = 0;
    for (size_t i = result->rank > 1; i < result->rank; i++)
        long_dims += result->dims[i] > 1;
    if (long_dims != 1 || result->count == 0 || (rows != 1 && (int64_t)rows != first->dims[0]))
        return (table){0};
    size_t classes = result->count / rows;
    return (table){result, first->is_image && first->frames == 1 ? 1 : rows, classes,
                   cli_labels_for(&session->labels, classes)};
}

aclError cli_job_check_scores(const cli_session *session, const cli_job *job)
{
    size_t classes = 0, count = session->labels.count;
    for (size_t i = 0; i < session->signature->output_count; i++) {
        table scores = table_of(session, job, i);
        if (scores.labels)
            return ACL_SUCCESS;
        classes = sa_max(classes, scores.classes);
    }
    cli_option unused =
        cli_first_given(session->call, (cli_option[]){CLI_LABELS, CLI_SOFTMAX, CLI_TOP, CLI_END});
    if (!classes && unused != CLI_END && session->top > 0)
        return CLI_MISUSE("no output of the model is a row of scores; leave --%s out, and save the "
                          "outputs with -o",
                          cli_option_name(unused));
    if (!count)
        return ACL_SUCCESS;
    return CLI_MISUSE("\"%.400s\" has %zu line%s of text, and the model has %zu classes; it must "
                      "name each on a line of its own%s",
                      cli_value(session->call, CLI_LABELS), count, cli_plural(count), classes,
                      count + 1 == classes   ? ". Some models have a background class first"
                      : count == classes + 1 ? ", with no heading or background class"
                                             : "");
}

static double score_at(const table *self, size_t row, size_t column)
{
    return (double)cli_element(self->result->type, self->result->data,
                               row * self->classes + column);
}

// Higher scores come first, NaN last, and equal ones in the order of their classes.
static bool precedes(const table *self, size_t row, size_t a, size_t b)
{
    double left = score_at(self, row, a), right = score_at(self, row, b);
    if (isnan(left) != isnan(right))
        return isnan(right);
    return left > right || (!(left < right) && a < b);
}

typedef struct ranking {
    size_t left; // How many more to give.
    size_t column;
    double score;
    double peak, total; // For the softmax; the total is 0 without it.
} ranking;

// Many models end in a softmax, and a second one would flatten their scores.
static bool holds_probabilities(const table *self, size_t row)
{
    double sum = 0;
    for (size_t i = 0; i < self->classes; i++)
        sum += score_at(self, row, i) >= 0 ? score_at(self, row, i) : INFINITY;
    return fabs(sum - 1) < 0.01;
}

static ranking start_ranking(const cli_session *session, const table *self, size_t row)
{
    ranking start = {sa_min((size_t)session->top, self->classes), SIZE_MAX, .peak = -INFINITY};
    if (!cli_value(session->call, CLI_SOFTMAX) || holds_probabilities(self, row))
        return start;
    for (size_t i = 0; i < self->classes; i++)
        start.peak = fmax(start.peak, score_at(self, row, i));
    for (size_t i = 0; i < self->classes; i++)
        start.total += exp(score_at(self, row, i) - start.peak);
    return start;
}

static bool next_best(const table *self, size_t row, ranking *at)
{
    if (at->left == 0)
        return false;
    size_t best = SIZE_MAX;
    for (size_t i = 0; i < self->classes; i++)
        if ((at->column == SIZE_MAX || precedes(self, row, at->column, i)) &&
            (best == SIZE_MAX || precedes(self, row, i, best)))
            best = i;
    double score = score_at(self, row, best);
    at->left--;
    at->column = best;
    at->score = at->total != 0 ? exp(score - at->peak) / at->total : score;
    return true;
}

typedef struct statistics {
    double min, max, mean; // Of the finite elements.
    size_t not_finite;
} statistics;

static statistics statistics_of(const cli_result *result)
{
    statistics found = {NAN, NAN, 0, 0};
    for (size_t i = 0; i < result->count; i++) {
        double value = (double)cli_element(result->type, result->data, i);
        found.not_finite += !isfinite(value);
        if (!isfinite(value))
            continue;
        found.min = fmin(found.min, value);
        found.max = fmax(found.max, value);
        found.mean += value;
    }
    size_t finite = result->count - found.not_finite;
    found.mean = finite ? found.mean / (double)finite : NAN;
    return found;
}

static double median_of(const double *sorted, size_t count)
{
    return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

static void print_output(const cli_session *session, const cli_job *job, size_t index)
{
    const cli_result *result = &job->results[index];
    statistics found = statistics_of(result);
    cli_say("  %s: %s %s, from %.6g to %.6g, mean %.6g",
            session->signature->output_descs[index].label, sa_dtype_name(result->type),
            sa_format_dims(result->dims, result->rank).text, found.min, found.max, found.mean);
    if (found.not_finite)
        cli_say("    NaN or infinite: %zu of %zu", found.not_finite, result->count);
    table scores = table_of(session, job, index);
    for (size_t row = 0; row < scores.rows && session->top > 0; row++) {
        if (scores.rows > 1)
            cli_say("    row %zu", row);
        for (ranking at = start_ranking(session, &scores, row); next_best(&scores, row, &at);)
            cli_say("    %10.4f  class %-*zu%s", at.score, scores.labels ? 6 : 0, at.column,
                    scores.labels ? scores.labels[at.column] : "");
    }
    if (result->compared)
        cli_say("    largest error %.6g, cosine %.6f", result->difference.largest_error,
                result->difference.cosine);
    if (result->saved_as.size)
        cli_say("    wrote %s", sa_buffer_text(&result->saved_as));
}

void cli_job_print(const cli_session *session, const cli_job *job)
{
    cli_say("%s", job->name);
    for (size_t i = 1; i < session->signature->input_count; i++)
        cli_say("+ %s", job->paths[i]);
    for (size_t i = 0; i < session->signature->output_count; i++)
        print_output(session, job, i);
    size_t repeats = (size_t)session->repeats;
    if (repeats)
        cli_say("  %zu repeat%s on this CPU: median %.3f ms, from %.3f to %.3f", repeats,
                cli_plural(repeats), median_of(job->milliseconds, repeats), job->milliseconds[0],
                job->milliseconds[repeats - 1]);
}

static void put_best(const cli_session *session, const table *scores)
{
    cli_json_array("best");
    for (size_t row = 0; row < scores->rows; row++) {
        cli_json_array(NULL);
        for (ranking at = start_ranking(session, scores, row); next_best(scores, row, &at);) {
            cli_json_object(NULL);
            cli_json_integer("class", (int64_t)at.column);
            cli_json_number("score", at.score);
            cli_json_string("label", scores->labels ? scores->labels[at.column] : NULL);
            cli_json_end();
        }
        cli_json_end();
    }
    cli_json_end();
}

static void put_output(const cli_session *session, const cli_job *job, size_t index)
{
    const cli_result *result = &job->results[index];
    statistics found = statistics_of(result);
    table scores = table_of(session, job, index);
    cli_json_object(NULL);
    cli_json_string("name", session->signature->output_descs[index].name);
    cli_json_string("type", sa_dtype_name(result->type));
    cli_json_integers("shape", result->dims, result->rank);
    cli_json_number("min", found.min);
    cli_json_number("max", found.max);
    cli_json_number("mean", found.mean);
    cli_json_integer("not_finite", (int64_t)found.not_finite);
    if (scores.rows)
        put_best(session, &scores);
    if (result->compared) {
        cli_json_number("largest_error", result->difference.largest_error);
        cli_json_number("cosine", result->difference.cosine);
    }
    if (result->saved_as.size)
        cli_json_string("file", sa_buffer_text(&result->saved_as));
    cli_json_end();
}

void cli_job_json(const cli_session *session, const cli_job *job)
{
    cli_json_array("outputs");
    for (size_t i = 0; i < session->signature->output_count; i++)
        put_output(session, job, i);
    cli_json_end();
    size_t repeats = (size_t)session->repeats;
    if (!repeats)
        return;
    cli_json_object("milliseconds");
    cli_json_integer("repeats", (int64_t)repeats);
    cli_json_number("min", job->milliseconds[0]);
    cli_json_number("median", median_of(job->milliseconds, repeats));
    cli_json_number("max", job->milliseconds[repeats - 1]);
    cli_json_end();
}
