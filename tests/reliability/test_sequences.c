// Seeded sequences of calls in any order, on live, dead, foreign and NULL handles. A small model of
// the interface says which code each call must give. Nothing waits unless a call says so, so things
// are often destroyed while queued work uses them.
#include <stdlib.h>

#include "aclnnop/aclnn_ops_nn.h"
#include "base/object.h"
#include "scenario.h"
#include "support.h"
#include "video_trip.h"

enum { SEEDS = 150, STEPS = 300, MAX_THINGS = STEPS * 2, BLOCK_SIZE = 8192 };
enum { INVALID = 100000, NO_CONTEXT = 107002, OTHER_CONTEXT = 107003, BAD_HANDLE = 107017 };
enum { BAD_MODEL = 145003, NN_NULL = 161001, NN_INVALID = 161002, NN_RUNTIME = 361001 };

typedef enum kind {
    NOTHING,
    CONTEXT,
    STREAM,
    EVENT,
    BLOCK,
    MODEL,
    TENSOR,
    EXECUTOR,
    PICTURE,
    PHYSICAL,
    GRAPH,
    PACKET,
    DECODER,
    KINDS
} kind;

typedef struct thing {
    kind kind;
    void *handle;
    bool live;
    struct thing *parent; // A stream's context, or a tensor's or an executor's block.
} thing;

static struct {
    uint64_t seed;
    thing things[MAX_THINGS]; // The first is the NULL handle.
    size_t count;
    thing *current;
    size_t successes, failures;
    bool forced; // Whether aclrtDestroyStreamForce has been called.
} world;

static void expect_at(aclError status, aclError expected, int line)
{
    if (status != expected)
        fail_msg("line %d gave %d, not %d: %s", line, status, expected, aclGetRecentErrMsg());
    assert_true(expected == ACL_SUCCESS || aclGetRecentErrMsg());
    ++*(expected ? &world.failures : &world.successes);
}
#define EXPECT(call, expected) expect_at(call, expected, __LINE__)

// Mostly one of the newest of the right kind, but now and then anything at all.
static thing *pick(kind wanted)
{
    size_t skip = next_random(&world.seed) % 8;
    for (size_t i = world.count; skip < 7 && i-- > 0;)
        if (world.things[i].kind == wanted && skip-- % 3 == 0)
            return &world.things[i];
    return &world.things[next_random(&world.seed) % world.count];
}

static thing *add(kind made, void *handle, thing *parent)
{
    world.things[world.count] = (thing){made, handle, true, parent};
    return handle ? &world.things[world.count++] : NULL;
}

static bool is(const thing *some, kind wanted)
{
    return some->kind == wanted && some->live && (wanted != STREAM || some->parent->live);
}

static aclError handle_code(const thing *some, kind wanted)
{
    return is(some, wanted) ? ACL_SUCCESS : some->handle ? BAD_HANDLE : INVALID;
}

static aclError context_code(void)
{
    return world.current && world.current->live ? ACL_SUCCESS : NO_CONTEXT;
}

static aclError queue_code(const thing *stream)
{
    if (context_code() || !stream->handle)
        return context_code();
    return !is(stream, STREAM) ? BAD_HANDLE : stream->parent == world.current ? 0 : OTHER_CONTEXT;
}

static aclError first_of(aclError a, aclError b)
{
    return a ? a : b;
}

static uint32_t model_id(const thing *some)
{
    return some->kind == MODEL ? (uint32_t)(uintptr_t)some->handle : 0;
}

// A graph that fills a block. It keeps the block, whatever the program then frees.
static aclmdlRI capture_a_fill(const thing *block)
{
    thing *stream = pick(STREAM);
    aclmdlRI graph = NULL;
    EXPECT(aclmdlRICaptureBegin(stream->handle, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL),
           queue_code(stream));
    if (queue_code(stream))
        return NULL;
    if (is(block, BLOCK))
        EXPECT(aclrtMemsetAsync(block->handle, 8, 1, 8, stream->handle), ACL_SUCCESS);
    EXPECT(aclmdlRICaptureEnd(stream->handle, &graph), ACL_SUCCESS);
    return graph;
}

static void create(kind made)
{
    void *handle = NULL;
    uint32_t id = 0;
    thing *block = pick(BLOCK);
    if (made == CONTEXT) {
        EXPECT(aclrtCreateContext((aclrtContext *)&handle, 0), ACL_SUCCESS);
        world.current = add(CONTEXT, handle, NULL);
        return;
    }
    if (made == STREAM)
        EXPECT(aclrtCreateStream(&handle), context_code());
    if (made == EVENT)
        EXPECT(aclrtCreateEvent(&handle), context_code());
    if (made == BLOCK)
        EXPECT(acldvppMalloc(&handle, BLOCK_SIZE), context_code());
    if (made == MODEL)
        EXPECT(aclmdlLoadFromFile("model.onnx", &id), ACL_SUCCESS);
    if (made == TENSOR && block->kind == BLOCK)
        handle = aclCreateTensor((int64_t[]){1}, 1, ACL_FLOAT, NULL, 0, ACL_FORMAT_ND, NULL, 0,
                                 block->handle);
    if (made == PICTURE)
        handle = acldvppCreatePicDesc();
    if (made == PACKET)
        handle = acldvppCreateStreamDesc();
    if (made == DECODER)
        handle = aclvdecCreateChannelDesc();
    if (made == PHYSICAL)
        EXPECT(aclrtMallocPhysical(&handle, 1, &(aclrtPhysicalMemProp){.location.type = 1}, 0),
               context_code());
    if (made == GRAPH)
        handle = capture_a_fill(block);
    add(made, id ? (void *)(uintptr_t)id : handle, made == STREAM ? world.current : block);
}

static void destroy(kind as, thing *some)
{
    bool fits = is(some, as);
    if (as == CONTEXT)
        EXPECT(aclrtDestroyContext(some->handle), handle_code(some, as));
    if (as == STREAM) {
        bool force = !(world.seed & 4);
        world.forced |= force;
        EXPECT((force ? aclrtDestroyStreamForce : aclrtDestroyStream)(some->handle),
               handle_code(some, as));
    }
    if (as == EVENT)
        EXPECT(aclrtDestroyEvent(some->handle), handle_code(some, as));
    if (as == BLOCK)
        EXPECT(acldvppFree(some->handle), fits ? 0 : INVALID);
    if (as == MODEL)
        EXPECT(aclmdlUnload(model_id(some)), fits ? 0 : BAD_MODEL);
    if (as == TENSOR)
        EXPECT(aclDestroyTensor(some->handle), fits || !some->handle ? 0 : NN_INVALID);
    if (as == EXECUTOR)
        EXPECT(aclDestroyAclOpExecutor(some->handle), fits || !some->handle ? 0 : NN_INVALID);
    if (as == PICTURE)
        EXPECT(acldvppDestroyPicDesc(some->handle), fits ? 0 : INVALID);
    if (as == PACKET)
        EXPECT(acldvppDestroyStreamDesc(some->handle), fits || !some->handle ? 0 : INVALID);
    if (as == DECODER)
        EXPECT(aclvdecDestroyChannelDesc(some->handle), fits || !some->handle ? 0 : INVALID);
    if (as == PHYSICAL)
        EXPECT(aclrtFreePhysical(some->handle), handle_code(some, as));
    if (as == GRAPH)
        EXPECT(aclmdlRIDestroy(some->handle), handle_code(some, as));
    some->live &= !fits;
}

// Whether aclrtDestroyStreamForce has dropped the work before an event depends on timing.
static aclError unless_dropped(aclError status)
{
    return status == 107022 && world.forced ? ACL_SUCCESS : status;
}

static void use_runtime(size_t choice)
{
    thing *stream = pick(STREAM), *event = pick(EVENT), *block = pick(BLOCK),
          *context = pick(CONTEXT);
    aclError with_event = first_of(handle_code(event, EVENT), queue_code(stream));
    if (choice == 0)
        EXPECT(aclrtRecordEvent(event->handle, stream->handle), with_event);
    if (choice == 1)
        EXPECT(aclrtStreamWaitEvent(stream->handle, event->handle), with_event);
    if (choice == 2)
        EXPECT(unless_dropped(aclrtSynchronizeEvent(event->handle)), handle_code(event, EVENT));
    if (choice == 3)
        EXPECT(aclrtSynchronizeStream(stream->handle),
               stream->handle ? handle_code(stream, STREAM) : context_code());
    if (choice == 4)
        EXPECT(aclrtMemcpyAsync(block->handle, BLOCK_SIZE, block->handle, BLOCK_SIZE,
                                ACL_MEMCPY_DEVICE_TO_DEVICE, stream->handle),
               first_of(is(block, BLOCK) ? 0 : INVALID, queue_code(stream)));
    if (choice == 5)
        EXPECT(aclrtSetCurrentContext(context->handle), handle_code(context, CONTEXT));
    if (choice == 5 && is(context, CONTEXT))
        world.current = context;
}

static void prepare_operator(void)
{
    thing *input = pick(TENSOR);
    void *memory = input->kind == TENSOR ? input->parent->handle : NULL;
    aclTensor *output =
        aclCreateTensor((int64_t[]){1}, 1, ACL_INT8, NULL, 64, ACL_FORMAT_ND, NULL, 0, memory);
    uint64_t size;
    aclOpExecutor *executor;
    EXPECT(aclnnQuantizeGetWorkspaceSize(input->handle, input->handle, NULL, ACL_INT8, 0, output,
                                         &size, &executor),
           is(input, TENSOR) ? 0
           : input->handle   ? NN_INVALID
                             : NN_NULL);
    add(EXECUTOR, executor, input->parent);
    assert_ok(aclDestroyTensor(output));
}

static void launch_operator(void)
{
    thing *executor = pick(EXECUTOR), *stream = pick(STREAM);
    bool fits = is(executor, EXECUTOR);
    EXPECT(aclnnQuantize(NULL, 0, executor->handle, stream->handle),
           !executor->handle                  ? NN_NULL
           : !fits || !executor->parent->live ? NN_INVALID
           : queue_code(stream)               ? NN_RUNTIME
                                              : 0);
    executor->live &= !fits;
}

// The datasets and buffers are gone before the run starts.
static void run_model(void)
{
    thing *model = pick(MODEL), *stream = pick(STREAM), *block = pick(BLOCK);
    if (block->kind != BLOCK)
        return;
    aclmdlDataset *sets[2];
    aclDataBuffer *buffers[2];
    for (size_t i = 0; i < 2; i++) {
        buffers[i] = aclCreateDataBuffer((char *)block->handle + i * SIDE * SIDE, SIDE * SIDE);
        assert_ok(aclmdlAddDatasetBuffer(sets[i] = aclmdlCreateDataset(), buffers[i]));
    }
    EXPECT(aclmdlExecuteAsync(model_id(model), sets[0], sets[1], stream->handle),
           !is(model, MODEL) ? BAD_MODEL
           : !block->live    ? 145000
                             : queue_code(stream));
    for (size_t i = 0; i < 2; i++)
        assert_ok(aclDestroyDataBuffer(buffers[i]) | aclmdlDestroyDataset(sets[i]));
}

static callback_thread video_thread;

static void ignore_frame(acldvppStreamDesc *packet, acldvppPicDesc *picture, void *user)
{
    (void)packet, (void)picture, (void)user;
}

// The packet is no video, so its frame fails in the callback.
static void decode_a_packet(void)
{
    const thing *decoder = pick(DECODER), *packet = pick(PACKET), *block = pick(BLOCK);
    const aclError code = is(decoder, DECODER) ? 0 : INVALID,
                   packet_code = is(packet, PACKET) ? 0 : INVALID;
    EXPECT(aclvdecSetChannelDescThreadId(decoder->handle, video_thread.id), code);
    EXPECT(aclvdecSetChannelDescCallback(decoder->handle, ignore_frame), code);
    EXPECT(aclvdecCreateChannel(decoder->handle), first_of(code, context_code()));
    EXPECT(acldvppSetStreamDescData(packet->handle, block->handle), packet_code);
    EXPECT(acldvppSetStreamDescSize(packet->handle, 8), packet_code);
    const bool created = !code && !context_code();
    EXPECT(aclvdecSendSkippedFrame(decoder->handle, packet->handle, NULL, NULL),
           created && !packet_code && is(block, BLOCK) ? 0 : INVALID);
    EXPECT(aclvdecDestroyChannel(decoder->handle), created ? 0 : INVALID);
}

static void take_step(void)
{
    size_t choice = next_random(&world.seed) % 22;
    kind any = 1 + next_random(&world.seed) % (KINDS - 1);
    thing *picture = pick(PICTURE), *graph = pick(GRAPH), *stream = pick(STREAM);
    if (choice < 6)
        use_runtime(choice);
    else if (choice < 11)
        create(any);
    else if (choice < 14)
        destroy(any, pick(any));
    else if (choice < 16)
        prepare_operator();
    else if (choice < 18)
        launch_operator();
    else if (choice < 19)
        run_model();
    else if (choice < 20)
        EXPECT(aclmdlRIExecuteAsync(graph->handle, stream->handle),
               first_of(handle_code(graph, GRAPH), queue_code(stream)));
    else if (choice < 21)
        decode_a_packet();
    else
        EXPECT(acldvppSetPicDescWidth(picture->handle, 16), is(picture, PICTURE) ? 0 : INVALID);
}

static void every_call_gives_its_specified_code(void **state)
{
    (void)state;
    start_callback_thread(&video_thread);
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        world.seed = seed;
        world.count = 1;
        world.current = NULL;
        for (int step = 0; step < STEPS; step++)
            take_step();
        for (size_t i = world.count; i-- > 1;)
            destroy(world.things[i].kind, &world.things[i]);
        assert_int_equal(sa_object_live_count(), 0);
    }
    stop_callback_thread(&video_thread);
    print_message("%zu calls succeeded and %zu failed\n", world.successes, world.failures);
    assert_true(world.successes > SEEDS * STEPS / 4 && world.failures > SEEDS * STEPS / 4);
}

int main(void)
{
    setenv("ASCEND_GLOBAL_LOG_LEVEL", "4", 1);
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_call_gives_its_specified_code)};
    enter_temporary_folder();
    int failures = convert_model() + cmocka_run_group_tests(tests, NULL, NULL);
    leave_temporary_folder();
    return failures;
}
