#include "precision/rounding.h"

#include <stdio.h>
#include <string.h>

#include "base/arith.h"
#include "base/log.h"
#include "base/resource.h"
#include "check/check.h"
#include "precision/error_sum.h"
#include "precision/half.h"
#include "tensor/half.h"

// A study keeps at most this much of the reference run, so large values are sampled.
enum { SAMPLE_BUDGET = 256 << 20, LEAST_SAMPLES = 4096 };

bool sa_rounding_applies(const sa_rounding *self, uint32_t node, bool to_outputs)
{
    const sa_rounded_node *facts = &self->nodes[node];
    bool is_kept = false;
    for (uint32_t each = node; each != SA_NO_NODE; each = self->nodes[each].parent)
        is_kept |= self->nodes[each].is_kept;
    // The matrix units of the chips that saturate take no fp32.
    is_kept &= !(facts->is_matrix && !to_outputs && self->saturates);
    if (is_kept || facts->is_exempt || (to_outputs ? facts->spares_outputs : facts->spares_inputs))
        return false;
    return self->scope == SA_ROUND_ALL ||
           (facts->is_matrix && (self->scope == SA_ROUND_MATRIX_NODES ||
                                 (self->scope == SA_ROUND_MATRIX_INPUTS && !to_outputs)));
}

void sa_rounding_update(sa_rounding *self)
{
    for (sa_rounding_point *point = self->points; point < self->points + self->hook.id_count;
         point++)
        point->rounds = sa_rounding_applies(self, point->node, point->is_output);
}

void sa_rounding_note_overflow(sa_rounding *self, sa_rounding_point *point, float largest)
{
    if (largest == 0 || self->is_study)
        return;
    point->largest = fmaxf(point->largest, largest);
    self->has_overflowed = true;
}

static float element(aclDataType type, const void *values, size_t index)
{
    if (type == ACL_FLOAT)
        return ((const float *)values)[index];
    return sa_f16_to_f32(((const uint16_t *)values)[index]);
}

// The step is prime, so that the samples do not fall on a few channels.
static size_t sample_step(const sa_rounding *self, size_t count)
{
    size_t step =
        sa_div_up(count, sa_max(SAMPLE_BUDGET / sizeof(float) / self->node_count, LEAST_SAMPLES));
    for (size_t factor = 2; step > 1 && (factor * factor <= step || count % step == 0); factor++) {
        if (step % factor == 0) {
            step++;
            factor = 1;
        }
    }
    return step;
}

static void record(sa_rounding *self, sa_rounding_point *point, aclDataType type,
                   const void *values, size_t count)
{
    float largest = point->largest;
    for (size_t i = 0; i < count; i++) {
        const float magnitude = fabsf(element(type, values, i));
        largest = magnitude > largest ? magnitude : largest;
    }
    point->largest = type == ACL_FLOAT16 ? fminf(largest, SA_HALF_OVERFLOW) : largest;
    if (!point->is_output || self->nodes[point->node].parent != SA_NO_NODE)
        return;
    const size_t step = sample_step(self, count);
    sa_free(point->samples);
    point->samples = sa_calloc(sa_div_up(count, step), sizeof(float));
    point->count = point->samples ? count : 0;
    self->hook.failures += !point->samples;
    for (size_t i = 0; i < point->count; i += step)
        point->samples[i / step] = element(type, values, i);
}

static void compare(const sa_rounding *self, sa_rounding_point *point, aclDataType type,
                    const void *values, size_t count)
{
    sa_error_sum sum = {0};
    for (size_t i = 0, step = sample_step(self, count); count == point->count && i < count;
         i += step)
        sa_error_add(&sum, element(type, values, i), point->samples[i / step]);
    point->error = sa_error_of(sum);
}

static void apply(sa_engine_hook *hook, size_t id, aclDataType type, const void *in, void *out,
                  size_t count)
{
    sa_rounding *self = (sa_rounding *)((char *)hook - offsetof(sa_rounding, hook));
    sa_rounding_point *point = &self->points[id];
    if (self->phase == SA_PHASE_REFERENCE || (type == ACL_FLOAT && !point->rounds))
        memcpy(out, in, count * (type == ACL_FLOAT ? sizeof(float) : sizeof(uint16_t)));
    else if (type == ACL_FLOAT)
        sa_rounding_note_overflow(self, point, sa_round_floats(out, in, count, self->saturates));
    else
        sa_rounding_note_overflow(self, point, sa_round_halves(out, in, count, self->saturates));
    if (self->phase == SA_PHASE_REFERENCE)
        record(self, point, type, out, count);
    else if (self->phase == SA_PHASE_COMPARE)
        compare(self, point, type, out, count);
}

static void warn_of_overflow(const sa_rounding *self)
{
    static const char fix[] = "`softacl precision MODEL INPUT...` measures the harm, and lists the "
                              "nodes for atc's --keep_dtype";
    const sa_rounding_point *point = self->points;
    while (point->largest == 0)
        point++;
    const sa_rounded_node *node = &self->nodes[point->node];
    char what[SA_MESSAGE_SIZE];
    snprintf(what, sizeof what,
             "node \"%.400s\" (%.60s) %s a value of %g, and fp16 ends at 65504, so it %s",
             node->name, node->op_type, point->is_output ? "gives" : "reads",
             (double)point->largest, self->saturates ? "saturates" : "becomes infinite");
    if (!sa_check_on())
        sa_warn("%s; %s", what, fix);
    sa_check_note(SA_FP16_RANGE, fix, "%s", what);
}

aclError sa_rounding_conclude_run(sa_rounding *self)
{
    if (self->has_overflowed && !atomic_exchange(&self->has_warned, true))
        warn_of_overflow(self);
    if (self->hook.failures > 0)
        return SA_FAIL(ACL_ERROR_RT_MODEL_EXECUTE, "a value could not be rounded to fp16, for lack "
                                                   "of memory or since it is no tensor of numbers");
    return ACL_SUCCESS;
}

static void finalize_rounding(void *object)
{
    sa_rounding *self = object;
    sa_hook_unregister(&self->hook);
    for (size_t i = 0; i < self->node_count; i++) {
        sa_free(self->nodes[i].name);
        sa_free(self->nodes[i].op_type);
    }
    for (size_t i = 0; i < self->hook.id_count; i++)
        sa_free(self->points[i].samples);
    sa_free(self->nodes);
    sa_free(self->points);
}

sa_rounding *sa_rounding_new(void)
{
    static const sa_object_type type = {.name = "rounding", .finalize = finalize_rounding};
    sa_rounding *self = sa_object_new(&type, sizeof *self);
    if (self)
        self->hook.apply = apply;
    return self;
}
