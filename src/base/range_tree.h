// An interval tree of address ranges, which may overlap. Look-up, insertion and removal take
// logarithmic time. Nodes are embedded in their owners, so nothing here allocates. It has no lock.
#pragma once

#include <stdint.h>

// The addresses from `start` up to, but without, `end`.
typedef struct sa_range {
    uintptr_t start, end;
} sa_range;

#define SA_EVERYWHERE ((sa_range){0, UINTPTR_MAX})

typedef struct sa_range_node {
    sa_range range;
    uintptr_t max_end; // Of the subtree.
    struct sa_range_node *child[2];
} sa_range_node;

// The node's range must be set, and not empty.
void sa_range_insert(sa_range_node **root, sa_range_node *node);
void sa_range_remove(sa_range_node **root, sa_range_node *node);

// The following return the node's owner, whose first member it must be; or NULL.

// The lowest node above `after` that overlaps `range`. `after` may be NULL.
void *sa_range_next(sa_range_node *root, sa_range range, const void *after);
// Of the nodes that hold `address`, one that reaches furthest.
void *sa_range_find(sa_range_node *root, uintptr_t address);
// The lowest node with exactly this range.
void *sa_range_find_equal(sa_range_node *root, sa_range range);

// The body may remove and free `node`.
// NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type.
#define SA_EACH_OVERLAP(type, node, root, range)                         \
    for (type * (node) = sa_range_next(root, range, NULL), *node##_next; \
         (node) && (node##_next = sa_range_next(root, range, node), 1); (node) = node##_next)
// NOLINTEND(bugprone-macro-parentheses)
