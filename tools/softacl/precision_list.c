// Finds the nodes that must keep their types.
#include "console.h"
#include "precision.h"

static size_t count_removable(const cli_study *self, uint32_t *out_nodes)
{
    size_t count = 0;
    for (uint32_t i = 0; i < self->rounding->node_count; i++)
        if (self->listed[i] && !self->given[i])
            out_nodes[count++] = i;
    return count;
}

static void set_listed(cli_study *self, const uint32_t *nodes, size_t count, bool listed)
{
    for (size_t i = 0; i < count; i++)
        self->listed[nodes[i]] = listed;
}

// Drops runs of nodes, of half the length in each round. Half the tolerance is left for other
// inputs.
static aclError shrink_with(cli_study *self, uint32_t *nodes)
{
    for (size_t length = count_removable(self, nodes); length > 0;) {
        const size_t count = count_removable(self, nodes);
        length = sa_div_up(length, 2);
        for (size_t first = 0; first < count; first += length) {
            double error;
            cli_progress("shrinking the list: node", first, count);
            set_listed(self, nodes + first, sa_min(length, count - first), false);
            SA_TRY(cli_study_try(self, SA_ROUND_ALL, self->listed, self->tolerance / 2, &error));
            set_listed(self, nodes + first, sa_min(length, count - first),
                       error > self->tolerance / 2);
        }
        length -= length == 1;
    }
    return ACL_SUCCESS;
}

static aclError shrink(cli_study *self)
{
    uint32_t *nodes = sa_calloc(self->rounding->node_count, sizeof *nodes);
    const aclError status = nodes ? shrink_with(self, nodes) : CLI_NO_MEMORY();
    sa_free(nodes);
    self->is_minimal = true;
    return status;
}

// Lists the nodes that touch a value of this size, and says whether that passes.
static aclError try_listing(cli_study *self, sa_rounding_scope scope, float from, bool with_norms,
                            bool *out_passes)
{
    for (size_t i = 0; i < self->rounding->node_count; i++)
        self->listed[i] = self->given[i] || (self->nodes[i].shown &&
                                             (self->nodes[i].largest_touched >= from ||
                                              (with_norms && self->rounding->nodes[i].is_in_norm)));
    double error;
    SA_TRY(cli_study_try(self, scope, self->listed, self->tolerance, &error));
    *out_passes = error <= self->tolerance;
    return ACL_SUCCESS;
}

aclError cli_study_find_list(cli_study *self)
{
    bool near_is_enough;
    SA_TRY(try_listing(self, self->mode->scope, CLI_MASK_FROM, true, &self->passes_if_fused));
    SA_TRY(try_listing(self, SA_ROUND_ALL, CLI_NEAR_FROM, false, &near_is_enough));
    self->has_list = near_is_enough;
    if (!near_is_enough)
        SA_TRY(try_listing(self, SA_ROUND_ALL, 0, false, &self->has_list));
    if (self->has_list && (!near_is_enough || cli_value(self->session.call, CLI_MINIMAL)))
        SA_TRY(shrink(self));
    for (size_t i = 0; self->has_list && i < self->rounding->node_count; i++)
        self->has_unnamed |=
            self->listed[i] && !self->given[i] && !self->rounding->nodes[i].is_nameable;
    self->has_list &= !self->has_unnamed;
    if (self->has_list)
        return cli_study_measure_list(self);
    return cli_study_try(self, SA_ROUND_NOTHING, self->given, INFINITY, &self->error_with_list);
}

void cli_study_write_list(const cli_study *self, sa_buffer *text)
{
    sa_buffer_printf(text, "# For atc's --keep_dtype, with --precision_mode_v2=fp16.\n");
    sa_buffer_append(text, sa_buffer_text(&self->given_list), self->given_list.size);
    for (size_t i = 0; self->has_list && i < self->rounding->node_count; i++)
        if (self->listed[i] && !self->given[i])
            sa_buffer_printf(text, "%s\n", self->rounding->nodes[i].name);
}
