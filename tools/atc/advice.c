// atc's longer explanations.

#include <string.h>

#include "flags.h"

const char atc_usage[] =
    "Converts an ONNX model into a .om file for softacl.\n"
    "\n"
    "usage: atc --model=net.onnx --framework=5 --output=out/net [flags]\n"
    "\n"
    "  --model=FILE                  the ONNX model\n"
    "  --framework=5                 ONNX, the only one\n"
    "  --output=NAME                 writes NAME.om\n"
    "  --input_shape='x:1,3,224,224;y:1~8,-1'\n"
    "                                a dim is a number, a range, or -1\n"
    "  --input_shape_range='y:[1~8,-1]'\n"
    "                                the older way to give ranges\n"
    "  --input_format=NCHW           or NHWC, NCDHW, ND; it tells AIPP the layout\n"
    "  --input_fp16_nodes='x;y'      inputs that are supplied as fp16\n"
    "  --insert_op_conf=FILE         an AIPP config\n"
    "  --dynamic_batch_size=1,2,4    gears for a first dim of -1\n"
    "  --dynamic_image_size='224,224;448,448'\n"
    "                                gears for a height and width of -1\n"
    "  --dynamic_dims='1,16;4,128'   gears with one number for each -1\n"
    "  --out_nodes='node:0;node:1'   cuts the graph there; tensor names work too\n"
    "  --output_type=FP16            or FP32, DOUBLE, INT8 to UINT64, or 'node:0:FP16;...'\n"
    "  --host_env_os=linux, --host_env_cpu=x86_64\n"
    "                                a model with ranges is also written as NAME_OS_CPU.om\n"
    "  --soc_version=Ascend310P3     the chip, whose limits are then checked\n"
    "  --precision_mode_v2=fp16, --precision_mode, --keep_dtype=FILE, --modify_mixlist=FILE\n"
    "                                recorded for SOFTACL_PRECISION=chip and `softacl precision`\n"
    "\n"
    "--log and the other flags that tune the NPU compiler are accepted and have no effect.\n"
    "The exit status is 0 on success and 255 on failure.\n";

// Appends text that a shell reads back as it is.
static void put_quoted(sa_buffer *out, const char *text, size_t length)
{
    static const char plain[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+.,:/=@%";
    if (strspn(text, plain) >= length) {
        sa_buffer_append(out, text, length);
        return;
    }
    sa_buffer_printf(out, "'");
    for (size_t i = 0, step; i < length; i += step) {
        uint32_t code;
        char character[5] = "", printable[32];
        step = sa_utf8_decode(text + i, length - i, &code);
        step += step == 0;
        sa_printable(printable, sizeof printable, memcpy(character, text + i, step));
        sa_buffer_printf(out, "%s", text[i] == '\'' ? "'\\''" : printable);
    }
    sa_buffer_printf(out, "'");
}

void atc_advise_export(const char *framework_name, const char *model, char **arguments,
                       sa_buffer *advice)
{
    const char *dot = strrchr(model, '.');
    sa_buffer_printf(advice,
                     "Export the %s model to ONNX, and then run:\n  atc --model=", framework_name);
    put_quoted(advice, model, dot && !strchr(dot, '/') ? (size_t)(dot - model) : strlen(model));
    sa_buffer_printf(advice, ".onnx --framework=5");
    // The vendor takes a TensorFlow model to be NHWC, and an ONNX one to be NCHW.
    bool needs_layout = strcmp(framework_name, "TensorFlow") == 0;
    for (atc_flag flag; atc_next_flag(&arguments, &flag);) {
        needs_layout &= !atc_flag_is(&flag, "input_format");
        if (atc_flag_is(&flag, "model") || atc_flag_is(&flag, "framework") ||
            atc_flag_is(&flag, "weight"))
            continue;
        sa_buffer_printf(advice, " --%.*s=", flag.name_length, flag.name);
        put_quoted(advice, flag.value, strlen(flag.value));
    }
    sa_buffer_printf(advice, "%s", needs_layout ? " --input_format=NHWC" : "");
    sa_buffer_printf(advice, "\nThe names of inputs and nodes, the channel order, the scaling and "
                             "any vendor layers must be matched by hand.\n");
}
