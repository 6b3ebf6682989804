#include "guarded.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support.h"

guarded guarded_new(size_t size, uint64_t seed)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), inner = (size / page + 1) * page;
    uint8_t *pages = mmap(NULL, inner + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(pages != MAP_FAILED);
    assert_int_equal(mprotect(pages + page, inner, PROT_READ | PROT_WRITE), 0);
    for (size_t i = 0; i < inner; i += sizeof(uint64_t))
        memcpy(pages + page + i, &(uint64_t){next_random(&seed)}, sizeof(uint64_t));
    return (guarded){pages + page, pages + page + inner};
}

void guarded_free(guarded memory)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    munmap(memory.start - page, (size_t)(memory.end - memory.start) + 2 * page);
}
