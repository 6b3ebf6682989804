#include "base/settings.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/arith.h"
#include "base/tsan.h"

static sa_settings settings;

// An empty variable counts as unset.
static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

// Reads the decimal digits at `*cursor` and moves past them. Returns -1 if there are none.
static long take_number(const char **cursor)
{
    if (**cursor < '0' || **cursor > '9')
        return -1;
    char *end;
    long number = strtol(*cursor, &end, 10);
    *cursor = end;
    return number;
}

static long number_in(const char *value, long low, long high, long otherwise)
{
    if (!value)
        return otherwise;
    long number = take_number(&value);
    return *value == '\0' && number >= low && number <= high ? number : otherwise;
}

static unsigned read_count(const char *name, unsigned most, unsigned otherwise)
{
    const char *value = variable(name);
    long count = number_in(value, 1, most, 0);
    if (value && count == 0)
        sa_warn("%s is \"%s\"; it must be a number from 1 to %u, so %u is used", name, value, most,
                otherwise);
    return count ? (unsigned)count : otherwise;
}

static void read_chip(void)
{
    const char *name = variable("SOFTACL_SOC");
    settings.chip_selected = name != NULL;
    snprintf(settings.soc_name, sizeof settings.soc_name, "%s", name ? name : "Ascend950PR_9599");
    settings.family = sa_chip_family(settings.soc_name);
}

static bool read_device_mode(void)
{
    const char *mode = variable("SOFTACL_RUN_MODE");
    if (!mode || strcasecmp(mode, "host") == 0)
        return false;
    if (strcasecmp(mode, "device") == 0)
        return true;
    sa_warn("SOFTACL_RUN_MODE is \"%s\"; it must be host or device, so host is used", mode);
    return false;
}

static sa_check_mode read_check_mode(void)
{
    const char *mode = variable("SOFTACL_CHECK");
    if (!mode || strcmp(mode, "0") == 0)
        return SA_CHECK_OFF;
    if (strcasecmp(mode, "warn") == 0)
        return SA_CHECK_WARN;
    if (strcmp(mode, "1") != 0)
        sa_warn("SOFTACL_CHECK is \"%s\"; it must be 0, 1 or warn, so 1 is used", mode);
    return SA_CHECK_FAIL;
}

static void read_path(const char *name, char out[PATH_MAX])
{
    const char *path = variable(name);
    snprintf(out, PATH_MAX, "%s", path ? path : "");
}

static sa_isa best_isa_up_to(sa_isa cap)
{
    while (!sa_isa_supported(cap))
        cap--;
    return cap;
}

static sa_isa read_isa(void)
{
    const char *name = variable("SOFTACL_ISA");
    for (sa_isa isa = 0; name && isa < SA_ISA_COUNT; isa++)
        if (strcasecmp(name, sa_isa_name(isa)) == 0)
            return best_isa_up_to(isa);
    sa_isa best = best_isa_up_to(SA_ISA_COUNT - 1);
    if (name)
        sa_warn("SOFTACL_ISA is \"%s\"; it must be scalar, avx2, avx512 or neon, so %s is used",
                name, sa_isa_name(best));
    return best;
}

static unsigned count_visible_devices(unsigned present)
{
    const char *list = variable("ASCEND_RT_VISIBLE_DEVICES");
    if (!list)
        return present;
    unsigned visible = 0;
    for (long last = -1;; list++) {
        long device = take_number(&list);
        if (device <= last || device >= present)
            return visible;
        last = device;
        visible++;
        if (*list != ',')
            return visible;
    }
}

static void read_settings(void)
{
    settings.log = sa_log_settings_get();
    read_chip();
    settings.device_mode = read_device_mode();
    settings.isa = read_isa();
    settings.threads = read_count("SOFTACL_THREADS", SA_MAX_THREADS,
                                  (unsigned)sa_min(sa_cpu_count(), SA_MAX_THREADS));
    settings.device_count =
        count_visible_devices(read_count("SOFTACL_DEVICE_COUNT", SA_MAX_DEVICES, 1));
    settings.check = read_check_mode();
    read_path("SOFTACL_CHECK_REPORT", settings.check_report_path);
    read_path("SOFTACL_DUMP", settings.dump_folder);
    read_path("SOFTACL_ONNXRUNTIME", settings.engine_path);
    read_path("SOFTACL_PRECISION", settings.precision);
    read_path("SOFTACL_AVCODEC", settings.avcodec_path);
    sa_tsan_release(&settings);
}

const sa_settings *sa_settings_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static atomic_bool ready;
    if (!atomic_load_explicit(&ready, memory_order_acquire)) {
        pthread_once(&once, read_settings);
        atomic_store_explicit(&ready, true, memory_order_release);
    }
    sa_tsan_acquire(&settings);
    return &settings;
}
