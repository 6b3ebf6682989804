// What a description says about inputs and outputs.

#include <stdio.h>
#include <string.h>

#include "base/entry.h"
#include "model/desc.h"
#include "model/model.h"
#include "onnx/status.h"

typedef enum side { INPUT, OUTPUT } side;
static const char *const side_names[] = {"input", "output"};

static size_t count_of(const sa_signature *signature, side which)
{
    return which == INPUT ? signature->input_desc_count : signature->output_count;
}

static const sa_io_desc *descs_of(const sa_signature *signature, side which)
{
    return which == INPUT ? signature->input_descs : signature->output_descs;
}

static bool find_name(const sa_signature *signature, side which, const char *name,
                      size_t *out_index)
{
    for (size_t i = 0; i < count_of(signature, which); i++) {
        if (strcmp(descs_of(signature, which)[i].name, name) == 0) {
            *out_index = i;
            return true;
        }
    }
    return false;
}

// As sa_desc_read, and checks the index.
static aclError read_io(const aclmdlDesc *desc, side which, size_t index, sa_described *out)
{
    SA_TRY(sa_desc_read(desc, out));
    size_t count = count_of(out->signature, which);
    if (index < count)
        return ACL_SUCCESS;
    return SA_INVALID("index is %zu; it must be below the number of %ss, %zu", index,
                      side_names[which], count);
}

// The description keeps what the result points to.
static sa_io_desc io_or_none(const aclmdlDesc *desc, side which, size_t index)
{
    SA_SCOPED sa_described described = {0};
    if (read_io(desc, which, index, &described) != ACL_SUCCESS)
        return (sa_io_desc){.name = "", .type = ACL_DT_UNDEFINED, .format = ACL_FORMAT_UNDEFINED};
    return descs_of(described.signature, which)[index];
}

static size_t count_or_zero(const aclmdlDesc *desc, side which)
{
    SA_SCOPED sa_described described = {0};
    if (sa_desc_read(desc, &described) != ACL_SUCCESS)
        return 0;
    return count_of(described.signature, which);
}

typedef struct short_name {
    char text[ACL_MAX_TENSOR_NAME_LEN];
} short_name;

// The tensor's name if it fits. Otherwise an alias, followed if need be by _a to _z, _aa and so on.
static short_name name_for_dims(const sa_described *described, side which, size_t index)
{
    const sa_signature *signature = described->signature;
    short_name name;
    if (snprintf(name.text, sizeof name.text, "%s", descs_of(signature, which)[index].name) <
        (int)sizeof name.text)
        return name;
    for (size_t attempt = 0, taken;; attempt++) {
        char letters[16] = "", *first = letters + sizeof letters - 1;
        for (size_t rest = attempt; rest > 0; rest = (rest - 1) / 26)
            *--first = (char)('a' + (rest - 1) % 26);
        snprintf(name.text, sizeof name.text, "acl_modelId_%u_%s_%zu%s%s", described->model_id,
                 side_names[which], index, attempt ? "_" : "", first);
        if (!find_name(signature, INPUT, name.text, &taken) &&
            !find_name(signature, OUTPUT, name.text, &taken))
            return name;
    }
}

static aclError get_dims(const aclmdlDesc *desc, side which, size_t index, bool as_stored,
                         aclmdlIODims *dims)
{
    SA_REQUIRE(dims);
    SA_SCOPED sa_described described = {0};
    SA_TRY(read_io(desc, which, index, &described));
    const sa_io_desc *io = &descs_of(described.signature, which)[index];
    sa_fill_dims(dims, name_for_dims(&described, which, index).text,
                 as_stored ? io->stored_dims : io->shape.dims, io->shape.rank);
    return ACL_SUCCESS;
}

static aclError refuse_name(const sa_signature *signature, side which, const char *name)
{
    sa_buffer names = {0};
    for (size_t i = 0; i < count_of(signature, which) && names.size < SA_MESSAGE_SIZE; i++)
        sa_buffer_printf(&names, "%s\"%s\"", i ? ", " : "", descs_of(signature, which)[i].name);
    // Correct programs ask for the extra inputs to learn whether a model has them.
    bool asking =
        strcmp(name, ACL_DYNAMIC_TENSOR_NAME) == 0 || strcmp(name, ACL_DYNAMIC_AIPP_NAME) == 0;
    (asking ? sa_error_report_quietly
            : sa_error_report)("name is \"%s\"; it must be one of the model's %ss: %s", name,
                               side_names[which], names.size ? sa_buffer_text(&names) : "none");
    sa_buffer_free(&names);
    return ACL_ERROR_INVALID_PARAM;
}

static aclError get_index(const aclmdlDesc *desc, side which, const char *name, size_t *index)
{
    SA_REQUIRE(name);
    SA_REQUIRE(index);
    SA_SCOPED sa_described described = {0};
    SA_TRY(sa_desc_read(desc, &described));
    const sa_signature *signature = described.signature;
    bool found = find_name(signature, which, name, index);
    for (size_t i = 0; i < signature->output_count && which == OUTPUT && !found; i++)
        if ((found = strcmp(signature->outputs[i].tensor_name, name) == 0))
            *index = i;
    return found ? ACL_SUCCESS : refuse_name(signature, which, name);
}

size_t aclmdlGetNumInputs(aclmdlDesc *modelDesc)
{
    SA_ENTER_OR(0);
    return count_or_zero(modelDesc, INPUT);
}

size_t aclmdlGetInputSizeByIndex(aclmdlDesc *modelDesc, size_t index)
{
    SA_ENTER_OR(0);
    return io_or_none(modelDesc, INPUT, index).size;
}

const char *aclmdlGetInputNameByIndex(const aclmdlDesc *modelDesc, size_t index)
{
    SA_ENTER_OR("");
    return io_or_none(modelDesc, INPUT, index).name;
}

aclFormat aclmdlGetInputFormat(const aclmdlDesc *modelDesc, size_t index)
{
    SA_ENTER_OR(ACL_FORMAT_UNDEFINED);
    return io_or_none(modelDesc, INPUT, index).format;
}

aclDataType aclmdlGetInputDataType(const aclmdlDesc *modelDesc, size_t index)
{
    SA_ENTER_OR(ACL_DT_UNDEFINED);
    return io_or_none(modelDesc, INPUT, index).type;
}

aclError aclmdlGetInputIndexByName(const aclmdlDesc *modelDesc, const char *name, size_t *index)
{
    SA_ENTER();
    return get_index(modelDesc, INPUT, name, index);
}

aclError aclmdlGetInputDims(const aclmdlDesc *modelDesc, size_t index, aclmdlIODims *dims)
{
    SA_ENTER();
    return get_dims(modelDesc, INPUT, index, false, dims);
}

size_t aclmdlGetNumOutputs(aclmdlDesc *modelDesc)
{
    SA_ENTER_OR(0);
    return count_or_zero(modelDesc, OUTPUT);
}

size_t aclmdlGetOutputSizeByIndex(aclmdlDesc *modelDesc, size_t index)
{
    SA_ENTER_OR(0);
    return io_or_none(modelDesc, OUTPUT, index).size;
}

const char *aclmdlGetOutputNameByIndex(const aclmdlDesc *modelDesc, size_t index)
{
    SA_ENTER_OR("");
    return io_or_none(modelDesc, OUTPUT, index).name;
}

aclFormat aclmdlGetOutputFormat(const aclmdlDesc *modelDesc, size_t index)
{
    SA_ENTER_OR(ACL_FORMAT_UNDEFINED);
    return io_or_none(modelDesc, OUTPUT, index).format;
}

aclDataType aclmdlGetOutputDataType(const aclmdlDesc *modelDesc, size_t index)
{
    SA_ENTER_OR(ACL_DT_UNDEFINED);
    return io_or_none(modelDesc, OUTPUT, index).type;
}

aclError aclmdlGetOutputIndexByName(const aclmdlDesc *modelDesc, const char *name, size_t *index)
{
    SA_ENTER();
    return get_index(modelDesc, OUTPUT, name, index);
}

aclError aclmdlGetOutputDims(const aclmdlDesc *modelDesc, size_t index, aclmdlIODims *dims)
{
    SA_ENTER();
    return get_dims(modelDesc, OUTPUT, index, false, dims);
}

aclError aclmdlGetInputDimsV2(const aclmdlDesc *modelDesc, size_t index, aclmdlIODims *dims)
{
    SA_ENTER();
    return get_dims(modelDesc, INPUT, index, true, dims);
}

aclError aclmdlGetInputDimsRange(const aclmdlDesc *modelDesc, size_t index,
                                 aclmdlIODimsRange *dimsRange)
{
    SA_ENTER();
    SA_REQUIRE(dimsRange);
    SA_SCOPED sa_described described = {0};
    SA_TRY(read_io(modelDesc, INPUT, index, &described));
    const sa_io_desc *io = &described.signature->input_descs[index];
    *dimsRange =
        (aclmdlIODimsRange){.rangeCount = described.signature->gear_count ? 0 : io->shape.rank};
    for (size_t i = 0; i < dimsRange->rangeCount; i++) {
        dimsRange->range[i][0] = io->ranges[i].low;
        dimsRange->range[i][1] = io->ranges[i].high;
    }
    return ACL_SUCCESS;
}

static aclError get_current_dims(const sa_described *described, size_t index, aclmdlIODims *dims)
{
    const sa_output *output = &described->signature->outputs[index];
    const sa_io_desc *io = &described->signature->output_descs[index];
    size_t gear = SA_NO_GEAR;
    if (described->model_id != 0) {
        sa_model *model;
        SA_TRY(sa_model_use(described->model_id, &model));
        gear = atomic_load(&model->current_gear);
        sa_model_end_use(model);
        if (output->unsized)
            return SA_INVALID("%s has no shape until it is computed; read it after the run with "
                              "aclmdlGetDatasetTensorDesc",
                              io->label);
    }
    const sa_shape *shape = gear == SA_NO_GEAR ? &io->shape : &output->shapes[gear];
    sa_fill_dims(dims, name_for_dims(described, OUTPUT, index).text, shape->dims, shape->rank);
    return ACL_SUCCESS;
}

aclError aclmdlGetCurOutputDims(const aclmdlDesc *modelDesc, size_t index, aclmdlIODims *dims)
{
    SA_ENTER();
    SA_REQUIRE(dims);
    SA_SCOPED sa_described described = {0};
    SA_TRY(read_io(modelDesc, OUTPUT, index, &described));
    return get_current_dims(&described, index, dims);
}

static const char *real_name(const sa_described *described, side which, const char *name)
{
    const sa_io_desc *ios = descs_of(described->signature, which);
    for (size_t i = 0; i < count_of(described->signature, which); i++)
        if (strcmp(ios[i].name, name) == 0 ||
            strcmp(name_for_dims(described, which, i).text, name) == 0)
            return ios[i].name;
    return NULL;
}

const char *aclmdlGetTensorRealName(const aclmdlDesc *modelDesc, const char *name)
{
    SA_ENTER_OR(NULL);
    SA_REQUIRE_OR(name, NULL);
    SA_SCOPED sa_described described = {0};
    if (sa_desc_read(modelDesc, &described) != ACL_SUCCESS)
        return NULL;
    const char *real = real_name(&described, INPUT, name);
    if (!real && !(real = real_name(&described, OUTPUT, name)))
        sa_error_report("name is \"%s\"; it must be the name or alias of an input or output", name);
    return real;
}
