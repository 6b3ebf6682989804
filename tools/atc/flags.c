#include "flags.h"

#include <ctype.h>
#include <string.h>

#define REFUSE(...) SA_FAIL(ACL_ERROR_INVALID_PARAM, __VA_ARGS__)

#define OWN(name)                        \
    {                                    \
#name, offsetof(atc_flags, name) \
    }
#define CONVERSION(name)                         \
    {                                            \
#name, offsetof(atc_flags, convert.name) \
    }
static const struct {
    const char *name;
    size_t offset;
} stored[] = {
    OWN(model),
    OWN(output),
    OWN(framework),
    OWN(mode),
    OWN(singleop),
    OWN(host_env_os),
    OWN(host_env_cpu),
    OWN(is_input_adjust_hw_layout),
    OWN(is_output_adjust_hw_layout),
    CONVERSION(input_shape),
    CONVERSION(input_shape_range),
    CONVERSION(input_format),
    CONVERSION(input_fp16_nodes),
    CONVERSION(dynamic_batch_size),
    CONVERSION(dynamic_image_size),
    CONVERSION(dynamic_dims),
    CONVERSION(insert_op_conf),
    CONVERSION(out_nodes),
    CONVERSION(output_type),
    CONVERSION(soc_version),
    CONVERSION(precision_mode),
    CONVERSION(precision_mode_v2),
    CONVERSION(keep_dtype),
    CONVERSION(modify_mixlist),
};

// These tune the NPU compiler and its logs.
static const char without_effect[] =
    " log op_precision_mode"
    " customize_dtypes op_select_implmode optypelist_for_implmode allow_hf32 deterministic"
    " enable_small_channel buffer_optimize fusion_switch_file enable_scope_fusion_passes"
    " enable_single_stream ac_parallel_enable disable_reuse_memory enable_compress_weight"
    " compress_weight_conf compression_optimize_conf sparsity quant_dumpable external_weight"
    " auto_tune_mode mdl_bank_path op_bank_path core_type aicore_num virtual_type exclude_engines"
    " jit_compile oo_level oo_constant_folding oo_dead_code_elimination topo_sorting_mode"
    " tiling_schedule_optimize op_compiler_cache_mode op_compiler_cache_dir op_debug_level"
    " op_debug_config debug_dir dump_mode status_check check_report save_original_model"
    " display_model_info shape_generalized_build_mode device_id target weight op_name_map cal_conf"
    " om json enable_graph_parallel enable_attr_compression ";

bool atc_flag_is(const atc_flag *flag, const char *name)
{
    return strncmp(flag->name, name, (size_t)flag->name_length) == 0 && !name[flag->name_length];
}

static bool asks_for_help(const atc_flag *flag)
{
    return !flag->is_stray && (atc_flag_is(flag, "h") || atc_flag_is(flag, "help"));
}

// Word processors turn hyphens into dashes, which start with these two bytes in UTF-8.
static bool looks_like_flag(const char *word)
{
    return strncmp(word, "--", 2) == 0 || (word[0] == '-' && isalpha((uint8_t)word[1])) ||
           (strncmp(word, "\xE2\x80", 2) == 0 && (uint8_t)word[2] >= 0x90 &&
            (uint8_t)word[2] <= 0x95) ||
           strncmp(word, "\xEF\xBC\x8D", 3) == 0 || strncmp(word, "\xE2\x88\x92", 3) == 0;
}

bool atc_next_flag(char ***arguments, atc_flag *out_flag)
{
    // As in gflags, "--" ends the flags. Scripts also pass variables that are empty.
    while (**arguments && (strcmp(**arguments, "--") == 0 ? !(*arguments)[1] : !***arguments))
        ++*arguments;
    const char *word = **arguments;
    if (!word)
        return false;
    ++*arguments;
    if (word[0] != '-' || !word[1] || strcmp(word, "--") == 0) {
        *out_flag = (atc_flag){word, (int)strlen(word), NULL, true};
        return true;
    }
    word += word[1] == '-' ? 2 : 1;
    *out_flag = (atc_flag){word, (int)strcspn(word, "="), NULL, false};
    if (word[out_flag->name_length] == '=')
        out_flag->value = word + out_flag->name_length + 1;
    else if (**arguments && !asks_for_help(out_flag) && !looks_like_flag(**arguments))
        out_flag->value = *(*arguments)++;
    return true;
}

static bool has_no_effect(const atc_flag *flag)
{
    for (const char *name = without_effect + 1; *name; name += strcspn(name, " ") + 1)
        if (strcspn(name, " ") == (size_t)flag->name_length &&
            strncmp(name, flag->name, (size_t)flag->name_length) == 0)
            return true;
    return false;
}

// Quotes around too much, or a no-break space from a web page, join two flags into one word.
static bool holds_a_flag(const char *value)
{
    for (const char *at = value; (at = strstr(at, "--")); at += 2)
        if ((at == value || at[-1] == ' ' || at[-1] == '\\' || (uint8_t)at[-1] >= 0x80) &&
            isalpha((uint8_t)at[2]) &&
            at[2 + strspn(at + 2, "abcdefghijklmnopqrstuvwxyz_2")] == '=')
            return true;
    return false;
}

static aclError store(const atc_flag *flag, atc_flags *flags)
{
    if (flag->is_stray)
        return REFUSE("\"%s\" belongs to no flag; %s", flag->name,
                      looks_like_flag(flag->name) && flag->name[0] != '-'
                          ? "a flag starts with two hyphens, not with a dash"
                          : "put quotes around a value that has spaces or semicolons");
    const char **field = NULL;
    for (size_t i = 0; i < SA_COUNT(stored); i++)
        if (atc_flag_is(flag, stored[i].name))
            field = (const char **)((char *)flags + stored[i].offset);
    if (!field && !has_no_effect(flag))
        return REFUSE("--%.*s is not a flag of atc; --help lists them", flag->name_length,
                      flag->name);
    if (!flag->value)
        return REFUSE("--%.*s needs a value", flag->name_length, flag->name);
    if (holds_a_flag(flag->value))
        return REFUSE("--%.*s has the value \"%s\", which holds another flag; put a plain space "
                      "between them, outside any quotes",
                      flag->name_length, flag->name, flag->value);
    if (field)
        *field = flag->value[0] ? flag->value : NULL;
    return ACL_SUCCESS;
}

aclError atc_parse_flags(char **arguments, atc_flags *out_flags)
{
    *out_flags = (atc_flags){.convert.verify = true};
    aclError status = ACL_SUCCESS;
    for (atc_flag flag; atc_next_flag(&arguments, &flag);) {
        if (asks_for_help(&flag))
            out_flags->help = true;
        else if (status == ACL_SUCCESS)
            status = store(&flag, out_flags);
    }
    return status;
}

static aclError check_framework(const atc_flags *flags, char **arguments, sa_buffer *advice)
{
    static const char *const others[][2] = {
        {"0", "Caffe"}, {"1", "MindSpore"}, {"3", "TensorFlow"}};
    if (!flags->framework)
        return REFUSE("--framework is required; it must be 5, for ONNX");
    for (size_t i = 0; i < SA_COUNT(others); i++) {
        if (strcmp(flags->framework, others[i][0]) == 0) {
            atc_advise_export(others[i][1], flags->model, arguments, advice);
            return REFUSE("--framework is %s (%s), but softacl runs ONNX models only",
                          flags->framework, others[i][1]);
        }
    }
    if (strcmp(flags->framework, "5") != 0)
        return REFUSE("--framework is \"%s\"; it must be 5, for ONNX", flags->framework);
    return ACL_SUCCESS;
}

static aclError check_layout(const char *flag, const char *list)
{
    if (list && strcasestr(list, "true"))
        return REFUSE("%s is \"%s\"; it must not have a true, since softacl has no NPU layouts",
                      flag, list);
    return ACL_SUCCESS;
}

static aclError check_name_part(const char *flag, const char *word)
{
    if (word && strchr(word, '/'))
        return REFUSE("%s is \"%s\"; it becomes part of a file name, so it must have no \"/\"",
                      flag, word);
    return ACL_SUCCESS;
}

aclError atc_check_flags(const atc_flags *flags, char **arguments, sa_buffer *advice)
{
    if (flags->singleop)
        return REFUSE("--singleop is unsupported; softacl converts whole ONNX models only");
    if (flags->mode && strcmp(flags->mode, "0") != 0)
        return REFUSE("--mode=%s is unsupported; it must be 0, which converts a model",
                      flags->mode);
    if (!flags->model)
        return REFUSE("--model is required; it names the ONNX file (see --help)");
    if (!flags->output)
        return REFUSE("--output is required; it names the result, without \".om\"");
    if (flags->output[strlen(flags->output) - 1] == '/')
        return REFUSE("--output is \"%s\"; it must end in a file name, not in \"/\"",
                      flags->output);
    SA_TRY(check_framework(flags, arguments, advice));
    SA_TRY(check_layout("--is_input_adjust_hw_layout", flags->is_input_adjust_hw_layout));
    SA_TRY(check_layout("--is_output_adjust_hw_layout", flags->is_output_adjust_hw_layout));
    SA_TRY(check_name_part("--host_env_os", flags->host_env_os));
    return check_name_part("--host_env_cpu", flags->host_env_cpu);
}
