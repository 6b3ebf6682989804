// An operator is a constant sa_op and two exported functions. The executor derives the rest from
// its schema: the checks of NULL, types, ranks and chips, the numbering for aclSetTensorAddr, the
// spans, the handling of overlap, and what checked mode is told.
#pragma once

#include "base/error.h"
#include "nn/tensor.h"
#include "nn/values.h"

typedef enum sa_param_kind {
    SA_INPUT,
    SA_OUTPUT,
    SA_IN_OUT,
    SA_INPUT_LIST,
    SA_OUTPUT_LIST,
    SA_SCALAR,
    SA_ARRAY,
    SA_STRING,
    SA_ATTRIBUTE, // A number.
} sa_param_kind;

typedef struct sa_param {
    const char *name;
    sa_param_kind kind;
    uint64_t types;                // For tensors and scalars. 0 leaves the check to the operator.
    uint8_t least_rank, most_rank; // A `most_rank` of 0 stands for SA_MAX_VIEW_RANK.
    bool optional;
    bool indexed;     // The data selects which part is used, and the driver calls sa_op_note_part.
    bool write_only;  // An SA_IN_OUT whose old content is not read.
    bool takes_nz;    // FRACTAL_NZ counts as ND if the storage's shape has rank 1.
    bool is_factor;   // An integer scalar that takes no part in promotion.
    bool unsupported; // A chip takes it, but here it must be NULL.
} sa_param;

// An argument as the program gives it.
typedef union sa_argument {
    const void *pointer;
    int64_t integer;
    double real;
} sa_argument;

// Phase 1's copy of an argument. An optional one that was left out is all zeros, but for `view`.
typedef union sa_value {
    sa_view *view;
    struct {
        sa_view *views;
        size_t count;
    } list;
    sa_scalar scalar;
    sa_array array;
    const char *string; // Valid in phase 1 only.
    int64_t integer;
    double real;
} sa_value;

// What phase 1 makes.
typedef struct sa_plan {
    const struct sa_op *op;
    sa_value *args; // In the order of the schema.
    sa_view *views; // All the tensors, in that order. A view whose count is 0 is not used.
    size_t view_count;
    void *state; // The driver's, zeroed.
    // For the operator to set:
    bool is_empty;  // There is nothing to do. This is preset if all outputs are empty.
    bool in_place;  // An output may be the very view of an input. Other overlaps are copied first.
    size_t cost;    // The bytes that it moves, plus a quarter of its operations.
    size_t scratch; // The bytes that each thread needs.
} sa_plan;

// One run of a plan.
typedef struct sa_op_run {
    const sa_plan *plan;
    unsigned workers; // As many as the cost is worth.
    // The rest is the executor's.
    const struct sa_span *spans;
    uint8_t **copies, *scratch;
    struct sa_access_set *accesses;
} sa_op_run;

// The loops that a family of operators shares.
typedef struct sa_driver {
    size_t state_size;
    // It may fail only before it has written anything.
    aclError (*run)(const sa_op_run *run);
} sa_driver;

typedef struct sa_op {
    const sa_param *params;
    const sa_driver *driver;
    // Checks what the schema cannot say, and fills in the plan.
    aclnnStatus (*prepare)(sa_plan *plan);
    int variant;       // For a `prepare` that several operators share.
    unsigned families; // The sa_family bits of the chips that have it; 0 for all.
    // Optional: checks that must come after those of the types, and before those of the layouts.
    aclnnStatus (*check_first)(const sa_plan *plan);
    bool takes_views; // Its tensor arguments point to an sa_view, and are not handles.
} sa_op;

// For an operator that is run by a function of its own, and has no state.
#define SA_RUN(function) (&(const sa_driver){0, function})

#define SA_PARAMS(...) ((const sa_param[]){__VA_ARGS__, {0}})

// The bodies of the two exported functions. Each argument is the initialiser of an sa_argument.
#define SA_PREPARE(op, ...) \
    sa_op_prepare(SA_THIS_CALL, op, (const sa_argument[]){__VA_ARGS__}, workspaceSize, executor)
#define SA_LAUNCH(op) \
    ((void)workspace, (void)workspaceSize, sa_op_launch(SA_THIS_CALL, op, executor, stream))

aclnnStatus sa_op_prepare(sa_call call, const sa_op *op, const sa_argument *arguments,
                          uint64_t *workspaceSize, aclOpExecutor **executor);
aclnnStatus sa_op_launch(sa_call call, const sa_op *op, aclOpExecutor *executor,
                         aclrtStream stream);

// Both phases at once, with the runtime's status codes.
aclError sa_op_submit(const sa_op *op, const sa_argument *arguments, aclrtStream stream);

// For drivers. `view` is one of the plan's, or a part of one, as tensor/view.h makes them.

// The view's first element.
uint8_t *sa_op_data(const sa_op_run *run, const sa_view *view);
// One thread's scratch memory, aligned to 64 bytes.
void *sa_op_scratch(const sa_op_run *run, unsigned worker);
// Says that the run uses this part of an indexed view. Call it only if `run->accesses` is set. If
// `masked`, some of its elements may never have been written, and take no part in the result.
void sa_op_note_part(const sa_op_run *run, const sa_view *part, bool masked);

// For phase 1: adds `count` items to each thread's scratch memory, and returns their offset.
size_t sa_plan_add_scratch(sa_plan *plan, size_t count, size_t item_size);
