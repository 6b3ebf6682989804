// Each fault in turn, through the softacl command and SOFTACL_DUMP. The command may fail, if it
// says why. Whatever it writes is as it would be without the fault, and what it leaves out is told.
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "base/file.h"
#include "base/object.h"
#include "base/output_file.h"
#include "base/resource.h"
#include "faults.h"
#include "image/codec.h"
#include "scenario.h"
#include "support.h"

int softacl_main(int argc, char **argv);

enum { MAX_FILES = 8, MAX_WORDS = 16 };

// The CRCs of what a command printed and of its files, whose names may hold its process's ID.
typedef struct outputs {
    uLong printed, files[MAX_FILES];
    size_t file_count;
    off_t complaints; // Bytes on standard error.
} outputs;

static const char *command_line;
static outputs *faultless; // Shared with the children.

static int run_softacl(const char *line)
{
    static char copy[256];
    char *words[MAX_WORDS] = {"softacl"}, *rest = copy;
    snprintf(copy, sizeof copy, "%s", line);
    int count = 1;
    while (rest)
        words[count++] = strsep(&rest, " ");
    return softacl_main(count, words);
}

static uLong take_file(const char *path)
{
    uint8_t *data;
    size_t size;
    if (sa_file_read(path, SIZE_MAX, &data, &size) != 0 || unlink(path) != 0)
        abort();
    uLong crc = crc32(0, data, (uInt)size);
    sa_free(data);
    return crc;
}

static outputs take_outputs(void)
{
    outputs found = {take_file("printed"), .complaints = lseek(STDERR_FILENO, 0, SEEK_CUR)};
    DIR *folder = opendir("out");
    for (struct dirent *entry;
         folder && found.file_count < MAX_FILES && (entry = readdir(folder));) {
        char path[sizeof "out/" + sizeof entry->d_name];
        snprintf(path, sizeof path, "out/%s", entry->d_name);
        if (strspn(entry->d_name, ".") < strlen(entry->d_name))
            found.files[found.file_count++] = take_file(path);
    }
    if (folder)
        closedir(folder);
    rmdir("out");
    return found;
}

static bool files_are_whole(const outputs *found)
{
    for (size_t i = 0; i < found->file_count; i++)
        if (!memmem(faultless->files, faultless->file_count * sizeof(uLong), &found->files[i],
                    sizeof(uLong)))
            return false;
    return true;
}

static int command_with_fault(long number)
{
    if (!freopen("printed", "w", stdout))
        abort();
    arm_fault(number);
    int status = run_softacl(command_line);
    bool reached = disarm_fault();
    outputs found = take_outputs();
    if (!reached) {
        *faultless = found;
        return status == 0 ? NOT_REACHED : UNUSABLE_AFTER;
    }
    if (!files_are_whole(&found) || (status == 0 && found.printed != faultless->printed))
        return OUTPUT_CHANGED;
    bool complete = status == 0 && found.file_count == faultless->file_count;
    if (status > 1 || (!complete && found.complaints == 0))
        return SILENT_DAMAGE;
    return sa_object_live_count() == 0 ? SURVIVED : LEAKED;
}

static void survives_each_fault(const char *line, size_t file_count)
{
    command_line = line;
    attempt_without_fault(command_with_fault, line);
    assert_int_equal(faultless->file_count, file_count);
    assert_int_equal(faultless->complaints, 0); // Or a silent failure would not show.
    fail_each_in_turn(command_with_fault, line);
}

// Nothing runs in the test's own process, whose children must find the library unused.
static int make_inputs(long unused)
{
    (void)unused;
    static uint8_t frame[SIDE * SIDE * 3 / 2] = {1, 2, 3};
    sa_image image = {sa_layout_of(PIXEL_FORMAT_YUV_SEMIPLANAR_420), frame, SIDE, SIDE, SIDE, SIDE};
    sa_buffer jpeg = {0};
    bool failed =
        convert_model() || sa_file_write("frame.bin", frame, SIDE * SIDE) ||
        sa_jpeg_encode(&image, 90, &jpeg) || sa_file_save("a.jpg", &jpeg) ||
        run_softacl("config --size 64 --format grey --order grey --type uint8 -o raw.cfg") ||
        run_softacl("aipp raw.cfg frame.bin --type uint8 -o in/a.png") ||
        run_softacl("aipp raw.cfg frame.bin --type uint8 -o a.npy");
    return failed ? UNUSABLE_AFTER : NOT_REACHED;
}

static void inspect_and_config(void **state)
{
    (void)state;
    survives_each_fault("inspect model.om", 0);
    survives_each_fault("config --model model.om --order grey --source in/a.png -o out/a.cfg", 1);
}

static void aipp(void **state)
{
    (void)state;
    survives_each_fault("aipp raw.cfg a.jpg --size 64 --json -o out/a.png", 1);
}

static void run(void **state)
{
    (void)state;
    survives_each_fault("run model.om in --aipp raw.cfg --expect a.npy --json -o out", 1);
}

static void dump(void **state)
{
    (void)state;
    setenv("SOFTACL_DUMP", "out", 1);
    survives_each_fault("run model.om frame.bin --aipp raw.cfg", 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(inspect_and_config), cmocka_unit_test(aipp),
                                       cmocka_unit_test(run), cmocka_unit_test(dump)};
    faultless =
        mmap(NULL, sizeof *faultless, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    enter_temporary_folder();
    attempt_without_fault(make_inputs, "making the inputs");
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    failures += unlink("frame.bin") || unlink("a.jpg") || unlink("raw.cfg") || unlink("a.npy") ||
                unlink("in/a.png") || rmdir("in");
    leave_temporary_folder();
    return failures;
}
