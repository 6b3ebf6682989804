// Copies and fills.
#include <string.h>

#include "acl/acl_rt.h"
#include "base/arith.h"
#include "base/entry.h"
#include "base/error.h"
#include "base/resource.h"
#include "base/settings.h"
#include "runtime/queue/recording.h"
#include "runtime/stream.h"

enum { DST, SRC };

// A plain copy is one row.
typedef struct copy_shape {
    size_t width, height;
    size_t pitch[2];
} copy_shape;

typedef struct copy_command {
    sa_command command;
    copy_shape shape;
} copy_command;

typedef struct fill_command {
    sa_command command;
    uint8_t value;
} fill_command;

// Which sides of a copy are device memory, and what messages call them.
typedef struct direction {
    bool stated; // By the program; otherwise the addresses decide.
    bool on_device[2];
    const char *names[2];
} direction;

#define STATED(kind, dst_on_device, src_on_device) \
    ((direction){true, {dst_on_device, src_on_device}, {"dst (" #kind ")", "src (" #kind ")"}})
#define INFERRED(dst_on_device, src_on_device) \
    ((direction){false, {dst_on_device, src_on_device}, {"dst", "src"}})

static void copy_rows(uint8_t *dst, const uint8_t *src, const copy_shape *shape)
{
    for (size_t row = 0; row < shape->height; row++)
        memmove(dst + row * shape->pitch[DST], src + row * shape->pitch[SRC], shape->width);
}

static aclError run_copy(const sa_command *command, sa_access_set *accesses)
{
    (void)accesses;
    const copy_shape *shape = &((const copy_command *)command)->shape;
    const sa_span *dst = &command->spans[DST], *src = &command->spans[SRC];
    if (shape->height == 1 || !sa_spans_overlap(dst, src)) {
        copy_rows(dst->data, src->data, shape);
        return ACL_SUCCESS;
    }
    // One row's destination may be a later row's source.
    uint8_t *saved = sa_malloc(src->size);
    if (!saved)
        return SA_FAIL(ACL_ERROR_BAD_ALLOC,
                       "there is no memory to set aside src, which dst overlaps");
    copy_rows(dst->data, memcpy(saved, src->data, src->size), shape);
    sa_free(saved);
    return ACL_SUCCESS;
}

static aclError run_fill(const sa_command *command, sa_access_set *accesses)
{
    (void)accesses;
    memset(command->spans[DST].data, ((const fill_command *)command)->value,
           command->spans[DST].size);
    return ACL_SUCCESS;
}

static aclError read_kind(aclrtMemcpyKind kind, const void *dst, const void *src, direction *out)
{
    switch (kind) {
    case ACL_MEMCPY_HOST_TO_HOST:
        *out = STATED(ACL_MEMCPY_HOST_TO_HOST, false, false);
        return ACL_SUCCESS;
    case ACL_MEMCPY_HOST_TO_DEVICE:
    case ACL_MEMCPY_HOST_TO_BUF_TO_DEVICE:
        *out = STATED(ACL_MEMCPY_HOST_TO_DEVICE, true, false);
        return ACL_SUCCESS;
    case ACL_MEMCPY_DEVICE_TO_HOST:
        *out = STATED(ACL_MEMCPY_DEVICE_TO_HOST, false, true);
        return ACL_SUCCESS;
    case ACL_MEMCPY_DEVICE_TO_DEVICE:
    case ACL_MEMCPY_INNER_DEVICE_TO_DEVICE:
    case ACL_MEMCPY_INTER_DEVICE_TO_DEVICE:
        *out = STATED(ACL_MEMCPY_DEVICE_TO_DEVICE, true, true);
        return ACL_SUCCESS;
    case ACL_MEMCPY_DEFAULT:
        *out = INFERRED(sa_memory_is_on_device(dst), sa_memory_is_on_device(src));
        return ACL_SUCCESS;
    }
    return SA_FAIL(ACL_ERROR_INVALID_PARAM, "kind is %d; it must be an aclrtMemcpyKind, 0 to %d",
                   (int)kind, ACL_MEMCPY_INTER_DEVICE_TO_DEVICE);
}

static aclError check_count(size_t count, size_t limit, const char *limit_name)
{
    if (count > limit)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM, "count is %zu; it must not exceed %s, %zu", count,
                       limit_name, limit);
    return ACL_SUCCESS;
}

static sa_place place_of(int side, direction sides)
{
    // In device run mode, all memory is the device's.
    if (!sides.stated || sa_settings_get()->device_mode)
        return SA_ANYWHERE;
    return sides.on_device[side] ? SA_DEVICE_REQUIRED : SA_HOST_EXPECTED;
}

static aclError open_side(copy_command *copy, int side, const void *address, direction sides)
{
    const copy_shape *shape = &copy->shape;
    sa_span *span = &copy->command.spans[side];
    *span = (sa_span){.name = sides.names[side],
                      .address = address,
                      .access = side == DST ? SA_WRITE : SA_READ,
                      .place = place_of(side, sides)};
    if (!sa_size_mul(shape->height - 1, shape->pitch[side], &span->size) ||
        !sa_size_add(span->size, shape->width, &span->size))
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "height is %zu and the pitch of %s is %zu; the rows must fit in the address "
                       "space",
                       shape->height, span->name, shape->pitch[side]);
    return sa_span_open(span, ACL_ERROR_INVALID_PARAM);
}

static void describe_copy(const sa_command *command, sa_access_set *accesses)
{
    const copy_command *copy = (const copy_command *)command;
    sa_strided_access sides[2];
    for (int side = DST; side <= SRC; side++)
        sides[side] = (sa_strided_access){.name = side == DST ? "dst" : "src",
                                          .use = side == DST ? SA_USE_WRITE : SA_USE_READ,
                                          .address = copy->command.spans[side].address,
                                          .size = copy->shape.width,
                                          .rank = 1,
                                          .counts = {copy->shape.height},
                                          .strides = {copy->shape.pitch[side]}};
    sa_accesses_add_copy(accesses, &sides[DST], &sides[SRC]);
}

static aclError make_copy(void *dst, const void *src, copy_shape shape, direction sides,
                          sa_command **out_command)
{
    static const sa_command_type type = {.run = run_copy, .describe = describe_copy};
    copy_command *copy = sa_command_new(&type, sizeof *copy, 2);
    if (!copy)
        return ACL_ERROR_BAD_ALLOC;
    copy->shape = shape;
    copy->command.copied_from = &copy->command.spans[SRC];
    copy->command.cost = shape.width * shape.height;
    aclError status = open_side(copy, DST, dst, sides);
    if (status == ACL_SUCCESS)
        status = open_side(copy, SRC, src, sides);
    if (status == ACL_SUCCESS)
        *out_command = &copy->command;
    else
        sa_release(&copy->command);
    return status;
}

static aclError check_not_capturing(sa_command *command)
{
    aclError status = sa_recording_check_synchronous();
    if (status != ACL_SUCCESS)
        sa_release(command);
    return status;
}

static aclError run_now(sa_command *command)
{
    SA_TRY(check_not_capturing(command));
    sa_context_expect(command->copied_from ? "copies memory" : "sets memory");
    return sa_command_run_now(command);
}

// Nothing keeps unpinned host memory alive, so work on it must be over when the call returns.
static aclError queue(sa_command *command, aclrtStream stream)
{
    for (size_t i = 0; i < command->span_count; i++) {
        if (!command->spans[i].block) {
            SA_TRY(check_not_capturing(command));
            return sa_command_submit_and_wait(command, stream);
        }
    }
    return sa_command_submit(command, stream);
}

aclError aclrtMemcpy(void *dst, size_t destMax, const void *src, size_t count, aclrtMemcpyKind kind)
{
    SA_ENTER();
    (void)kind; // The addresses give the direction.
    if (count == 0)
        return ACL_SUCCESS;
    SA_TRY(check_count(count, destMax, "destMax"));
    sa_command *command;
    SA_TRY(make_copy(dst, src, (copy_shape){.width = count, .height = 1}, INFERRED(false, false),
                     &command));
    return run_now(command);
}

aclError aclrtMemcpyAsync(void *dst, size_t destMax, const void *src, size_t count,
                          aclrtMemcpyKind kind, aclrtStream stream)
{
    SA_ENTER();
    if (count == 0)
        return ACL_SUCCESS;
    SA_TRY(check_count(count, destMax, "destMax"));
    SA_REQUIRE(dst);
    SA_REQUIRE(src);
    direction sides;
    SA_TRY(read_kind(kind, dst, src, &sides));
    if (!sides.on_device[DST] && !sides.on_device[SRC])
        return SA_FAIL(ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
                       "kind is %d, and both sides are host memory; such a copy cannot be queued, "
                       "so use aclrtMemcpy",
                       (int)kind);
    sa_command *command;
    SA_TRY(make_copy(dst, src, (copy_shape){.width = count, .height = 1}, sides, &command));
    return queue(command, stream);
}

static aclError make_2d_copy(void *dst, const void *src, copy_shape shape, aclrtMemcpyKind kind,
                             sa_command **out_command)
{
    direction sides;
    SA_TRY(read_kind(kind, dst, src, &sides));
    if (sides.on_device[DST] == sides.on_device[SRC])
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "kind is %d, and both sides are %s memory; a 2-D copy must go from host to "
                       "device or from device to host",
                       (int)kind, sides.on_device[DST] ? "device" : "host");
    if (shape.width > shape.pitch[DST] || shape.width > shape.pitch[SRC])
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "width is %zu; it must exceed neither dpitch, %zu, nor spitch, %zu",
                       shape.width, shape.pitch[DST], shape.pitch[SRC]);
    return make_copy(dst, src, shape, sides, out_command);
}

aclError aclrtMemcpy2d(void *dst, size_t dpitch, const void *src, size_t spitch, size_t width,
                       size_t height, aclrtMemcpyKind kind)
{
    SA_ENTER();
    if (width == 0 || height == 0)
        return ACL_SUCCESS;
    sa_command *command;
    SA_TRY(make_2d_copy(dst, src, (copy_shape){width, height, {dpitch, spitch}}, kind, &command));
    return run_now(command);
}

aclError aclrtMemcpy2dAsync(void *dst, size_t dpitch, const void *src, size_t spitch, size_t width,
                            size_t height, aclrtMemcpyKind kind, aclrtStream stream)
{
    SA_ENTER();
    if (width == 0 || height == 0)
        return ACL_SUCCESS;
    sa_command *command;
    SA_TRY(make_2d_copy(dst, src, (copy_shape){width, height, {dpitch, spitch}}, kind, &command));
    return queue(command, stream);
}

static aclError make_fill(void *devPtr, size_t maxCount, int32_t value, size_t count,
                          sa_command **out_command)
{
    static const sa_command_type type = {.run = run_fill};
    SA_TRY(check_count(count, maxCount, "maxCount"));
    fill_command *fill = sa_command_new(&type, sizeof *fill, 1);
    if (!fill)
        return ACL_ERROR_BAD_ALLOC;
    fill->value = (uint8_t)value;
    fill->command.cost = count;
    sa_span *span = &fill->command.spans[DST];
    *span = (sa_span){.name = "devPtr", .address = devPtr, .size = count, .access = SA_WRITE};
    aclError status = sa_span_open(span, ACL_ERROR_INVALID_PARAM);
    if (status == ACL_SUCCESS)
        *out_command = &fill->command;
    else
        sa_release(&fill->command);
    return status;
}

aclError aclrtMemset(void *devPtr, size_t maxCount, int32_t value, size_t count)
{
    SA_ENTER();
    if (count == 0)
        return ACL_SUCCESS;
    sa_command *command;
    SA_TRY(make_fill(devPtr, maxCount, value, count, &command));
    return run_now(command);
}

aclError aclrtMemsetAsync(void *devPtr, size_t maxCount, int32_t value, size_t count,
                          aclrtStream stream)
{
    SA_ENTER();
    if (count == 0)
        return ACL_SUCCESS;
    sa_command *command;
    SA_TRY(make_fill(devPtr, maxCount, value, count, &command));
    return queue(command, stream);
}
