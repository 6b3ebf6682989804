#include "video/avcodec.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "base/arith.h"
#include "base/settings.h"
#include "base/text.h"
#include "check/check.h"

#define UNAVAILABLE(...) SA_FAIL(ACL_ERROR_FEATURE_UNSUPPORTED, __VA_ARGS__)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // A library is constant once it is bound.
static sa_av_library programs_own, loaded;

static unsigned major_of(const sa_av_library *av)
{
    return av->avcodec_version() >> 16;
}

static aclError bind_names(void *handle, const char *path, sa_av_library *out)
{
    sa_av_library av;
#define BIND(result, name, parameters)                \
    if (!(*(void **)&av.name = dlsym(handle, #name))) \
        missing = #name;
    const char *missing = NULL;
    SA_AV_FUNCTIONS(BIND)
    if (missing)
        return UNAVAILABLE("\"%s\" has no %s, so it is not FFmpeg's libavcodec", path, missing);
    if (major_of(&av) < SA_AV_OLDEST || major_of(&av) > SA_AV_NEWEST)
        return UNAVAILABLE("\"%s\" is libavcodec %u; give SOFTACL_AVCODEC one from %d to %d", path,
                           major_of(&av), SA_AV_OLDEST, SA_AV_NEWEST);
    *out = av;
    return ACL_SUCCESS;
}

// A program that exports a static FFmpeg would capture the inner calls of another version.
static aclError choose_flags(int *out_flags)
{
    Dl_info owner;
    void *exported = dlsym(RTLD_DEFAULT, "avutil_version");
    const bool is_static =
        exported && dladdr(exported, &owner) && !strstr(owner.dli_fname, "libavutil.so");
    if (is_static && (dlsym(RTLD_DEFAULT, "__asan_init") || dlsym(RTLD_DEFAULT, "__tsan_init")))
        return UNAVAILABLE("this program exports a static FFmpeg that lacks what video needs, and "
                           "under a sanitizer no other can be loaded beside it; link it without "
                           "-rdynamic");
    *out_flags = RTLD_NOW | RTLD_LOCAL | (is_static ? RTLD_DEEPBIND : 0);
    return ACL_SUCCESS;
}

static aclError load(void)
{
    int flags;
    SA_TRY(choose_flags(&flags));
    const char *path = sa_settings_get()->avcodec_path;
    void *handle = *path ? dlopen(path, flags) : NULL;
    if (*path && !handle)
        return UNAVAILABLE("SOFTACL_AVCODEC is \"%s\", which does not load: %s. Name a "
                           "libavcodec.so, or unset it and install the package ffmpeg",
                           path, dlerror());
    char soname[32];
    for (int major = SA_AV_NEWEST; !handle && major >= SA_AV_OLDEST; major--) {
        snprintf(soname, sizeof soname, "libavcodec.so.%d", major);
        handle = dlopen(path = soname, flags);
    }
    if (!handle)
        return UNAVAILABLE("video needs FFmpeg's libavcodec.so.%d to .%d, and none was found; "
                           "install the package ffmpeg, or give its path in SOFTACL_AVCODEC",
                           SA_AV_OLDEST, SA_AV_NEWEST);
    return bind_names(handle, path, &loaded);
}

static bool find_codec(const sa_av_library *av, bool encodes, const char *const *names,
                       sa_av_session *session)
{
    session->av = av;
    for (; *names && !session->codec; names++)
        session->codec = (encodes ? av->avcodec_find_encoder_by_name
                                  : av->avcodec_find_decoder_by_name)(session->name = *names);
    return session->codec;
}

static bool program_has_library(void)
{
    sa_capture unheard;
    sa_capture_begin(&unheard);
    const bool found =
        programs_own.avcodec_version || bind_names(RTLD_DEFAULT, "", &programs_own) == ACL_SUCCESS;
    sa_capture_end(&unheard);
    return found;
}

static aclError find_locked(sa_av_session *session, bool encodes, const char *const *names)
{
    if (!*sa_settings_get()->avcodec_path && program_has_library() &&
        find_codec(&programs_own, encodes, names, session))
        return ACL_SUCCESS;
    if (!loaded.avcodec_version)
        SA_TRY(load());
    if (find_codec(&loaded, encodes, names, session))
        return ACL_SUCCESS;
    return UNAVAILABLE("this machine's libavcodec has no %s %s; install the package ffmpeg from "
                       "Debian, Ubuntu or conda-forge, and give its path in SOFTACL_AVCODEC if "
                       "`softacl info` shows another",
                       encodes ? "encoder" : "decoder", *names);
}

static aclError find(sa_av_session *session, bool encodes, const char *const *names)
{
    pthread_mutex_lock(&lock);
    const aclError status = find_locked(session, encodes, names);
    pthread_mutex_unlock(&lock);
    return status;
}

aclError sa_av_begin(sa_av_session *session, bool encodes, const char *const *names)
{
    sa_capture reason;
    sa_capture_begin(&reason);
    const aclError status = find(session, encodes, names);
    sa_capture_end(&reason);
    if (status != ACL_SUCCESS)
        return SA_UNSUPPORTED(status, "%s", reason.message);
    session->context = session->av->avcodec_alloc_context3(session->codec);
    session->frame = session->av->av_frame_alloc();
    session->packet = session->av->av_packet_alloc();
    // The global log level is the program's, so our contexts are silenced one by one.
    if (!session->context || !session->frame || !session->packet ||
        !sa_av_set(session, "threads", "1") || !sa_av_set(session, "log_level_offset", "128"))
        return SA_FAIL(ACL_ERROR_BAD_ALLOC, "there is no memory for the codec %s", session->name);
    return ACL_SUCCESS;
}

bool sa_av_set(const sa_av_session *session, const char *option, const char *format, ...)
{
    char value[128];
    SA_FORMAT_ARGUMENTS(value, format);
    return session->av->av_opt_set(session->context, option, value, SA_AV_SEARCH_CHILDREN) >= 0;
}

bool sa_av_open(const sa_av_session *session)
{
    return session->av->avcodec_open2(session->context, session->codec, NULL) >= 0;
}

void sa_av_end(sa_av_session *session)
{
    if (!session->av)
        return;
    session->av->avcodec_free_context(&session->context);
    session->av->av_frame_free(&session->frame);
    session->av->av_packet_free(&session->packet);
}

aclError sa_av_identify(sa_av_facts *out_facts)
{
    sa_av_session session = {0};
    SA_TRY(find(&session, false, (const char *[]){"h264", NULL}));
    const sa_av_library *av = session.av;
    const unsigned version = av->avcodec_version();
    Dl_info file;
    *out_facts = (sa_av_facts){.path = dladdr(session.codec, &file) ? file.dli_fname : "unknown",
                               .licence = av->avcodec_license(),
                               .version = {version >> 16, version >> 8 & 255, version & 255}};
    static const char *const usable[] = {"libx264", "libopenh264", "libx265"};
    for (size_t i = 0, count = 0; i < SA_COUNT(usable); i++)
        if (av->avcodec_find_encoder_by_name(usable[i]))
            out_facts->encoders[count++] = usable[i];
    return ACL_SUCCESS;
}
