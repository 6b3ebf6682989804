#include "engine/options.h"

#include <stdio.h>

#include "engine/library.h"
#include "onnx/onnx.h"

#define TRY_TO_SET(options, key, value) \
    SA_TRY_TO_LOAD(sa_ort.api.AddSessionConfigEntry(options, key, value))

// Optimisers that change a valid model's results by more than rounding:
// - Pad_Fusion takes a Pad's zeros for MaxPool's padding, which counts as minus infinity.
// - DivMulFusion turns 1 / x * y into y / x for integers too.
// - The layer norm fusions ignore an exponent or an axis, and lose the variance to cancellation.
// - The embedding and attention fusions assume what a transformer's masks and positions hold.
// - The last three quantise what the model leaves in floats, or drop its rounding.
#define UNSAFE_OPTIMISERS                                                                  \
    "Pad_Fusion;DivMulFusion;LayerNormFusionL1;LayerNormFusionL2;SkipLayerNormFusion;"     \
    "BiasSkipLayerNormFusion;EmbedLayerNormFusion;AttentionFusion;WeightBiasQuantization;" \
    "ClipQuantRewrite;ReluQuantRewrite"

// Three of the engine's steps take time by the square of the graph: merging equal constants,
// fusing nodes, and planning which tensors share memory. All make runs faster, so a model that is
// to run does without them only where they would take many seconds.
enum { MANY_NODES = 1024, MOST_TO_MERGE = 4096, MOST_TO_FUSE = 32768 };

static aclError choose_optimisers(OrtSessionOptions *options, size_t nodes, bool fuses)
{
    SA_TRY_TO_LOAD(sa_ort.api.SetSessionGraphOptimizationLevel(
        options, fuses ? SA_ORT_ENABLE_ALL : SA_ORT_ENABLE_BASIC));
    TRY_TO_SET(options, "optimization.disable_specified_optimizers",
               !fuses                  ? UNSAFE_OPTIMISERS ";ConstantSharing;MatMulAddFusion"
               : nodes > MOST_TO_MERGE ? UNSAFE_OPTIMISERS ";ConstantSharing"
                                       : UNSAFE_OPTIMISERS);
    return ACL_SUCCESS;
}

// By default the engine turns QuantizeLinear and DequantizeLinear into integer kernels that round
// elsewhere, drops pairs of them, and quantises the activations of 4-bit models on its own.
static aclError keep_results_exact(OrtSessionOptions *options)
{
    TRY_TO_SET(options, "session.disable_quant_qdq", "1");
    TRY_TO_SET(options, "session.disable_double_qdq_remover", "1");
    TRY_TO_SET(options, "session.qdq_matmulnbits_accuracy_level", "1");
    TRY_TO_SET(options, "mlas.disable_kleidiai", "1"); // On Arm it quantises in its own way.
    return ACL_SUCCESS;
}

// Constant nodes are computed while loading, and a few bytes can ask for gigabytes. Larger results
// than this are left to each run. Four-bit weights grow eightfold.
static aclError bound_folding(OrtSessionOptions *options, sa_bytes model)
{
    char bytes[24];
    snprintf(bytes, sizeof bytes, "%zu", (4 << 20) + 8 * model.size);
    TRY_TO_SET(options, "optimization.constant_folding_max_output_size_in_bytes", bytes);
    return ACL_SUCCESS;
}

// Only the parallel mode skips the planning of memory, and only if it has a thread of its own.
static aclError choose_threads(OrtSessionOptions *options, unsigned per_node, bool skips_planning,
                               sa_engine_threads *threads)
{
    sa_engine_threads_start(threads, per_node - 1 + skips_planning);
    bool parallel = skips_planning && threads->count > 0;
    if (parallel) {
        SA_TRY_TO_LOAD(sa_ort.api.SetSessionExecutionMode(options, SA_ORT_PARALLEL));
        SA_TRY_TO_LOAD(sa_ort.api.SetInterOpNumThreads(options, 2));
    }
    SA_TRY_TO_LOAD(sa_ort.api.SetIntraOpNumThreads(options, 1 + (int)threads->count - parallel));
    // Otherwise its threads spin after each run, and take cores from the program's next stage.
    TRY_TO_SET(options, "session.force_spinning_stop", "1");
    TRY_TO_SET(options, "session.inter_op.allow_spinning", "0");
    SA_TRY_TO_LOAD(
        sa_ort.api.SessionOptionsSetCustomCreateThreadFn(options, sa_engine_thread_take));
    SA_TRY_TO_LOAD(sa_ort.api.SessionOptionsSetCustomThreadCreationOptions(options, threads));
    SA_TRY_TO_LOAD(sa_ort.api.SessionOptionsSetCustomJoinThreadFn(options, sa_engine_thread_join));
    return ACL_SUCCESS;
}

aclError sa_engine_configure(OrtSessionOptions *options, sa_bytes model, sa_purpose purpose,
                             sa_engine_threads *threads)
{
    size_t nodes = sa_wire_count(sa_wire_find(model, ONNX_MODEL_GRAPH), ONNX_GRAPH_NODE);
    bool speed = purpose == SA_FOR_SPEED, fuses = speed && nodes <= MOST_TO_FUSE;
    SA_TRY(choose_threads(options, purpose == SA_FOR_SHAPES ? 1 : sa_settings_get()->threads,
                          !fuses && nodes > MANY_NODES, threads));
    SA_TRY(choose_optimisers(options, nodes, fuses));
    SA_TRY(keep_results_exact(options));
    SA_TRY(bound_folding(options, model));
    SA_TRY_TO_LOAD(sa_ort.api.SetSessionLogSeverityLevel(options, SA_ORT_LOGGING_LEVEL_FATAL));
    TRY_TO_SET(options, "session.disable_prepacking", speed ? "0" : "1");
    // Otherwise it takes any model with "ORTM" at its fifth byte for one of its own format.
    TRY_TO_SET(options, "session.load_model_format", "ONNX");
    return ACL_SUCCESS;
}
