#include "compiler/convert.h"

#include "base/fpenv.h"
#include "base/resource.h"
#include "compiler/conversion.h"
#include "om/om.h"
#include "onnx/onnx.h"

// All that needs no external weights, so that mistakes are found before those are read.
static aclError plan(sa_conversion *self, const sa_model_source *source)
{
    SA_TRY(sa_onnx_check(source->bytes, source->path));
    SA_TRY(sa_graph_read(source->bytes, &self->graph));
    SA_TRY(sa_convert_target(self));
    SA_TRY(sa_convert_read_aipp(self));
    SA_TRY(sa_convert_inputs(self));
    SA_TRY(sa_convert_gears(self));
    SA_TRY(sa_convert_attach_aipp(self));
    return sa_convert_outputs(self);
}

static aclError carry_out(sa_conversion *self, const sa_model_source *source, sa_buffer *copy,
                          sa_converted *result)
{
    sa_buffer *image = &result->image;
    SA_TRY(sa_onnx_gather(
        source->bytes, &(sa_gathering){source->path, self->reshaped, &result->weight_files}, copy));
    // The copy has the same nodes and values in the same order, so the plan holds for it.
    sa_graph_free(&self->graph);
    SA_TRY(sa_graph_read((sa_bytes){copy->data, copy->size}, &self->graph));
    SA_TRY(sa_convert_infer_shapes(self));
    SA_TRY(sa_signature_complete(self->signature));
    sa_convert_warn(self);
    sa_om_begin(image, self->signature);
    sa_rewrite_model(self, image);
    return sa_om_seal(image);
}

aclError sa_convert(const sa_model_source *source, const sa_convert_options *options,
                    sa_converted *out_result)
{
    *out_result = (sa_converted){0};
    sa_model_kind kind = sa_om_recognise(source->bytes);
    if (kind == SA_VENDOR_OM)
        return sa_om_refuse_vendor();
    if (kind == SA_OUR_OM)
        return SA_INVALID(
            "the model is a .om file already; convert the ONNX file that it came from");
    if (!(out_result->signature = sa_signature_new()))
        return SA_NO_MEMORY;

    sa_conversion self = {
        .options = options, .advice = &out_result->advice, .signature = out_result->signature};
    sa_buffer copy = {0};
    sa_fpenv before = sa_fpenv_push();
    aclError status = plan(&self, source);
    if (status == ACL_SUCCESS)
        status = carry_out(&self, source, &copy, out_result);
    sa_fpenv_pop(before);
    sa_free(self.needed);
    sa_aipp_config_free(&self.aipp);
    sa_graph_free(&self.graph);
    sa_buffer_free(&copy);
    return status;
}

aclError sa_convert_file(const char *path, const sa_convert_options *options,
                         sa_converted *out_result)
{
    *out_result = (sa_converted){0};
    sa_model_source source;
    aclError status = sa_model_source_read(path, "--model", &source);
    if (status == ACL_SUCCESS)
        status = sa_convert(&source, options, out_result);
    sa_free((void *)source.bytes.data);
    return status;
}

void sa_converted_free(sa_converted *result)
{
    sa_buffer_free(&result->image);
    sa_buffer_free(&result->weight_files);
    sa_buffer_free(&result->advice);
    sa_release(result->signature);
    result->signature = NULL;
}
