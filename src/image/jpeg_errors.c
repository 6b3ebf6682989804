#include "image/jpeg_errors.h"

static void escape(j_common_ptr jpeg)
{
    longjmp(((sa_jpeg_errors *)jpeg->err)->escape, 1);
}

static void escape_if_warning(j_common_ptr jpeg, int level)
{
    if (level < 0)
        escape(jpeg);
}

struct jpeg_error_mgr *sa_jpeg_errors_init(sa_jpeg_errors *errors)
{
    jpeg_std_error(&errors->manager);
    errors->manager.error_exit = escape;
    errors->manager.emit_message = escape_if_warning;
    return &errors->manager;
}
