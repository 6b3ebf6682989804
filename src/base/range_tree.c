// A treap, ordered by start, end and the node's own address, of which its priority is a hash.
#include "base/range_tree.h"

#include <stdbool.h>

#include "base/arith.h"

static uint64_t priority(const sa_range_node *node)
{
    uint64_t mixed = (uintptr_t)node * 0x9E3779B97F4A7C15;
    return (mixed ^ mixed >> 32) * 0x9E3779B97F4A7C15;
}

static bool is_below(sa_range a, sa_range b)
{
    return a.start != b.start ? a.start < b.start : a.end < b.end;
}

static bool is_after(const sa_range_node *a, const sa_range_node *b)
{
    return is_below(b->range, a->range) ||
           (!is_below(a->range, b->range) && (uintptr_t)a > (uintptr_t)b);
}

static uintptr_t max_end(const sa_range_node *node)
{
    return node ? node->max_end : 0;
}

static sa_range_node *update(sa_range_node *node)
{
    node->max_end =
        sa_max(node->range.end, sa_max(max_end(node->child[0]), max_end(node->child[1])));
    return node;
}

void sa_range_insert(sa_range_node **root, sa_range_node *node)
{
    sa_range_node *top = *root;
    if (!top) {
        node->child[0] = node->child[1] = NULL;
        *root = update(node);
        return;
    }
    bool side = is_after(node, top);
    sa_range_insert(&top->child[side], node);
    if (top->child[side] == node && priority(node) > priority(top)) {
        top->child[side] = node->child[!side];
        node->child[!side] = update(top);
        *root = node;
    }
    update(*root);
}

static sa_range_node *merge(sa_range_node *low, sa_range_node *high)
{
    if (!low || !high)
        return low ? low : high;
    if (priority(low) > priority(high)) {
        low->child[1] = merge(low->child[1], high);
        return update(low);
    }
    high->child[0] = merge(low, high->child[0]);
    return update(high);
}

void sa_range_remove(sa_range_node **root, sa_range_node *node)
{
    if (*root == node) {
        *root = merge(node->child[0], node->child[1]);
        return;
    }
    sa_range_remove(&(*root)->child[is_after(node, *root)], node);
    update(*root);
}

void *sa_range_next(sa_range_node *root, sa_range range, const void *after)
{
    for (; max_end(root) > range.start; root = root->child[1]) {
        if (after && !is_after(root, after))
            continue;
        void *lower = sa_range_next(root->child[0], range, after);
        if (lower || root->range.start >= range.end)
            return lower;
        if (root->range.end > range.start)
            return root;
    }
    return NULL;
}

void *sa_range_find(sa_range_node *root, uintptr_t address)
{
    sa_range_node *best = NULL; // A node, or a subtree, that starts at or below the address.
    uintptr_t reach = address;
    for (; max_end(root) > reach; root = root->child[root->range.start <= address]) {
        uintptr_t end = sa_max(root->range.end, max_end(root->child[0]));
        if (root->range.start <= address && end > reach) {
            best = end == root->range.end ? root : root->child[0];
            reach = end;
        }
    }
    while (best && best->range.end != reach)
        best = best->child[max_end(best->child[0]) != reach];
    return best;
}

void *sa_range_find_equal(sa_range_node *root, sa_range range)
{
    sa_range_node *found = NULL;
    for (; root; root = root->child[is_below(root->range, range)])
        if (root->range.start == range.start && root->range.end == range.end)
            found = root;
    return found;
}
