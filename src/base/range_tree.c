// A treap whose priorities are a hash of each node's own address.
#include "base/range_tree.h"

#include <stddef.h>

static uint64_t priority(const sa_range *node)
{
    uint64_t mixed = (uintptr_t)node * 0x9E3779B97F4A7C15;
    return (mixed ^ mixed >> 32) * 0x9E3779B97F4A7C15;
}

static sa_range **towards(sa_range *parent, const sa_range *node)
{
    return &parent->child[node->start > parent->start];
}

void sa_range_insert(sa_range **root, sa_range *node)
{
    while (*root && priority(*root) > priority(node))
        root = towards(*root, node);

    // The node takes this subtree's place, and the subtree is split to either side of it.
    sa_range *rest = *root;
    sa_range **tips[2] = {&node->child[0], &node->child[1]};
    while (rest) {
        int side = rest->start > node->start;
        *tips[side] = rest;
        tips[side] = &rest->child[!side];
        rest = *tips[side];
    }
    *tips[0] = *tips[1] = NULL;
    *root = node;
}

void sa_range_remove(sa_range **root, sa_range *node)
{
    while (*root != node)
        root = towards(*root, node);

    // Its two subtrees are merged in its place.
    sa_range *sides[2] = {node->child[0], node->child[1]};
    while (sides[0] && sides[1]) {
        int side = priority(sides[1]) > priority(sides[0]);
        *root = sides[side];
        root = &sides[side]->child[!side];
        sides[side] = *root;
    }
    *root = sides[0] ? sides[0] : sides[1];
}

sa_range *sa_range_at_or_above(sa_range *root, uintptr_t address)
{
    sa_range *above = NULL;
    while (root && (address < root->start || address >= root->end)) {
        if (address < root->start)
            above = root;
        root = root->child[address >= root->end];
    }
    return root ? root : above;
}

sa_range *sa_range_find(sa_range *root, uintptr_t address)
{
    sa_range *found = sa_range_at_or_above(root, address);
    return found && found->start <= address ? found : NULL;
}
