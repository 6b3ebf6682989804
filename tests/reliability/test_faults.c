// Each fault in turn, through atc and every leg of a journey.
#include <stdlib.h>
#include <sys/stat.h>

#include "base/object.h"
#include "faults.h"
#include "journey.h"
#include "support.h"

static size_t legs_begun_armed;

static aclError travel_first(size_t legs)
{
    journey trip = {0};
    aclError status = begin_journey(&trip);
    for (size_t leg = 0; leg < legs && status == ACL_SUCCESS; leg++) {
        legs_begun_armed += fault_is_armed();
        status = travel(&trip, leg, 100);
    }
    end_journey(&trip);
    return status;
}

// A fault may be absorbed, as when the pool has one thread less; the result must then be right.
static int journey_with_fault(long number)
{
    arm_fault(number);
    aclError status = travel_first(LEG_COUNT);
    if (!disarm_fault())
        return status == ACL_SUCCESS ? NOT_REACHED : UNUSABLE_AFTER;
    if (status == WRONG_RESULT || (status != ACL_SUCCESS && !aclGetRecentErrMsg()))
        return SILENT_DAMAGE;
    // Each leg must succeed once after the fault. If that was absorbed, the later ones already
    // have.
    if (travel_first(status == ACL_SUCCESS ? legs_begun_armed : LEG_COUNT) != ACL_SUCCESS)
        return UNUSABLE_AFTER;
    return sa_object_live_count() == 0 ? SURVIVED : LEAKED;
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
    fail_each_in_turn(journey_with_fault, "the library");
}

static void checked_mode_survives_each_fault_and_reports_nothing(void **state)
{
    (void)state;
    setenv("SOFTACL_CHECK", "warn", 1);
    fail_each_in_turn(journey_with_fault, "checked mode");
}

int main(void)
{
    setenv("SOFTACL_THREADS", "3", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(atc_survives_each_fault),
        cmocka_unit_test(the_library_survives_each_fault),
        cmocka_unit_test(checked_mode_survives_each_fault_and_reports_nothing),
    };
    enter_workshop();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    leave_workshop();
    return failures;
}
