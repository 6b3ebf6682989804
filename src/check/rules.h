// Applies every rule to an access set.
//
// A stream may wait for a record that has yet to be queued. Its tasks cannot start before that, so
// their sets are postponed, and applied as if they had been queued just after the record.
#pragma once

#include "check/access_set.h"

// The `apply` of an access set's event.
void sa_rules_apply(sa_check_event *event, bool complete);
// The host has seen the stream reach `position`, so any wait before that has failed.
void sa_rules_force(sa_position position);
