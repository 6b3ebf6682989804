// The interval tree and strided regions, against brute force.
#include "check/region.h"
#include "support.h"

#include <string.h>

enum { NODES = 200, SPACE = 4096 };

static bool overlap(sa_range a, sa_range b)
{
    return a.start < b.end && b.start < a.end;
}

static sa_range random_range(uint64_t *seed)
{
    uintptr_t start = next_random(seed) % 500;
    return (sa_range){start, start + 1 + next_random(seed) % 40};
}

static void assert_queries(sa_range_node *root, const sa_range_node *nodes, const bool *inside,
                           sa_range query)
{
    size_t expected = 0, found = 0;
    uintptr_t furthest = 0, previous = 0;
    for (size_t i = 0; i < NODES; i++) {
        expected += inside[i] && overlap(nodes[i].range, query);
        if (inside[i] && overlap(nodes[i].range, (sa_range){query.start, query.start + 1}) &&
            nodes[i].range.end > furthest)
            furthest = nodes[i].range.end;
    }
    SA_EACH_OVERLAP (sa_range_node, node, root, query) {
        assert_true(inside[node - nodes] && overlap(node->range, query));
        assert_true(node->range.start >= previous);
        previous = node->range.start;
        found++;
    }
    assert_int_equal(found, expected);
    const sa_range_node *holder = sa_range_find(root, query.start);
    assert_int_equal(holder ? holder->range.end : 0, furthest);
}

static void the_tree_finds_what_a_list_finds(void **state)
{
    (void)state;
    sa_range_node nodes[NODES], *root = NULL;
    bool inside[NODES] = {0};
    uint64_t seed = 1;
    for (int step = 0; step < 20000; step++) {
        size_t i = next_random(&seed) % NODES;
        if (inside[i]) {
            assert_non_null(sa_range_find_equal(root, nodes[i].range));
            sa_range_remove(&root, &nodes[i]);
        } else {
            nodes[i].range = random_range(&seed);
            sa_range_insert(&root, &nodes[i]);
        }
        inside[i] = !inside[i];
        assert_queries(root, nodes, inside, random_range(&seed));
    }
}

static sa_region random_region(uint64_t *seed, bool bytes[SPACE])
{
    static const size_t strides[] = {0, 1, 2, 4, 6, 8, 12, 16, 24, 48, 64, 100};
    sa_strided_access access = {.address = (void *)(uintptr_t)(1 + next_random(seed) % 40),
                                .size = 1 + next_random(seed) % 6,
                                .rank = 3};
    for (size_t i = 0; i < access.rank; i++) {
        access.counts[i] = 1 + next_random(seed) % 5;
        access.strides[i] = strides[next_random(seed) % 12];
    }
    memset(bytes, 0, SPACE);
    for (size_t i = 0; i < access.counts[0]; i++)
        for (size_t j = 0; j < access.counts[1]; j++)
            for (size_t k = 0; k < access.counts[2]; k++)
                memset(bytes + (uintptr_t)access.address + i * access.strides[0] +
                           j * access.strides[1] + k * access.strides[2],
                       1, access.size);
    return sa_region_of(&access);
}

static void mark_line(void *bytes, sa_range first, size_t count, size_t stride)
{
    for (size_t i = 0; i < count; i++)
        memset((bool *)bytes + first.start + i * stride, 1, first.end - first.start);
}

static void regions_meet_exactly_if_their_bytes_do(void **state)
{
    (void)state;
    uint64_t seed = 2;
    size_t apart = 0;
    for (int round = 0; round < 20000; round++) {
        bool in_a[SPACE], in_b[SPACE], visited[SPACE] = {0}, shared = false;
        sa_region a = random_region(&seed, in_a), b = random_region(&seed, in_b);
        sa_region_visit(&a, mark_line, visited);
        assert_memory_equal(visited, in_a, SPACE);
        for (size_t i = 0; i < SPACE; i++)
            shared |= in_a[i] && in_b[i];
        sa_range met = sa_regions_meet(&a, &b);
        assert_int_equal(!sa_range_is_empty(met), shared);
        for (uintptr_t i = met.start; i < met.end; i++)
            assert_true(in_a[i] && in_b[i]);
        apart += !shared && overlap(a.extent, b.extent);
    }
    assert_true(apart > 100); // These are the cases that extents alone get wrong.
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_tree_finds_what_a_list_finds),
                                       cmocka_unit_test(regions_meet_exactly_if_their_bytes_do)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
