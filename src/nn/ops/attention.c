// The attention operators, which differ in the arguments that they offer.
#include "nn/attention/driver.h"
#include "nn/attention/prepare.h"
#include "nn/immediate.h"
#include "nn/ops/params.h"

// clang-format off
#define QUERY INPUT("query", SA_HALF_TYPES, .indexed = true)
#define CACHE(name, kind) {name, kind, .indexed = true}
#define MASKS INPUT("pseShift", SA_HALF_TYPES, .optional = true, .indexed = true), \
    INPUT("attenMask", SA_TYPE(BOOL) | SA_TYPE(INT8) | SA_TYPE(UINT8), .optional = true, .indexed = true)
#define LENGTHS(name) {name, SA_ARRAY, .optional = true}
#define FACTORS(name) INPUT(name, FLOATS, .optional = true, .indexed = true)
#define BLOCK_TABLE(name) INPUT(name, SA_TYPE(INT32), RANKS(2, 2), .optional = true, .indexed = true)
#define LAYOUT {"inputLayout", SA_STRING, .optional = true}
#define NOT_YET(name) UNSUPPORTED(name, SA_INPUT)
#define INT8_QUERIES(prefix) NOT_YET(prefix "Scale1"), NOT_YET("quantScale1"), NOT_YET(prefix "Scale2"), \
    NOT_YET("quantScale2"), NOT_YET("quantOffset2")

#define FUSED_TENSORS QUERY, CACHE("key", SA_INPUT_LIST), CACHE("value", SA_INPUT_LIST), MASKS, \
    LENGTHS("actualSeqLengths"), LENGTHS("actualSeqLengthsKv"), INT8_QUERIES("deq"), \
    FACTORS("antiquantScale"), FACTORS("antiquantOffset"), BLOCK_TABLE("blockTable"), \
    NOT_YET("queryPaddingSize"), NOT_YET("kvPaddingSize"), FACTORS("keyAntiquantScale"), \
    FACTORS("keyAntiquantOffset"), FACTORS("valueAntiquantScale"), FACTORS("valueAntiquantOffset"), \
    NOT_YET("keySharedPrefix"), NOT_YET("valueSharedPrefix"), UNSUPPORTED("actualSharedPrefixLen", SA_ARRAY)
#define WINDOW_ATTRIBUTES ATTRIBUTE("numHeads"), ATTRIBUTE("scaleValue"), ATTRIBUTE("preTokens"), \
    ATTRIBUTE("nextTokens"), LAYOUT, ATTRIBUTE("numKeyValueHeads"), ATTRIBUTE("sparseMode")
#define FUSED_REST WINDOW_ATTRIBUTES, ATTRIBUTE("innerPrecise"), ATTRIBUTE("blockSize"), \
    ATTRIBUTE("antiquantMode"), ATTRIBUTE("softmaxLseFlag"), ATTRIBUTE("keyAntiquantMode"), \
    ATTRIBUTE("valueAntiquantMode"), OUTPUT("attentionOut", SA_HALF_TYPES), {"softmaxLse", SA_OUTPUT, .optional = true}
#define PROMPT_TENSORS QUERY, CACHE("key", SA_INPUT), CACHE("value", SA_INPUT), MASKS, \
    LENGTHS("actualSeqLengths"), LENGTHS("actualSeqLengthsKv"), INT8_QUERIES("deq")

// `first` is the number of numHeads among the arguments.
#define WINDOW_SIGNATURE(first) .key = 1, .value = 2, .pse = 3, .mask = 4, .query_lengths = 5, \
    .key_lengths = 6, .heads = (first), .scale = (first) + 1, .before = (first) + 2, \
    .after = (first) + 3, .layout = (first) + 4, .cache_heads = (first) + 5, .sparse_mode = (first) + 6
// clang-format on

// The variant is the number of numHeads among the arguments.
static aclnnStatus prepare_fused(sa_plan *plan)
{
    const uint8_t first = (uint8_t)plan->op->variant;
    const sa_attention_signature signature = {WINDOW_SIGNATURE(first),
                                              .scales = 12,
                                              .offsets = 13,
                                              .block_table = 14,
                                              .apart = {{17, 18, first + 11}, {19, 20, first + 12}},
                                              .precision = first + 7,
                                              .block_size = first + 8,
                                              .mode = first + 9,
                                              .wants_lse = first + 10,
                                              .out = first + 13,
                                              .lse = first + 14};
    return sa_attention_prepare(plan, &signature);
}

static const sa_op fused_v2 = {SA_PARAMS(FUSED_TENSORS, FUSED_REST), &sa_attention_driver,
                               prepare_fused, 24};

aclnnStatus aclnnFusedInferAttentionScoreV2GetWorkspaceSize(
    const aclTensor *query, const aclTensorList *key, const aclTensorList *value,
    const aclTensor *pseShift, const aclTensor *attenMask, const aclIntArray *actualSeqLengths,
    const aclIntArray *actualSeqLengthsKv, const aclTensor *deqScale1, const aclTensor *quantScale1,
    const aclTensor *deqScale2, const aclTensor *quantScale2, const aclTensor *quantOffset2,
    const aclTensor *antiquantScale, const aclTensor *antiquantOffset, const aclTensor *blockTable,
    const aclTensor *queryPaddingSize, const aclTensor *kvPaddingSize,
    const aclTensor *keyAntiquantScale, const aclTensor *keyAntiquantOffset,
    const aclTensor *valueAntiquantScale, const aclTensor *valueAntiquantOffset,
    const aclTensor *keySharedPrefix, const aclTensor *valueSharedPrefix,
    const aclIntArray *actualSharedPrefixLen, int64_t numHeads, double scaleValue,
    int64_t preTokens, int64_t nextTokens, char *inputLayout, int64_t numKeyValueHeads,
    int64_t sparseMode, int64_t innerPrecise, int64_t blockSize, int64_t antiquantMode,
    bool softmaxLseFlag, int64_t keyAntiquantMode, int64_t valueAntiquantMode,
    const aclTensor *attentionOut, const aclTensor *softmaxLse, uint64_t *workspaceSize,
    aclOpExecutor **executor)
{
    return SA_PREPARE(
        &fused_v2, {query}, {key}, {value}, {pseShift}, {attenMask}, {actualSeqLengths},
        {actualSeqLengthsKv}, {deqScale1}, {quantScale1}, {deqScale2}, {quantScale2},
        {quantOffset2}, {antiquantScale}, {antiquantOffset}, {blockTable}, {queryPaddingSize},
        {kvPaddingSize}, {keyAntiquantScale}, {keyAntiquantOffset}, {valueAntiquantScale},
        {valueAntiquantOffset}, {keySharedPrefix}, {valueSharedPrefix}, {actualSharedPrefixLen},
        {.integer = numHeads}, {.real = scaleValue}, {.integer = preTokens},
        {.integer = nextTokens}, {inputLayout}, {.integer = numKeyValueHeads},
        {.integer = sparseMode}, {.integer = innerPrecise}, {.integer = blockSize},
        {.integer = antiquantMode}, {.integer = softmaxLseFlag}, {.integer = keyAntiquantMode},
        {.integer = valueAntiquantMode}, {attentionOut}, {softmaxLse});
}

aclnnStatus aclnnFusedInferAttentionScoreV2(void *workspace, uint64_t workspaceSize,
                                            aclOpExecutor *executor, aclrtStream stream)
{
    return SA_LAUNCH(&fused_v2);
}

static const sa_op fused_v3 = {SA_PARAMS(FUSED_TENSORS, NOT_YET("queryRope"), NOT_YET("keyRope"),
                                         NOT_YET("keyRopeAntiquantScale"), FUSED_REST),
                               &sa_attention_driver, prepare_fused, 27};

aclnnStatus aclnnFusedInferAttentionScoreV3GetWorkspaceSize(
    const aclTensor *query, const aclTensorList *key, const aclTensorList *value,
    const aclTensor *pseShift, const aclTensor *attenMask, const aclIntArray *actualSeqLengths,
    const aclIntArray *actualSeqLengthsKv, const aclTensor *deqScale1, const aclTensor *quantScale1,
    const aclTensor *deqScale2, const aclTensor *quantScale2, const aclTensor *quantOffset2,
    const aclTensor *antiquantScale, const aclTensor *antiquantOffset, const aclTensor *blockTable,
    const aclTensor *queryPaddingSize, const aclTensor *kvPaddingSize,
    const aclTensor *keyAntiquantScale, const aclTensor *keyAntiquantOffset,
    const aclTensor *valueAntiquantScale, const aclTensor *valueAntiquantOffset,
    const aclTensor *keySharedPrefix, const aclTensor *valueSharedPrefix,
    const aclIntArray *actualSharedPrefixLen, const aclTensor *queryRope, const aclTensor *keyRope,
    const aclTensor *keyRopeAntiquantScale, int64_t numHeads, double scaleValue, int64_t preTokens,
    int64_t nextTokens, char *inputLayout, int64_t numKeyValueHeads, int64_t sparseMode,
    int64_t innerPrecise, int64_t blockSize, int64_t antiquantMode, bool softmaxLseFlag,
    int64_t keyAntiquantMode, int64_t valueAntiquantMode, const aclTensor *attentionOut,
    const aclTensor *softmaxLse, uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(
        &fused_v3, {query}, {key}, {value}, {pseShift}, {attenMask}, {actualSeqLengths},
        {actualSeqLengthsKv}, {deqScale1}, {quantScale1}, {deqScale2}, {quantScale2},
        {quantOffset2}, {antiquantScale}, {antiquantOffset}, {blockTable}, {queryPaddingSize},
        {kvPaddingSize}, {keyAntiquantScale}, {keyAntiquantOffset}, {valueAntiquantScale},
        {valueAntiquantOffset}, {keySharedPrefix}, {valueSharedPrefix}, {actualSharedPrefixLen},
        {queryRope}, {keyRope}, {keyRopeAntiquantScale}, {.integer = numHeads},
        {.real = scaleValue}, {.integer = preTokens}, {.integer = nextTokens}, {inputLayout},
        {.integer = numKeyValueHeads}, {.integer = sparseMode}, {.integer = innerPrecise},
        {.integer = blockSize}, {.integer = antiquantMode}, {.integer = softmaxLseFlag},
        {.integer = keyAntiquantMode}, {.integer = valueAntiquantMode}, {attentionOut},
        {softmaxLse});
}

aclnnStatus aclnnFusedInferAttentionScoreV3(void *workspace, uint64_t workspaceSize,
                                            aclOpExecutor *executor, aclrtStream stream)
{
    return SA_LAUNCH(&fused_v3);
}

static aclnnStatus prepare_incremental(sa_plan *plan)
{
    static const sa_attention_signature signature = {.key = 1,
                                                     .value = 2,
                                                     .pse = 3,
                                                     .mask = 4,
                                                     .key_lengths = 5,
                                                     .scales = 11,
                                                     .offsets = 12,
                                                     .block_table = 13,
                                                     .heads = 15,
                                                     .scale = 16,
                                                     .layout = 17,
                                                     .cache_heads = 18,
                                                     .block_size = 19,
                                                     .precision = 20,
                                                     .out = 21,
                                                     .one_query = true};
    return sa_attention_prepare(plan, &signature);
}

static const sa_op incremental_v4 = {
    SA_PARAMS(QUERY, CACHE("key", SA_INPUT_LIST), CACHE("value", SA_INPUT_LIST), MASKS,
              LENGTHS("actualSeqLengths"), INT8_QUERIES("dequant"), FACTORS("antiquantScale"),
              FACTORS("antiquantOffset"), BLOCK_TABLE("blocktable"), NOT_YET("kvPaddingSize"),
              ATTRIBUTE("numHeads"), ATTRIBUTE("scaleValue"), LAYOUT, ATTRIBUTE("numKeyValueHeads"),
              ATTRIBUTE("blockSize"), ATTRIBUTE("innerPrecise"),
              OUTPUT("attentionOut", SA_HALF_TYPES)),
    &sa_attention_driver, prepare_incremental};

aclnnStatus aclnnIncreFlashAttentionV4GetWorkspaceSize(
    const aclTensor *query, const aclTensorList *key, const aclTensorList *value,
    const aclTensor *pseShift, const aclTensor *attenMask, const aclIntArray *actualSeqLengths,
    const aclTensor *dequantScale1, const aclTensor *quantScale1, const aclTensor *dequantScale2,
    const aclTensor *quantScale2, const aclTensor *quantOffset2, const aclTensor *antiquantScale,
    const aclTensor *antiquantOffset, const aclTensor *blocktable, const aclTensor *kvPaddingSize,
    int64_t numHeads, double scaleValue, char *inputLayout, int64_t numKeyValueHeads,
    int64_t blockSize, int64_t innerPrecise, const aclTensor *attentionOut, uint64_t *workspaceSize,
    aclOpExecutor **executor)
{
    return SA_PREPARE(&incremental_v4, {query}, {key}, {value}, {pseShift}, {attenMask},
                      {actualSeqLengths}, {dequantScale1}, {quantScale1}, {dequantScale2},
                      {quantScale2}, {quantOffset2}, {antiquantScale}, {antiquantOffset},
                      {blocktable}, {kvPaddingSize}, {.integer = numHeads}, {.real = scaleValue},
                      {inputLayout}, {.integer = numKeyValueHeads}, {.integer = blockSize},
                      {.integer = innerPrecise}, {attentionOut});
}

aclnnStatus aclnnIncreFlashAttentionV4(void *workspace, uint64_t workspaceSize,
                                       aclOpExecutor *executor, aclrtStream stream)
{
    return SA_LAUNCH(&incremental_v4);
}

static aclnnStatus prepare_prompt_v2(sa_plan *plan)
{
    return sa_attention_prepare(plan, &(sa_attention_signature){WINDOW_SIGNATURE(12), .out = 19});
}

static const sa_op prompt_v2 = {
    SA_PARAMS(PROMPT_TENSORS, WINDOW_ATTRIBUTES, OUTPUT("attentionOut", SA_HALF_TYPES)),
    &sa_attention_driver, prepare_prompt_v2};

aclnnStatus aclnnPromptFlashAttentionV2GetWorkspaceSize(
    const aclTensor *query, const aclTensor *key, const aclTensor *value, const aclTensor *pseShift,
    const aclTensor *attenMask, const aclIntArray *actualSeqLengths,
    const aclIntArray *actualSeqLengthsKv, const aclTensor *deqScale1, const aclTensor *quantScale1,
    const aclTensor *deqScale2, const aclTensor *quantScale2, const aclTensor *quantOffset2,
    int64_t numHeads, double scaleValue, int64_t preTokens, int64_t nextTokens, char *inputLayout,
    int64_t numKeyValueHeads, int64_t sparseMode, const aclTensor *attentionOut,
    uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&prompt_v2, {query}, {key}, {value}, {pseShift}, {attenMask},
                      {actualSeqLengths}, {actualSeqLengthsKv}, {deqScale1}, {quantScale1},
                      {deqScale2}, {quantScale2}, {quantOffset2}, {.integer = numHeads},
                      {.real = scaleValue}, {.integer = preTokens}, {.integer = nextTokens},
                      {inputLayout}, {.integer = numKeyValueHeads}, {.integer = sparseMode},
                      {attentionOut});
}

aclnnStatus aclnnPromptFlashAttentionV2(void *workspace, uint64_t workspaceSize,
                                        aclOpExecutor *executor, aclrtStream stream)
{
    return SA_LAUNCH(&prompt_v2);
}

static aclnnStatus prepare_prompt_v3(sa_plan *plan)
{
    return sa_attention_prepare(
        plan, &(sa_attention_signature){WINDOW_SIGNATURE(12), .precision = 19, .out = 20});
}

static const sa_op prompt_v3 = {SA_PARAMS(PROMPT_TENSORS, WINDOW_ATTRIBUTES,
                                          ATTRIBUTE("innerPrecise"),
                                          OUTPUT("attentionOut", SA_HALF_TYPES)),
                                &sa_attention_driver, prepare_prompt_v3};

aclnnStatus aclnnPromptFlashAttentionV3GetWorkspaceSize(
    const aclTensor *query, const aclTensor *key, const aclTensor *value, const aclTensor *pseShift,
    const aclTensor *attenMask, const aclIntArray *actualSeqLengths,
    const aclIntArray *actualSeqLengthsKv, const aclTensor *deqScale1, const aclTensor *quantScale1,
    const aclTensor *deqScale2, const aclTensor *quantScale2, const aclTensor *quantOffset2,
    int64_t numHeads, double scaleValue, int64_t preTokens, int64_t nextTokens, char *inputLayout,
    int64_t numKeyValueHeads, int64_t sparseMode, int64_t innerPrecise,
    const aclTensor *attentionOut, uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&prompt_v3, {query}, {key}, {value}, {pseShift}, {attenMask},
                      {actualSeqLengths}, {actualSeqLengthsKv}, {deqScale1}, {quantScale1},
                      {deqScale2}, {quantScale2}, {quantOffset2}, {.integer = numHeads},
                      {.real = scaleValue}, {.integer = preTokens}, {.integer = nextTokens},
                      {inputLayout}, {.integer = numKeyValueHeads}, {.integer = sparseMode},
                      {.integer = innerPrecise}, {attentionOut});
}

aclnnStatus aclnnPromptFlashAttentionV3(void *workspace, uint64_t workspaceSize,
                                        aclOpExecutor *executor, aclrtStream stream)
{
    return SA_LAUNCH(&prompt_v3);
}

static aclnnStatus prepare_for_python(sa_plan *plan)
{
    static const sa_attention_signature signature = {.key = 1,
                                                     .value = 2,
                                                     .query_lengths = 3,
                                                     .key_lengths = 4,
                                                     .block_table = 5,
                                                     .apart = {{6, 0, 8}, {7, 0, 9}},
                                                     .heads = 10,
                                                     .cache_heads = 11,
                                                     .scale = 12,
                                                     .layout = 13,
                                                     .sparse_mode = 14,
                                                     .block_size = 15,
                                                     .out = 16,
                                                     .lenient = true};
    return sa_attention_prepare(plan, &signature);
}

static const sa_op for_python = {
    SA_PARAMS(INPUT("query", FLOATS, .indexed = true), CACHE("keys", SA_INPUT),
              CACHE("values", SA_INPUT), LENGTHS("counts"), LENGTHS("lengths"),
              BLOCK_TABLE("block_table"), FACTORS("key_scale"), FACTORS("value_scale"),
              ATTRIBUTE("key_mode"), ATTRIBUTE("value_mode"), ATTRIBUTE("heads"),
              ATTRIBUTE("cache_heads"), ATTRIBUTE("scale"), LAYOUT, ATTRIBUTE("causal"),
              ATTRIBUTE("block_size"), OUTPUT("out", FLOATS)),
    &sa_attention_driver, prepare_for_python};

aclnnStatus sa_attention_call_prepare(const sa_attention_call *call, uint64_t *workspaceSize,
                                      aclOpExecutor **executor)
{
    return SA_PREPARE(&for_python, {call->query}, {call->keys}, {call->values}, {call->counts},
                      {call->lengths}, {call->block_table}, {call->key_scale}, {call->value_scale},
                      {.integer = call->key_mode}, {.integer = call->value_mode},
                      {.integer = call->heads}, {.integer = call->cache_heads},
                      {.real = call->scale}, {"BNSD"}, {.integer = call->causal ? 3 : 0},
                      {.integer = call->block_size}, {call->out});
}
