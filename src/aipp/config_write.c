// An op as config text. Model files store this text, so the parser must always read it.
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "aipp/fields.h"
#include "base/fpenv.h"
#include "base/text.h"

static void write_input_name(const char *name, sa_buffer *text)
{
    sa_buffer_printf(text, "    %s: \"", sa_aipp_fields[SA_FIELD_INPUT_NAME].name);
    for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
        bool plain = *at >= ' ' && *at < 0x7F && *at != '"' && *at != '\\';
        sa_buffer_printf(text, plain ? "%c" : "\\%03o", *at);
    }
    sa_buffer_printf(text, "\"\n");
}

// The fewest digits, from 6 on, that read back as the same float.
static void format_float(char *out, size_t size, float value)
{
    for (int digits = FLT_DIG; digits <= FLT_DECIMAL_DIG; digits++) {
        snprintf(out, size, "%.*g", digits, value);
        if ((float)strtod(out, NULL) == value)
            return;
    }
}

static void write_field(int id, double value, sa_buffer *text)
{
    char number[32];
    const char *word = number;
    snprintf(number, sizeof number, "%.0f", value);
    if (sa_aipp_fields[id].kind == SA_KIND_FLOAT)
        format_float(number, sizeof number, (float)value);
    else if (sa_aipp_fields[id].kind == SA_KIND_BOOL)
        word = value != 0 ? "true" : "false";
    else if (sa_aipp_fields[id].kind == SA_KIND_ENUM && sa_aipp_field_word(id, (int32_t)value))
        word = sa_aipp_field_word(id, (int32_t)value);
    sa_buffer_printf(text, "    %s: %s\n", sa_aipp_fields[id].name, word);
}

static bool needs_writing(const sa_aipp_settings *settings, int id, double value)
{
    int stage = sa_aipp_fields[id].stage;
    bool stage_on = stage && sa_aipp_field_get(settings, 0, stage) != 0;
    if (!sa_aipp_fields[id].name || (stage >= SA_FIELD_FIRST_IMAGE && !stage_on))
        return false;
    if (stage == SA_FIELD_CSC && stage_on)
        return true;
    return id >= SA_FIELD_VAR_RECI ? value != 1 : value != 0 || signbit(value);
}

static void write_settings(const sa_aipp_settings *settings, int first, int end, sa_buffer *text)
{
    for (int id = first; id < end; id++) {
        double value = sa_aipp_field_get(settings, 0, id);
        if (needs_writing(settings, id, value))
            write_field(id, value, text);
    }
}

void sa_aipp_op_write(const sa_aipp_op *op, sa_buffer *text)
{
    sa_fpenv fpenv = sa_fpenv_push();
    locale_t locale = sa_locale_push();
    sa_buffer_printf(text, "aipp_op {\n");
    write_field(SA_FIELD_MODE, op->mode, text);
    if (op->input_name)
        write_input_name(op->input_name, text);
    else if (op->input_rank)
        write_field(SA_FIELD_INPUT_RANK, op->input_rank, text);
    if (op->first_edge_only)
        write_field(SA_FIELD_INPUT_EDGE, 0, text);
    if (op->mode == SA_AIPP_DYNAMIC) {
        write_field(SA_FIELD_MAX_SOURCE, op->max_src_image_size, text);
    } else { // The format reads best first, and the padding values last.
        write_settings(&op->settings, SA_FIELD_FORMAT, SA_FIELD_COUNT, text);
        write_settings(&op->settings, SA_FIELD_FIRST_COMMON, SA_FIELD_FORMAT, text);
    }
    sa_buffer_printf(text, "}\n");
    sa_locale_pop(locale);
    sa_fpenv_pop(fpenv);
}
