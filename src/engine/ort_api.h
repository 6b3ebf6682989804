// The part of ONNX Runtime's C interface that we call. Its table of functions only ever grows, so
// positions in it are stable. `make check-engine` holds this file against the real header, which
// it includes first.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { SA_ORT_API_VERSION = 16 };

#ifndef ORT_API_VERSION
typedef struct OrtApi OrtApi;
typedef struct OrtCustomOp OrtCustomOp;
typedef struct OrtCustomOpDomain OrtCustomOpDomain;
typedef struct OrtEnv OrtEnv;
typedef struct OrtKernelContext OrtKernelContext;
typedef struct OrtKernelInfo OrtKernelInfo;
typedef struct OrtMemoryInfo OrtMemoryInfo;
typedef struct OrtRunOptions OrtRunOptions;
typedef struct OrtSession OrtSession;
typedef struct OrtSessionOptions OrtSessionOptions;
typedef struct OrtStatus OrtStatus;
typedef struct OrtTensorTypeAndShapeInfo OrtTensorTypeAndShapeInfo;
typedef struct OrtTypeInfo OrtTypeInfo;
typedef struct OrtValue OrtValue;
typedef const struct OrtCustomHandleType *OrtCustomThreadHandle;
typedef int ExecutionMode, GraphOptimizationLevel, ONNXTensorElementDataType, OrtAllocatorType,
    OrtErrorCode, OrtLoggingLevel, OrtMemType;
#endif

// X(name, value)
#define SA_ORT_CONSTANTS(X)       \
    X(ORT_ENABLE_BASIC, 1)        \
    X(ORT_ENABLE_ALL, 99)         \
    X(ORT_INVALID_PROTOBUF, 7)    \
    X(ORT_LOGGING_LEVEL_FATAL, 4) \
    X(ORT_PARALLEL, 1)            \
    X(OrtDeviceAllocator, 0)      \
    X(OrtMemTypeDefault, 0)

typedef OrtCustomThreadHandle sa_ort_thread_starter(void *, void (*)(void *), void *);
typedef void sa_ort_thread_joiner(OrtCustomThreadHandle);

// X(position, name, result, parameters...)
#define SA_ORT_FUNCTIONS(X)                                                                        \
    X(1, GetErrorCode, OrtErrorCode, const OrtStatus *)                                            \
    X(2, GetErrorMessage, const char *, const OrtStatus *)                                         \
    X(3, CreateEnv, OrtStatus *, OrtLoggingLevel, const char *, OrtEnv **)                         \
    X(8, CreateSessionFromArray, OrtStatus *, const OrtEnv *, const void *, size_t,                \
      const OrtSessionOptions *, OrtSession **)                                                    \
    X(9, Run, OrtStatus *, OrtSession *, const OrtRunOptions *, const char *const *,               \
      const OrtValue *const *, size_t, const char *const *, size_t, OrtValue **)                   \
    X(10, CreateSessionOptions, OrtStatus *, OrtSessionOptions **)                                 \
    X(13, SetSessionExecutionMode, OrtStatus *, OrtSessionOptions *, ExecutionMode)                \
    X(22, SetSessionLogSeverityLevel, OrtStatus *, OrtSessionOptions *, int)                       \
    X(23, SetSessionGraphOptimizationLevel, OrtStatus *, OrtSessionOptions *,                      \
      GraphOptimizationLevel)                                                                      \
    X(24, SetIntraOpNumThreads, OrtStatus *, OrtSessionOptions *, int)                             \
    X(25, SetInterOpNumThreads, OrtStatus *, OrtSessionOptions *, int)                             \
    X(26, CreateCustomOpDomain, OrtStatus *, const char *, OrtCustomOpDomain **)                   \
    X(27, CustomOpDomain_Add, OrtStatus *, OrtCustomOpDomain *, const OrtCustomOp *)               \
    X(28, AddCustomOpDomain, OrtStatus *, OrtSessionOptions *, OrtCustomOpDomain *)                \
    X(34, SessionGetOutputTypeInfo, OrtStatus *, const OrtSession *, size_t, OrtTypeInfo **)       \
    X(49, CreateTensorWithDataAsOrtValue, OrtStatus *, const OrtMemoryInfo *, void *, size_t,      \
      const int64_t *, size_t, ONNXTensorElementDataType, OrtValue **)                             \
    X(51, GetTensorMutableData, OrtStatus *, OrtValue *, void **)                                  \
    X(55, CastTypeInfoToTensorInfo, OrtStatus *, const OrtTypeInfo *,                              \
      const OrtTensorTypeAndShapeInfo **)                                                          \
    X(60, GetTensorElementType, OrtStatus *, const OrtTensorTypeAndShapeInfo *,                    \
      ONNXTensorElementDataType *)                                                                 \
    X(61, GetDimensionsCount, OrtStatus *, const OrtTensorTypeAndShapeInfo *, size_t *)            \
    X(62, GetDimensions, OrtStatus *, const OrtTensorTypeAndShapeInfo *, int64_t *, size_t)        \
    X(65, GetTensorTypeAndShape, OrtStatus *, const OrtValue *, OrtTensorTypeAndShapeInfo **)      \
    X(69, CreateCpuMemoryInfo, OrtStatus *, OrtAllocatorType, OrtMemType, OrtMemoryInfo **)        \
    X(86, KernelInfoGetAttribute_int64, OrtStatus *, const OrtKernelInfo *, const char *,          \
      int64_t *)                                                                                   \
    X(90, KernelContext_GetInput, OrtStatus *, const OrtKernelContext *, size_t,                   \
      const OrtValue **)                                                                           \
    X(91, KernelContext_GetOutput, OrtStatus *, OrtKernelContext *, size_t, const int64_t *,       \
      size_t, OrtValue **)                                                                         \
    X(93, ReleaseStatus, void, OrtStatus *)                                                        \
    X(95, ReleaseSession, void, OrtSession *)                                                      \
    X(96, ReleaseValue, void, OrtValue *)                                                          \
    X(98, ReleaseTypeInfo, void, OrtTypeInfo *)                                                    \
    X(99, ReleaseTensorTypeAndShapeInfo, void, OrtTensorTypeAndShapeInfo *)                        \
    X(100, ReleaseSessionOptions, void, OrtSessionOptions *)                                       \
    X(101, ReleaseCustomOpDomain, void, OrtCustomOpDomain *)                                       \
    X(130, AddSessionConfigEntry, OrtStatus *, OrtSessionOptions *, const char *, const char *)    \
    X(196, SessionOptionsSetCustomCreateThreadFn, OrtStatus *, OrtSessionOptions *,                \
      sa_ort_thread_starter *)                                                                     \
    X(197, SessionOptionsSetCustomThreadCreationOptions, OrtStatus *, OrtSessionOptions *, void *) \
    X(198, SessionOptionsSetCustomJoinThreadFn, OrtStatus *, OrtSessionOptions *,                  \
      sa_ort_thread_joiner *)

// The start of OrtCustomOp, as far as this version of it goes. Its enums are ints.
enum { SA_ORT_CUSTOM_OP_VERSION = 8 };
typedef struct sa_ort_custom_op {
    uint32_t version;
    void *(*CreateKernel)(const OrtCustomOp *, const OrtApi *, const OrtKernelInfo *);
    const char *(*GetName)(const OrtCustomOp *);
    const char *(*GetExecutionProviderType)(const OrtCustomOp *);
    int (*GetInputType)(const OrtCustomOp *, size_t);
    size_t (*GetInputTypeCount)(const OrtCustomOp *);
    int (*GetOutputType)(const OrtCustomOp *, size_t);
    size_t (*GetOutputTypeCount)(const OrtCustomOp *);
    void (*KernelCompute)(void *, OrtKernelContext *);
    void (*KernelDestroy)(void *);
    int (*GetInputCharacteristic)(const OrtCustomOp *, size_t);
    int (*GetOutputCharacteristic)(const OrtCustomOp *, size_t);
} sa_ort_custom_op;

// What the library's one entry point, OrtGetApiBase, returns.
typedef struct sa_ort_base {
    const OrtApi *(*GetApi)(uint32_t version);
    const char *(*GetVersionString)(void);
} sa_ort_base;

#define SA_ORT_DECLARE_CONSTANT(name, value) SA_##name = (value),
enum { SA_ORT_CONSTANTS(SA_ORT_DECLARE_CONSTANT) };

// NOLINTNEXTLINE(bugprone-macro-parentheses): `result` is a type.
#define SA_ORT_DECLARE_FUNCTION(position, name, result, ...) result (*name)(__VA_ARGS__);
typedef struct sa_ort_functions {
    SA_ORT_FUNCTIONS(SA_ORT_DECLARE_FUNCTION)
} sa_ort_functions;
