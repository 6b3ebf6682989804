// softacl info
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "console.h"
#include "json.h"
#include "softacl/softacl.h"

typedef struct facts {
    const char *library, *engine_path, *engine_version, *engine_problem;
    const char *run_mode, *check, *log_level;
    const sa_settings *settings;
    sa_av_facts video;
    char video_version[36];
    const char *video_problem;
} facts;

static const char *unless_empty(const char *text, const char *otherwise)
{
    return *text ? text : otherwise;
}

static void print_video(const facts *self)
{
    if (self->video_problem) {
        cli_say("video    none: %s", self->video_problem);
        return;
    }
    sa_buffer encoders = {0};
    for (const char *const *name = self->video.encoders; *name; name++)
        sa_buffer_printf(&encoders, " %s", *name);
    cli_say("video    libavcodec %s, %s; %s; encoders:%s", self->video_version, self->video.path,
            self->video.licence, unless_empty(sa_buffer_text(&encoders), " none"));
    sa_buffer_free(&encoders);
}

static void print_video_json(const facts *self)
{
    cli_json_object("video");
    cli_json_string("version", self->video_problem ? NULL : self->video_version);
    cli_json_string("path", self->video.path);
    cli_json_string("licence", self->video.licence);
    cli_json_array("encoders");
    for (const char *const *name = self->video.encoders; *name; name++)
        cli_json_string(NULL, *name);
    cli_json_end();
    cli_json_string("error", self->video_problem);
    cli_json_end();
}

static void print_text(const facts *self)
{
    const sa_settings *settings = self->settings;
    cli_say("softacl %s", softaclGetVersion());
    cli_say("library  %s", self->library);
    if (self->engine_problem)
        cli_say("engine   none, so models cannot run: %s", self->engine_problem);
    else
        cli_say("engine   ONNX Runtime %s, %s", self->engine_version, self->engine_path);
    print_video(self);
    cli_say("%s", "");
    cli_say("ISA           SOFTACL_ISA              %s", softaclGetIsa());
    cli_say("threads       SOFTACL_THREADS          %u", settings->threads);
    cli_say("chip          SOFTACL_SOC              %s%s", settings->soc_name,
            settings->chip_selected ? "" : " (none selected, so no chip's limits apply)");
    cli_say("devices       SOFTACL_DEVICE_COUNT     %u visible", settings->device_count);
    cli_say("run mode      SOFTACL_RUN_MODE         %s", self->run_mode);
    cli_say("checked mode  SOFTACL_CHECK            %s", self->check);
    cli_say("precision     SOFTACL_PRECISION        %s",
            unless_empty(settings->precision, "model"));
    cli_say("AIPP dumps    SOFTACL_DUMP             %s",
            unless_empty(settings->dump_folder, "off"));
    cli_say("log level     ASCEND_GLOBAL_LOG_LEVEL  %d (%s), on standard %s", settings->log.level,
            self->log_level, settings->log.to_stdout ? "output" : "error");
}

static void print_json(const facts *self)
{
    const sa_settings *settings = self->settings;
    cli_json_object(NULL);
    cli_json_string("version", softaclGetVersion());
    cli_json_string("library", self->library);
    cli_json_object("engine");
    cli_json_string("version", self->engine_version);
    cli_json_string("path", self->engine_path);
    cli_json_string("error", self->engine_problem);
    cli_json_end();
    print_video_json(self);
    cli_json_string("isa", softaclGetIsa());
    cli_json_integer("threads", settings->threads);
    cli_json_string("soc", settings->soc_name);
    cli_json_bool("soc_selected", settings->chip_selected);
    cli_json_integer("devices", settings->device_count);
    cli_json_string("run_mode", self->run_mode);
    cli_json_string("check", self->check);
    cli_json_string("precision", unless_empty(settings->precision, "model"));
    cli_json_string("dump", unless_empty(settings->dump_folder, NULL));
    cli_json_string("log_level", self->log_level);
    cli_json_end();
}

static aclError run(cli_call *call)
{
    static const char *const checks[] = {
        [SA_CHECK_OFF] = "off", [SA_CHECK_WARN] = "warn", [SA_CHECK_FAIL] = "on"};
    static const char *const levels[] = {"debug", "info", "warning", "error", "nothing"};
    const sa_settings *settings = sa_settings_get();
    char resolved[PATH_MAX];
    Dl_info library;
    bool found = dladdr(settings, &library) && realpath(library.dli_fname, resolved);
    facts self = {.library = found ? resolved : "unknown",
                  .run_mode = settings->device_mode ? "device" : "host",
                  .check = checks[settings->check],
                  .log_level = levels[settings->log.level],
                  .settings = settings};
    sa_capture capture;
    sa_capture_begin(&capture);
    if (sa_engine_identify(&self.engine_path, &self.engine_version) != ACL_SUCCESS) {
        self.engine_path = self.engine_version = NULL;
        self.engine_problem = capture.message;
    }
    sa_capture_end(&capture);
    sa_capture no_video;
    sa_capture_begin(&no_video);
    self.video_problem = sa_av_identify(&self.video) == ACL_SUCCESS ? NULL : no_video.message;
    sa_capture_end(&no_video);
    const unsigned *version = self.video.version;
    snprintf(self.video_version, sizeof self.video_version, "%u.%u.%u", version[0], version[1],
             version[2]);
    (cli_value(call, CLI_JSON) ? print_json : print_text)(&self);
    return ACL_SUCCESS;
}

const cli_command cli_info = {
    .name = "info",
    .summary =
        "Shows the version, the engine and the codecs that were found, and the settings in force",
    .operands = "[options]",
    .examples = "  SOFTACL_THREADS=2 softacl info\n",
    .usage = (const cli_usage[]){{CLI_JSON, NULL, "reports as JSON"}, {0}},
    .run = run,
};
