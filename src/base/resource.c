#include "base/resource.h"

#include <malloc.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/arith.h"

enum { HUGE_PAGE = 2 << 20, OWN_MAPPING = 32 << 20 };

// Faulting in a model's copy by small pages takes longer than filling it. From this size on the C
// library gives a block a mapping of its own, which the advice covers whole.
static void *prefer_huge_pages(void *memory, size_t size)
{
    if (memory && size >= OWN_MAPPING) {
        size_t lead = (uintptr_t)memory % (size_t)getpagesize();
        madvise((void *)((uintptr_t)memory - lead), lead + malloc_usable_size(memory),
                MADV_HUGEPAGE);
    }
    return memory;
}

void *sa_malloc(size_t size)
{
    return size <= PTRDIFF_MAX ? prefer_huge_pages(malloc(sa_max(size, 1)), size) : NULL;
}

void *sa_calloc(size_t count, size_t size)
{
    size_t bytes;
    if (!sa_size_mul(count, size, &bytes) || bytes > PTRDIFF_MAX)
        return NULL;
    return calloc(1, sa_max(bytes, 1));
}

void *sa_realloc(void *memory, size_t count, size_t size)
{
    size_t bytes;
    if (!sa_size_mul(count, size, &bytes) || bytes > PTRDIFF_MAX)
        return NULL;
    return prefer_huge_pages(realloc(memory, sa_max(bytes, 1)), bytes);
}

void *sa_aligned_alloc(size_t alignment, size_t size)
{
    void *memory;
    if (size > PTRDIFF_MAX || posix_memalign(&memory, alignment, sa_max(size, 1)) != 0)
        return NULL;
    return memory;
}

char *sa_strdup(const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = sa_malloc(size);
    return copy ? memcpy(copy, text, size) : NULL;
}

void sa_free(void *memory)
{
    free(memory);
}

void *sa_grow(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    if (items && needed <= *capacity)
        return items;
    size_t wanted = sa_max(sa_max(needed, 8), *capacity * 2);
    void *grown = sa_realloc(items, wanted, item_size);
    if (grown)
        *capacity = wanted;
    return grown;
}

static void *map(void *address, size_t size, int protection, int flags)
{
    void *pages = mmap(address, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

// Maps one huge page more than is needed, and trims both ends to get the alignment.
static void *map_aligned(size_t size, int protection)
{
    if (size < HUGE_PAGE)
        return map(NULL, size, protection, 0);
    size_t kept, padded;
    if (!sa_size_round_up(size, (size_t)getpagesize(), &kept) ||
        !sa_size_add(kept, HUGE_PAGE, &padded))
        return NULL;
    uint8_t *pages = map(NULL, padded, protection, 0);
    if (!pages)
        return NULL;
    size_t lead = -(uintptr_t)pages % HUGE_PAGE;
    if (lead)
        munmap(pages, lead);
    munmap(pages + lead + kept, HUGE_PAGE - lead);
    return pages + lead;
}

void *sa_pages_map(size_t size)
{
    void *pages = map_aligned(sa_max(size, 1), PROT_READ | PROT_WRITE);
    if (pages && size >= HUGE_PAGE)
        madvise(pages, size, MADV_HUGEPAGE);
    return pages;
}

void *sa_pages_reserve(size_t size)
{
    return map_aligned(sa_max(size, 1), PROT_NONE);
}

void sa_pages_retire(void *pages, size_t size)
{
    map(pages, sa_max(size, 1), PROT_NONE, MAP_FIXED);
}

void *sa_pages_map_shared(size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

// An old size of 0 asks for a second mapping. Unlike a memfd, that uses up no descriptor.
bool sa_pages_alias(void *pages, size_t size, void *at)
{
    return mremap(pages, 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, at) != MAP_FAILED;
}

void sa_pages_replace(void *pages, size_t size)
{
    map(pages, size, PROT_READ | PROT_WRITE, MAP_FIXED | MAP_NORESERVE);
}

void sa_pages_discard(const void *bytes, size_t size)
{
    const uintptr_t page = (uintptr_t)getpagesize(), start = ((uintptr_t)bytes + page - 1) & -page;
    const uintptr_t end = ((uintptr_t)bytes + size) & -page;
    if (start < end)
        madvise((void *)start, end - start, MADV_DONTNEED);
}

void sa_pages_unmap(void *pages, size_t size)
{
    if (pages)
        munmap(pages, sa_max(size, 1));
}

static atomic_bool threads_started;

void sa_threads_note_started(void)
{
    threads_started = true;
}

bool sa_threads_were_started(void)
{
    return threads_started;
}

bool sa_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument)
{
    threads_started = true;
    // Fault signals stay unblocked: a blocked one would kill the process without calling the
    // program's handler.
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t i = 0; i < SA_COUNT(faults); i++)
        sigdelset(&blocked, faults[i]);

    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    bool started = pthread_create(thread, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (started)
        pthread_setname_np(*thread, name);
    return started;
}
