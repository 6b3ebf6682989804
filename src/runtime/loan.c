#include "runtime/loan.h"

#include <string.h>

#include "base/clock.h"
#include "base/entry.h"
#include "base/error.h"
#include "base/resource.h"
#include "runtime/stream.h"
#include "softacl/softacl.h"

// Loans may overlap and are few, so they are a plain list.
enum { MAX_LOANS = 1 << 16 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // Guards the list. Each is retained.
static sa_block **loans;
static size_t loan_capacity;
static atomic_size_t loan_count;

static const sa_object_type loan_type = {.name = "loan"};

static uintptr_t end_of(const sa_block *block)
{
    return (uintptr_t)block->address + block->size;
}

sa_block *sa_loan_find(const void *address)
{
    if (loan_count == 0)
        return NULL;
    sa_block *best = NULL;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < loan_count; i++)
        if ((uintptr_t)address - (uintptr_t)loans[i]->address < loans[i]->size &&
            (!best || end_of(loans[i]) > end_of(best)))
            best = loans[i];
    sa_retain(best);
    pthread_mutex_unlock(&lock);
    return best;
}

static aclError add_loan(sa_block *loan)
{
    if (loan_count == MAX_LOANS)
        return SA_FAIL(ACL_ERROR_RT_OVER_LIMIT, "%d loans are open, which is the limit", MAX_LOANS);
    sa_block **grown = sa_grow(loans, &loan_capacity, loan_count + 1, sizeof(sa_block *));
    if (!grown)
        return SA_FAIL(ACL_ERROR_BAD_ALLOC, "there is no memory to record the loan");
    loans = grown;
    loans[loan_count++] = sa_retain(loan);
    return ACL_SUCCESS;
}

static aclError check_lendable(const void *ptr, size_t size)
{
    SA_REQUIRE(ptr);
    if (size == 0 || size > PTRDIFF_MAX || size > UINTPTR_MAX - (uintptr_t)ptr)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "size is %zu; it must be at least 1, and fit in the address space", size);
    if (sa_memory_overlaps(ptr, size))
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "ptr (%p, %zu bytes) overlaps a block that softacl allocated; it must be "
                       "the program's own memory",
                       ptr, size);
    return ACL_SUCCESS;
}

aclError softaclLendMemory(void *ptr, size_t size)
{
    SA_ENTER();
    SA_TRY(check_lendable(ptr, size));
    sa_block *loan = sa_object_new(&loan_type, sizeof *loan);
    if (!loan)
        return ACL_ERROR_BAD_ALLOC;
    loan->kind = SA_BLOCK_LENT;
    loan->address = loan->storage = ptr;
    loan->size = loan->requested = size;
    loan->allocated_by = sa_call_current();
    pthread_mutex_lock(&lock);
    aclError status = add_loan(loan);
    pthread_mutex_unlock(&lock);
    sa_release(loan);
    return status;
}

// Takes a loan of exactly these bytes off the list; of equal ones, the newest, since new work binds
// to the oldest.
static sa_block *take_loan(const void *ptr, size_t size)
{
    sa_block *loan = NULL;
    pthread_mutex_lock(&lock);
    for (size_t i = loan_count; i-- > 0 && !loan;) {
        if (loans[i]->address != ptr || loans[i]->size != size)
            continue;
        loan = loans[i];
        loan_count--;
        memmove(&loans[i], &loans[i + 1], (loan_count - i) * sizeof(sa_block *));
    }
    pthread_mutex_unlock(&lock);
    return loan;
}

// Work may be bound to another loan of the same bytes, so queued tasks are found by address.
static void wait_for_users(sa_block *loan)
{
    const sa_span bytes = {.address = loan->address, .size = loan->size};
    SA_EACH_STREAM (stream, SA_ALL_STREAMS)
        sa_stream_wait(stream, sa_stream_last_user_of_loan(stream, &bytes), SA_NEVER);
    // Whatever still holds it is a synchronous call on another thread.
    while (atomic_load(&loan->object.references) > 1)
        sa_sleep(SA_MILLISECOND / 10);
    sa_check_waited_for_users(loan->address, loan->size);
}

aclError softaclReturnMemory(void *ptr, size_t size)
{
    SA_ENTER();
    SA_REQUIRE(ptr);
    SA_TRY(sa_scheduler_check_outside(SA_ALL_STREAMS));
    sa_block *loan = take_loan(ptr, size);
    if (!loan)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "ptr (%p) and size (%zu) match no loan; they must be those that "
                       "softaclLendMemory was given",
                       ptr, size);
    wait_for_users(loan);
    sa_release(loan);
    return ACL_SUCCESS;
}
