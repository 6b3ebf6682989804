#include "dvpp/warning.h"

#include "base/error.h"
#include "base/log.h"
#include "base/settings.h"
#include "base/text.h"
#include "check/check.h"

void sa_dvpp_warn(sa_dvpp_warning kind, const char *format, ...)
{
    if (kind == SA_DVPP_CHIP_LIMIT && !sa_settings_get()->chip_selected)
        return;
    char message[SA_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    sa_format_printable(message, sizeof message, format, arguments);
    va_end(arguments);
    if (!sa_check_on())
        sa_log(ACL_WARNING, "%s: %s", kind == SA_DVPP_CHIP_LIMIT ? "chip-limit" : "wrong-allocator",
               message);
    else if (kind == SA_DVPP_CHIP_LIMIT)
        sa_check_chip_limit("%s", message);
}
