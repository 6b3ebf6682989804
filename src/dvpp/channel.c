#include "dvpp/channel.h"

#include "base/entry.h"
#include "base/fields.h"
#include "check/check.h"
#include "runtime/queue/context.h"

enum { ALL_MODES = DVPP_CHNMODE_VPC | DVPP_CHNMODE_JPEGD | DVPP_CHNMODE_JPEGE | DVPP_CHNMODE_PNGD };

typedef struct channel_state {
    bool created;
    uint32_t mode; // 0 until it is set, and then all work is allowed.
    uint64_t id;
    uint32_t matrix;
    uint32_t height, width, precision_mode; // Only stored.
} channel_state;

typedef struct channel {
    sa_object object;
    channel_state state;
} channel;

static const sa_object_type channel_type = {.name = "acldvppChannelDesc"};

SA_DEFINE_CREATE(acldvppCreateChannelDesc, acldvppChannelDesc, channel)
SA_DEFINE_DESTROY(acldvppDestroyChannelDesc, acldvppChannelDesc, channelDesc, channel)
SA_DEFINE_GETTER(acldvppGetChannelDescChannelId, acldvppChannelDesc, channelDesc, channel, uint64_t,
                 state.id, 0)

aclError acldvppSetChannelDescMode(acldvppChannelDesc *channelDesc, uint32_t mode)
{
    SA_ENTER();
    if (mode < 1 || mode > ALL_MODES)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "mode is %u; it must be from 1 to %d, a union of DVPP_CHNMODE_ bits", mode,
                       ALL_MODES);
    return SA_FIELD_WRITE(channel, channelDesc, state.mode, mode);
}

static const sa_numbered_field numbered_fields[] = {
    [ACL_DVPP_CSC_MATRIX_UINT32] =
        SA_NUMBERED_FIELD(channel, state.matrix, ACL_DVPP_CSC_MATRIX_BT2020_NARROW),
    [ACL_DVPP_MODE_UINT32] = SA_NUMBERED_FIELD(channel, state.mode, ALL_MODES),
    [ACL_DVPP_CHANNEL_ID_UINT64] = SA_NUMBERED_FIELD(channel, state.id, 0),
    [ACL_DVPP_CHANNEL_HEIGHT_UINT32] = SA_NUMBERED_FIELD(channel, state.height, 0),
    [ACL_DVPP_CHANNEL_WIDTH_UINT32] = SA_NUMBERED_FIELD(channel, state.width, 0),
    [ACL_DVPP_JPEGD_PRECISION_MODE_ENUM] =
        SA_NUMBERED_FIELD(channel, state.precision_mode, ACL_YUVOUT_ALIGN_DOWN_COMPAT),
};
static const sa_field_table field_table = {&channel_type, numbered_fields,
                                           SA_COUNT(numbered_fields)};

SA_DEFINE_PARAM_CALLS(acldvpp, field_table)

acldvppCscMatrix sa_channel_matrix(const acldvppChannelDesc *handle)
{
    uint32_t matrix = ACL_DVPP_CSC_MATRIX_BT601_WIDE;
    SA_FIELD_READ(channel, handle, NULL, state.matrix, &matrix);
    return (acldvppCscMatrix)matrix;
}

static aclError refuse_absent(void)
{
    return SA_FAIL(ACL_ERROR_INVALID_PARAM, "channelDesc has no channel: it is not created yet, or "
                                            "is destroyed. Call acldvppCreateChannel first");
}

static aclError set_created(acldvppChannelDesc *handle, bool created)
{
    static atomic_uint_fast64_t next_id;
    channel *self = sa_handle_get(handle, &channel_type, "channelDesc");
    if (!self)
        return ACL_ERROR_INVALID_PARAM;
    sa_lock(self);
    bool changes = self->state.created != created;
    self->state.created = created;
    if (changes && created)
        self->state.id = atomic_fetch_add(&next_id, 1);
    sa_unlock(self);
    sa_release(self);
    if (changes)
        return ACL_SUCCESS;
    return created ? SA_FAIL(ACL_ERROR_INVALID_PARAM,
                             "channelDesc has a channel already; a description holds only one")
                   : refuse_absent();
}

aclError acldvppCreateChannel(acldvppChannelDesc *channelDesc)
{
    SA_ENTER();
    SA_REQUIRE(channelDesc);
    SA_TRY(sa_context_require(NULL));
    return set_created(channelDesc, true);
}

aclError acldvppDestroyChannel(acldvppChannelDesc *channelDesc)
{
    SA_ENTER();
    return set_created(channelDesc, false);
}

aclError sa_channel_require(const acldvppChannelDesc *handle, acldvppChannelMode work)
{
    static const char *const names[] = {"VPC", "JPEGD", "JPEGE", "PNGD"};
    channel_state state;
    SA_TRY(SA_FIELD_READ(channel, handle, "channelDesc", state, &state));
    if (!state.created)
        return refuse_absent();
    SA_TRY(sa_context_require(NULL));
    if (state.mode && !(state.mode & work))
        sa_check_chip_limit(
            "channelDesc has mode %u, and this call needs DVPP_CHNMODE_%s (%d). Add that "
            "bit to the mode",
            state.mode, names[__builtin_ctz(work)], (int)work);
    return ACL_SUCCESS;
}
