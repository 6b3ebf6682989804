// The BLAS calls, as one operator on dense, row-major matrices: C = alpha * A @ B + beta * C.
#include <math.h>
#include <string.h>

#include "acl/ops/acl_cblas.h"
#include "base/arith.h"
#include "base/entry.h"
#include "nn/drivers/product.h"
#include "nn/drivers/strided.h"
#include "nn/ops/params.h"
#include "runtime/memory/table.h"

// A scalar in device memory is read when the task runs, and one in host memory at the call.
enum { A, B, C, DEVICE_ALPHA, DEVICE_BETA, HOST_ALPHA, HOST_BETA };

// Sums of this many products of INT8 are exact in FP32.
enum { EXACT_INT8_TERMS = 1024 };

typedef struct blas_product {
    sa_product product;
    double alpha, beta;
} blas_product;

static double scalar_of(const sa_op_run *run, size_t index)
{
    const sa_value *args = run->plan->args;
    const void *bits = args[index].view->name
                           ? sa_op_data(run, args[index].view)
                           : (const void *)&args[index + HOST_ALPHA - DEVICE_ALPHA].integer;
    double value;
    return *(const double *)sa_load_run(ACL_DOUBLE, &value, args[C].view->type, bits, 1, 1);
}

static void update_integers(const blas_product *self, uint8_t *c, const float *sums, size_t count)
{
    for (size_t i = 0; i < count; i++, c += sizeof(uint32_t)) {
        uint32_t value = 0;
        if (self->beta != 0)
            memcpy(&value, c, sizeof value);
        value = (uint32_t)(int32_t)self->alpha * (uint32_t)(int32_t)sums[i] +
                (uint32_t)(int32_t)self->beta * value;
        memcpy(c, &value, sizeof value);
    }
}

static void update(const sa_gemm *gemm, size_t batch, size_t row, size_t first, size_t count,
                   float *sums)
{
    const blas_product *self = (const blas_product *)gemm;
    const aclDataType type = self->product.out.type;
    uint8_t *c = sa_product_element(&self->product, &self->product.out, batch, row, first);
    if (type == ACL_INT32) {
        update_integers(self, c, sums, count);
        return;
    }
    float old[SA_GEMM_PANEL];
    const bool adds = self->beta != 0;
    if (adds)
        sa_load_floats(old, type, c, 1, count);
    for (size_t i = 0; i < count; i++) {
        const float scaled = (float)self->alpha * sums[i],
                    value = adds ? scaled + (float)self->beta * old[i] : scaled;
        sums[i] = isnan(value) ? NAN : value;
    }
    sa_store_floats(type, c, 1, sums, count);
}

// The part of the product that has the terms from `first` on, and as many as can be summed at once.
static sa_product part_of(const sa_plan *plan, int64_t first)
{
    const sa_view *views = plan->views;
    const int64_t left = views[A].dims[1] - first,
                  count = views[A].type == ACL_INT8 && left > EXACT_INT8_TERMS ? EXACT_INT8_TERMS
                                                                               : left;
    sa_product part = {.x = sa_view_slice(&views[A], 1, first, count),
                       .weight = sa_view_slice(&views[B], 0, first, count),
                       .out = views[C]};
    sa_product_init(&part);
    part.gemm.store = update;
    return part;
}

static aclError run_gemm(const sa_op_run *run)
{
    blas_product self = {.alpha = scalar_of(run, DEVICE_ALPHA),
                         .beta = scalar_of(run, DEVICE_BETA)};
    int64_t done = 0;
    do {
        self.product = part_of(run->plan, done);
        self.product.gemm.run = run;
        sa_gemm_run(&self.product.gemm);
        done += (int64_t)self.product.gemm.length;
        self.beta = 1;
    } while (done < run->plan->views[A].dims[1]);
    return ACL_SUCCESS;
}

static aclnnStatus prepare_gemm(sa_plan *plan)
{
    const sa_view *views = plan->views;
    SA_TRY(sa_validate_same_type(&views[B], &views[A]));
    SA_TRY(sa_validate_type(
        &views[C],
        SA_TYPE(FLOAT) |
            (views[A].type == ACL_INT8 ? SA_TYPE(INT32) : UINT64_C(1) << views[A].type),
        "for inputs of this type"));
    // A shorter last part packs more rows at once, and so may need more scratch memory.
    sa_product first = part_of(plan, 0),
               last = part_of(plan, views[A].type == ACL_INT8
                                        ? views[A].dims[1] / EXACT_INT8_TERMS * EXACT_INT8_TERMS
                                        : 0);
    sa_gemm_plan(plan, &first.gemm);
    sa_gemm_plan(plan, &last.gemm);
    return ACLNN_SUCCESS;
}

#define OPERANDS (FLOATS | SA_TYPE(INT8))
#define SCALARS                                                                                  \
    INPUT("alpha", 0, .optional = true), INPUT("beta", 0, .optional = true), ATTRIBUTE("alpha"), \
        ATTRIBUTE("beta")

static const sa_op gemm = {
    SA_PARAMS(INPUT("matrixA", OPERANDS), INPUT("matrixB", OPERANDS),
              {"matrixC", SA_IN_OUT, FLOATS | SA_TYPE(INT32), .write_only = true}, SCALARS),
    SA_RUN(run_gemm), prepare_gemm, .takes_views = true};
static const sa_op gemv = {SA_PARAMS(INPUT("a", OPERANDS), INPUT("x", OPERANDS),
                                     {"y", SA_IN_OUT, FLOATS | SA_TYPE(INT32), .write_only = true},
                                     SCALARS),
                           SA_RUN(run_gemm), prepare_gemm, .takes_views = true};

// A matrix argument, whose shape is that after any transposition.
typedef struct matrix {
    const void *data;
    aclDataType type;
    aclTransType trans;
    int rows, columns;
    const char *leading_name;
    int leading;
} matrix;

static aclError view_of(const matrix *self, const char *name, sa_view *out)
{
    const bool transposed = self->trans == ACL_TRANS_T;
    const int dense = transposed ? self->rows : self->columns;
    if (self->trans != ACL_TRANS_N && !transposed)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "%s has the aclTransType %d; it must be ACL_TRANS_N or ACL_TRANS_T", name,
                       (int)self->trans);
    if (self->leading != -1 && self->leading != dense)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "%s is %d; matrices are dense and row-major, so it must be -1 or %d",
                       self->leading_name, self->leading, dense);
    const size_t count = (size_t)self->rows * (size_t)self->columns;
    if (!self->data && count > 0)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM, "%s must not be NULL", name);
    *out = (sa_view){.base = (void *)self->data,
                     .type = self->type,
                     .format = ACL_FORMAT_ND,
                     .rank = 2,
                     .count = count,
                     .extent = count,
                     .dims = {self->rows, self->columns},
                     .strides = {transposed ? 1 : dense, transposed ? dense : 1}};
    return ACL_SUCCESS;
}

static void place_scalar(const void *address, aclDataType type, sa_view *view,
                         sa_argument *on_device, sa_argument *on_host)
{
    *view = (sa_view){
        .base = (void *)address, .type = type, .format = ACL_FORMAT_ND, .count = 1, .extent = 1};
    on_device->pointer = sa_memory_is_on_device(address) ? view : NULL;
    on_host->integer = 0;
    if (!on_device->pointer)
        memcpy(&on_host->integer, address, sa_min(sa_dtype_size(type), sizeof on_host->integer));
}

static aclError queue(const sa_op *op, const matrix matrices[3], const void *alpha,
                      const void *beta, aclComputeType type, aclrtStream stream)
{
    SA_REQUIRE(alpha);
    SA_REQUIRE(beta);
    if ((unsigned)type > ACL_COMPUTE_LOW_PRECISION)
        return SA_FAIL(
            ACL_ERROR_INVALID_PARAM,
            "type is %d; it must be ACL_COMPUTE_HIGH_PRECISION or ACL_COMPUTE_LOW_PRECISION",
            (int)type);
    sa_view views[DEVICE_BETA + 1];
    sa_argument arguments[HOST_BETA + 1];
    for (size_t i = A; i <= C; i++) {
        SA_TRY(view_of(&matrices[i], op->params[i].name, &views[i]));
        arguments[i].pointer = &views[i];
    }
    place_scalar(alpha, matrices[C].type, &views[DEVICE_ALPHA], &arguments[DEVICE_ALPHA],
                 &arguments[HOST_ALPHA]);
    place_scalar(beta, matrices[C].type, &views[DEVICE_BETA], &arguments[DEVICE_BETA],
                 &arguments[HOST_BETA]);
    return sa_op_submit(op, arguments, stream);
}

static aclError check_sizes(int m, int n, int k)
{
    const int sizes[] = {m, n, k};
    for (size_t i = 0; i < SA_COUNT(sizes); i++)
        if (sizes[i] < 0 || sizes[i] > 1 << 30)
            return SA_FAIL(ACL_ERROR_INVALID_PARAM, "%c is %d; it must be from 0 to 2^30", "mnk"[i],
                           sizes[i]);
    return ACL_SUCCESS;
}

static aclError queue_gemm(aclTransType transA, aclTransType transB, aclTransType transC, int m,
                           int n, int k, const void *alpha, const void *matrixA, int lda,
                           aclDataType dataTypeA, const void *matrixB, int ldb,
                           aclDataType dataTypeB, const void *beta, void *matrixC, int ldc,
                           aclDataType dataTypeC, aclComputeType type, aclrtStream stream)
{
    SA_TRY(check_sizes(m, n, k));
    if (transC != ACL_TRANS_N)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM, "transC is %d; it must be ACL_TRANS_N",
                       (int)transC);
    const matrix matrices[] = {{matrixA, dataTypeA, transA, m, k, "lda", lda},
                               {matrixB, dataTypeB, transB, k, n, "ldb", ldb},
                               {matrixC, dataTypeC, transC, m, n, "ldc", ldc}};
    return queue(&gemm, matrices, alpha, beta, type, stream);
}

// `a` is stored as m by n.
static aclError queue_gemv(aclTransType transA, int m, int n, const void *alpha, const void *a,
                           int lda, aclDataType dataTypeA, const void *x, int incx,
                           aclDataType dataTypeX, const void *beta, void *y, int incy,
                           aclDataType dataTypeY, aclComputeType type, aclrtStream stream)
{
    SA_TRY(check_sizes(m, n, 0));
    const int rows = transA == ACL_TRANS_T ? n : m, columns = transA == ACL_TRANS_T ? m : n;
    const matrix matrices[] = {{a, dataTypeA, transA, rows, columns, "lda", lda},
                               {x, dataTypeX, ACL_TRANS_N, columns, 1, "incx", incx},
                               {y, dataTypeY, ACL_TRANS_N, rows, 1, "incy", incy}};
    return queue(&gemv, matrices, alpha, beta, type, stream);
}

aclError aclblasGemmEx(aclTransType transA, aclTransType transB, aclTransType transC, int m, int n,
                       int k, const void *alpha, const void *matrixA, int lda,
                       aclDataType dataTypeA, const void *matrixB, int ldb, aclDataType dataTypeB,
                       const void *beta, void *matrixC, int ldc, aclDataType dataTypeC,
                       aclComputeType type, aclrtStream stream)
{
    SA_ENTER();
    return queue_gemm(transA, transB, transC, m, n, k, alpha, matrixA, lda, dataTypeA, matrixB, ldb,
                      dataTypeB, beta, matrixC, ldc, dataTypeC, type, stream);
}

aclError aclblasHgemm(aclTransType transA, aclTransType transB, aclTransType transC, int m, int n,
                      int k, const aclFloat16 *alpha, const aclFloat16 *matrixA, int lda,
                      const aclFloat16 *matrixB, int ldb, const aclFloat16 *beta,
                      aclFloat16 *matrixC, int ldc, aclComputeType type, aclrtStream stream)
{
    SA_ENTER();
    return queue_gemm(transA, transB, transC, m, n, k, alpha, matrixA, lda, ACL_FLOAT16, matrixB,
                      ldb, ACL_FLOAT16, beta, matrixC, ldc, ACL_FLOAT16, type, stream);
}

aclError aclblasS8gemm(aclTransType transA, aclTransType transB, aclTransType transC, int m, int n,
                       int k, const int32_t *alpha, const int8_t *matrixA, int lda,
                       const int8_t *matrixB, int ldb, const int32_t *beta, int32_t *matrixC,
                       int ldc, aclComputeType type, aclrtStream stream)
{
    SA_ENTER();
    return queue_gemm(transA, transB, transC, m, n, k, alpha, matrixA, lda, ACL_INT8, matrixB, ldb,
                      ACL_INT8, beta, matrixC, ldc, ACL_INT32, type, stream);
}

aclError aclblasGemvEx(aclTransType transA, int m, int n, const void *alpha, const void *a, int lda,
                       aclDataType dataTypeA, const void *x, int incx, aclDataType dataTypeX,
                       const void *beta, void *y, int incy, aclDataType dataTypeY,
                       aclComputeType type, aclrtStream stream)
{
    SA_ENTER();
    return queue_gemv(transA, m, n, alpha, a, lda, dataTypeA, x, incx, dataTypeX, beta, y, incy,
                      dataTypeY, type, stream);
}

aclError aclblasHgemv(aclTransType transA, int m, int n, const aclFloat16 *alpha,
                      const aclFloat16 *a, int lda, const aclFloat16 *x, int incx,
                      const aclFloat16 *beta, aclFloat16 *y, int incy, aclComputeType type,
                      aclrtStream stream)
{
    SA_ENTER();
    return queue_gemv(transA, m, n, alpha, a, lda, ACL_FLOAT16, x, incx, ACL_FLOAT16, beta, y, incy,
                      ACL_FLOAT16, type, stream);
}

aclError aclblasS8gemv(aclTransType transA, int m, int n, const int32_t *alpha, const int8_t *a,
                       int lda, const int8_t *x, int incx, const int32_t *beta, int32_t *y,
                       int incy, aclComputeType type, aclrtStream stream)
{
    SA_ENTER();
    return queue_gemv(transA, m, n, alpha, a, lda, ACL_INT8, x, incx, ACL_INT8, beta, y, incy,
                      ACL_INT32, type, stream);
}
