#include "check/leaks.h"

#include "check/finding.h"

enum { MOST_PLACES = 64 };

typedef struct leaks {
    struct {
        sa_call call;
        const char *type_name;
        size_t count;
    } places[MOST_PLACES];
    size_t count;
} leaks;

static void count_object(void *context, const char *type_name, sa_call made_by)
{
    leaks *self = context;
    size_t at = 0;
    while (at < self->count && !sa_call_is_same(self->places[at].call, made_by))
        at++;
    if (at == MOST_PLACES)
        return;
    self->count += at == self->count;
    self->places[at].call = made_by;
    self->places[at].type_name = type_name;
    self->places[at].count++;
}

void sa_leaks_report_objects(void)
{
    leaks found = {0};
    sa_handles_visit(count_object, &found);
    for (size_t i = 0; i < found.count; i++)
        sa_finding_report(
            &(sa_finding){SA_LEAK, .is_note = true, .call = found.places[i].call,
                          .rule =
                              "destroy each object after its last use; on a chip too, they add up"},
            "%zu of the objects (%s) that it made %s never destroyed", found.places[i].count,
            found.places[i].type_name, found.places[i].count == 1 ? "was" : "were");
}
