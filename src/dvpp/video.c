// The video calls. Wrapper libraries refer to them, so programs that only handle pictures need them
// in order to link. Each fails, and says so.
#include "acl/ops/acl_dvpp.h"
#include "base/entry.h"
#include "check/check.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

#define UNSUPPORTED(prototype, result)                                                           \
    prototype                                                                                    \
    {                                                                                            \
        SA_ENTER_OR(result);                                                                     \
        return SA_UNSUPPORTED(result,                                                            \
                              "softacl does not support video. Turn the frames into JPEG files " \
                              "or raw pictures with another tool, such as FFmpeg");              \
    }
#define REFUSED(prototype) UNSUPPORTED(aclError prototype, ACL_ERROR_FEATURE_UNSUPPORTED)

// NOLINTBEGIN(misc-unused-parameters)
UNSUPPORTED(acldvppStreamDesc *acldvppCreateStreamDesc(void), NULL)
REFUSED(acldvppDestroyStreamDesc(acldvppStreamDesc *desc))
UNSUPPORTED(void *acldvppGetStreamDescData(const acldvppStreamDesc *desc), NULL)
UNSUPPORTED(uint32_t acldvppGetStreamDescSize(const acldvppStreamDesc *desc), 0)
UNSUPPORTED(uint32_t acldvppGetStreamDescRetCode(const acldvppStreamDesc *desc), 0)
REFUSED(acldvppSetStreamDescData(acldvppStreamDesc *desc, void *dataDev))
REFUSED(acldvppSetStreamDescSize(acldvppStreamDesc *desc, uint32_t size))
REFUSED(acldvppSetStreamDescEos(acldvppStreamDesc *desc, uint8_t eos))
REFUSED(acldvppSetStreamDescTimestamp(acldvppStreamDesc *desc, uint64_t timestamp))
UNSUPPORTED(aclvdecChannelDesc *aclvdecCreateChannelDesc(void), NULL)
REFUSED(aclvdecDestroyChannelDesc(aclvdecChannelDesc *desc))
REFUSED(aclvdecCreateChannel(aclvdecChannelDesc *desc))
REFUSED(aclvdecDestroyChannel(aclvdecChannelDesc *desc))
REFUSED(aclvdecSetChannelDescChannelId(aclvdecChannelDesc *desc, uint32_t channelId))
REFUSED(aclvdecSetChannelDescThreadId(aclvdecChannelDesc *desc, uint64_t threadId))
REFUSED(aclvdecSetChannelDescCallback(aclvdecChannelDesc *desc, aclvdecCallback callback))
REFUSED(aclvdecSetChannelDescEnType(aclvdecChannelDesc *desc, acldvppStreamFormat enType))
REFUSED(aclvdecSetChannelDescOutPicFormat(aclvdecChannelDesc *desc, acldvppPixelFormat format))
REFUSED(aclvdecSendFrame(aclvdecChannelDesc *desc, acldvppStreamDesc *input, acldvppPicDesc *output,
                         aclvdecFrameConfig *config, void *userData))
UNSUPPORTED(aclvencChannelDesc *aclvencCreateChannelDesc(void), NULL)
REFUSED(aclvencDestroyChannelDesc(aclvencChannelDesc *desc))
REFUSED(aclvencCreateChannel(aclvencChannelDesc *desc))
REFUSED(aclvencDestroyChannel(aclvencChannelDesc *desc))
REFUSED(aclvencSetChannelDescThreadId(aclvencChannelDesc *desc, uint64_t threadId))
REFUSED(aclvencSetChannelDescCallback(aclvencChannelDesc *desc, aclvencCallback callback))
REFUSED(aclvencSetChannelDescEnType(aclvencChannelDesc *desc, acldvppStreamFormat enType))
REFUSED(aclvencSetChannelDescPicFormat(aclvencChannelDesc *desc, acldvppPixelFormat format))
REFUSED(aclvencSetChannelDescPicWidth(aclvencChannelDesc *desc, uint32_t value))
REFUSED(aclvencSetChannelDescPicHeight(aclvencChannelDesc *desc, uint32_t value))
REFUSED(aclvencSetChannelDescKeyFrameInterval(aclvencChannelDesc *desc, uint32_t value))
REFUSED(aclvencSetChannelDescRcMode(aclvencChannelDesc *desc, uint32_t value))
REFUSED(aclvencSetChannelDescMaxBitRate(aclvencChannelDesc *desc, uint32_t value))
REFUSED(aclvencSendFrame(aclvencChannelDesc *desc, acldvppPicDesc *input, void *reserve,
                         aclvencFrameConfig *config, void *userData))
UNSUPPORTED(aclvencFrameConfig *aclvencCreateFrameConfig(void), NULL)
REFUSED(aclvencDestroyFrameConfig(aclvencFrameConfig *config))
REFUSED(aclvencSetFrameConfigEos(aclvencFrameConfig *config, uint8_t value))
REFUSED(aclvencSetFrameConfigForceIFrame(aclvencFrameConfig *config, uint8_t value))
// NOLINTEND(misc-unused-parameters)
