// Each fault in turn, through atc and every step of a scenario.
#include <stdlib.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/object.h"
#include "faults.h"
#include "scenario.h"
#include "support.h"
#include "video_trip.h"

static size_t steps_begun_armed;

static aclError run_first(size_t steps)
{
    static bool is_initialised;
    if (!is_initialised)
        SA_TRY(aclInit(NULL));
    is_initialised = true;
    scenario trip = {0};
    aclError status = begin_scenario(&trip);
    for (size_t step = 0; step < steps && status == ACL_SUCCESS; step++) {
        steps_begun_armed += fault_is_armed();
        status = run_steps(&trip, step, 100);
    }
    end_scenario(&trip);
    return status;
}

// A fault may be absorbed, as when the pool has one thread less; the result must then be right.
static int scenario_with_fault(long number)
{
    arm_fault(number);
    aclError status = run_first(STEP_COUNT);
    if (!disarm_fault())
        return status == ACL_SUCCESS ? NOT_REACHED : UNUSABLE_AFTER;
    if (status == WRONG_RESULT || (status != ACL_SUCCESS && !aclGetRecentErrMsg()))
        return SILENT_DAMAGE;
    // Each step must succeed once after the fault. If that was absorbed, the later ones already
    // have.
    if (run_first(status == ACL_SUCCESS ? steps_begun_armed : STEP_COUNT) != ACL_SUCCESS)
        return UNUSABLE_AFTER;
    return sa_object_live_count() == 0 ? SURVIVED : LEAKED;
}

static int video_with_fault(long number)
{
    spares_other_libraries = true;
    callback_thread thread;
    start_callback_thread(&thread);
    aclrtSetDevice(0);
    arm_fault(number);
    const aclError status = encode_and_decode(&thread, 100, 2);
    const bool reached = disarm_fault();
    const bool is_silent = status != ACL_SUCCESS && status != FRAME_FAILED && !aclGetRecentErrMsg();
    const bool is_usable =
        (status == ACL_SUCCESS || reached) && encode_and_decode(&thread, 100, 2) == ACL_SUCCESS;
    stop_callback_thread(&thread);
    aclrtResetDevice(0);
    return !is_usable                            ? UNUSABLE_AFTER
           : !reached                            ? NOT_REACHED
           : is_silent || status == WRONG_RESULT ? SILENT_DAMAGE
           : sa_object_live_count() == 0         ? SURVIVED
                                                 : LEAKED;
}

static int atc_with_fault(long number)
{
    struct stat before, after;
    stat(MODEL_FILE, &before);
    arm_fault(number);
    int status = convert_model();
    if (!disarm_fault())
        return status == 0 ? NOT_REACHED : UNUSABLE_AFTER;
    stat(MODEL_FILE, &after);
    if (after.st_size != before.st_size || (status != 0 && after.st_ino != before.st_ino))
        return OUTPUT_CHANGED;
    if (convert_model() != 0)
        return UNUSABLE_AFTER;
    return sa_object_live_count() == 0 ? SURVIVED : LEAKED;
}

static void atc_survives_each_fault(void **state)
{
    (void)state;
    // Nothing is converted in this process, whose children must find the library unused.
    attempt_without_fault(atc_with_fault, "atc");
    fail_each_in_turn(atc_with_fault, "atc");
}

static void the_library_survives_each_fault(void **state)
{
    (void)state;
    fail_each_in_turn(scenario_with_fault, "the library");
    fail_each_in_turn(video_with_fault, "video");
}

static void checked_mode_survives_each_fault_and_reports_nothing(void **state)
{
    (void)state;
    setenv("SOFTACL_CHECK", "warn", 1);
    fail_each_in_turn(scenario_with_fault, "checked mode");
}

int main(void)
{
    setenv("SOFTACL_THREADS", "3", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(atc_survives_each_fault),
        cmocka_unit_test(the_library_survives_each_fault),
        cmocka_unit_test(checked_mode_survives_each_fault_and_reports_nothing),
    };
    enter_temporary_folder();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    leave_temporary_folder();
    return failures;
}
