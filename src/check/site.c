#include "check/site.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/resource.h"
#include "base/text.h"

enum { TEXT_SIZE = 1024 };

typedef struct known_site {
    const void *site;
    struct known_site *next;
    char text[TEXT_SIZE];
} known_site;

static known_site *known_sites;

// Runs the command, with no shell, and reads the start of what it prints.
static bool read_output(char *const command[], char *out, size_t size)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child;
    // An empty environment keeps the program's preloads and locale out of it.
    bool started = posix_spawnp(&child, command[0], &actions, NULL, command, (char *[]){NULL}) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);

    size_t used = 0;
    for (ssize_t got; started && (got = read(ends[0], out + used, size - 1 - used)) != 0;) {
        if (got < 0 && errno != EINTR)
            break;
        used += got > 0 ? (size_t)got : 0;
    }
    out[used] = '\0';
    close(ends[0]);
    while (started && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    return used > 0;
}

// Both tools print the function on one line and "file:line" on the next, with ? for the unknown.
static bool symbolise(char *module, char *offset, char *out, size_t size)
{
    static char *const tools[] = {"addr2line", "llvm-addr2line"};
    char function[TEXT_SIZE / 2];
    for (size_t i = 0; i < SA_COUNT(tools); i++) {
        char *command[] = {tools[i], "-f", "-C", "-e", module, offset, NULL};
        char *place =
            read_output(command, function, sizeof function) ? strchr(function, '\n') : NULL;
        if (!place || place[1] == '?' || strstr(place, ":?") || strstr(place, ":0\n"))
            continue;
        *place++ = '\0';
        char *discriminator = strstr(place, " (discriminator");
        place[discriminator ? (size_t)(discriminator - place) : strcspn(place, "\n")] = '\0';
        snprintf(out, size, "%s (%s)", function, place);
        return true;
    }
    return false;
}

static void describe(const void *site, char *out, size_t size)
{
    Dl_info info;
    struct link_map *map;
    if (!dladdr1(site, &info, (void **)&map, RTLD_DL_LINKMAP)) {
        snprintf(out, size, "%p", site);
        return;
    }
    char module[PATH_MAX] = "", offset[24];
    if (*map->l_name || readlink("/proc/self/exe", module, sizeof module - 1) < 0)
        snprintf(module, sizeof module, "%s", info.dli_fname);
    // One byte back is still the call, where the return address may be on the next line.
    snprintf(offset, sizeof offset, "%#zx", (size_t)((uintptr_t)site - 1 - map->l_addr));
    if (!symbolise(module, offset, out, size))
        snprintf(out, size, "%.900s+%s", module, offset);
}

const char *sa_site_describe(const void *site)
{
    for (known_site *known = known_sites; known; known = known->next)
        if (known->site == site)
            return known->text;
    known_site *added = sa_malloc(sizeof *added);
    if (!added)
        return "an unknown place";
    char raw[TEXT_SIZE];
    describe(site, raw, sizeof raw);
    sa_printable(added->text, sizeof added->text, raw);
    added->site = site;
    added->next = known_sites;
    known_sites = added;
    return added->text;
}
