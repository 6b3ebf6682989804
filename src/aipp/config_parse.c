// The grammar of a config file: the part of protobuf's text format that aipp_op blocks use.
#include "aipp/config_op.h"
#include "aipp/config_value.h"
#include "aipp/review.h"
#include "base/error.h"
#include "base/fpenv.h"
#include "base/resource.h"
#include "base/text.h"

static bool accept(sa_aipp_text *text, char symbol)
{
    if (sa_aipp_text_skip_blanks(text) != symbol)
        return false;
    sa_aipp_text_take(text);
    return true;
}

static void accept_separator(sa_aipp_text *text)
{
    if (!accept(text, ';'))
        accept(text, ',');
}

static aclError find_field(sa_aipp_text *text, const sa_aipp_word *word, int *out_field)
{
    const char *nearest = NULL;
    for (*out_field = 0; *out_field < SA_FIELD_COUNT; ++*out_field) {
        const char *name = sa_aipp_fields[*out_field].name;
        if (name && sa_aipp_word_is(text, word, name))
            return ACL_SUCCESS;
    }
    if (sa_aipp_word_is(text, word, "aipp_op"))
        return sa_aipp_refuse_at(word->place,
                                 "aipp_op starts inside another; close that one first");
    for (int field = 0; field < SA_FIELD_COUNT; field++) {
        if (sa_aipp_fields[field].name)
            nearest = sa_aipp_nearer_word(word, nearest, sa_aipp_fields[field].name);
    }
    return sa_aipp_refuse_at(word->place, "\"%s\" is an unknown field; did you mean %s?",
                             word->text, nearest);
}

static aclError read_input_name(sa_aipp_text *text, sa_aipp_op *op, double *out_given)
{
    sa_buffer name = {0};
    aclError status = sa_aipp_read_string(text, SA_FIELD_INPUT_NAME, &name);
    if (status != ACL_SUCCESS || name.size == 0)
        sa_buffer_free(&name);
    op->input_name = (char *)name.data;
    *out_given = name.data != NULL;
    return status;
}

static aclError read_field_value(sa_aipp_text *text, sa_aipp_op *op, int id, double *out_value)
{
    const sa_aipp_field *field = &sa_aipp_fields[id];
    if (!accept(text, ':'))
        return sa_aipp_refuse_next(text, "\":\" after", field->name);
    bool list = field->listed && accept(text, '[');
    sa_aipp_text_skip_blanks(text);
    if (field->kind == SA_KIND_STRING)
        return read_input_name(text, op, out_value);
    SA_TRY(sa_aipp_read_value(text, id, out_value));
    if (list && !accept(text, ']'))
        return sa_aipp_refuse_next(text, "\"]\" after the single value of", field->name);
    return ACL_SUCCESS;
}

// `last` is the name that was read before, and becomes this field's.
static aclError read_field(sa_aipp_text *text, sa_aipp_op *op, double *values, const char **last)
{
    sa_aipp_word word;
    int32_t first = sa_aipp_text_skip_blanks(text);
    if (first == SA_TEXT_END)
        return sa_aipp_refuse_at(op->start, "this aipp_op block is never closed");
    word.text[0] = 0;
    if (first > '9')
        SA_TRY(sa_aipp_read_word(text, &word));
    if (!word.text[0])
        return sa_aipp_refuse_next(text, "a field or the end of the block after", *last);

    int field;
    SA_TRY(find_field(text, &word, &field));
    *last = sa_aipp_fields[field].name;
    if (op->fields[field].line && (sa_aipp_fields[field].listed || values[field] != 0))
        return sa_aipp_refuse_at(word.place, "%s is given twice; it is already set at line %u",
                                 *last, op->fields[field].line);
    op->fields[field] = word.place;
    SA_TRY(read_field_value(text, op, field, &values[field]));
    accept_separator(text);
    return ACL_SUCCESS;
}

static aclError read_block_name(sa_aipp_text *text, sa_aipp_op *op)
{
    sa_aipp_word word;
    op->start = text->place;
    if (sa_aipp_text_peek(text).code == '[')
        return sa_aipp_refuse_at(op->start,
                                 "this is the INI form ([aipp_op]) that ais_bench reads; "
                                 "atc needs aipp_op { aipp_mode: static ... }");
    SA_TRY(sa_aipp_read_word(text, &word));
    if (!word.text[0])
        return sa_aipp_refuse_next(text, "a block that starts with", "aipp_op");
    if (!sa_aipp_word_is(text, &word, "aipp_op"))
        return sa_aipp_refuse_at(op->start,
                                 "\"%s\" is unknown outside a block; did you mean aipp_op? "
                                 "Every field belongs inside aipp_op { }",
                                 word.text);
    return ACL_SUCCESS;
}

static aclError read_block(sa_aipp_text *text, sa_aipp_op *op)
{
    SA_TRY(read_block_name(text, op));
    accept(text, ':');
    char closing = accept(text, '{') ? '}' : accept(text, '<') ? '>' : 0;
    const char *last = "aipp_op";
    if (!closing)
        return sa_aipp_refuse_next(text, "\"{\" after", last);
    double values[SA_FIELD_COUNT] = {0};
    while (!accept(text, closing))
        SA_TRY(read_field(text, op, values, &last));
    accept_separator(text);
    return sa_aipp_op_complete(op, values);
}

static aclError read_file(sa_aipp_text *text, sa_aipp_config *config)
{
    size_t capacity = 0;
    while (sa_aipp_text_skip_blanks(text) != SA_TEXT_END) {
        if (config->count == SA_AIPP_MAX_OPS)
            return sa_aipp_refuse_at(text->place, "a config may have at most %d aipp_op blocks",
                                     SA_AIPP_MAX_OPS);
        sa_aipp_op *ops = sa_grow(config->ops, &capacity, config->count + 1, sizeof *ops);
        if (!ops)
            return SA_FAIL(ACL_ERROR_GE_MEMORY_ALLOCATION, "out of memory for the AIPP config");
        config->ops = ops;
        ops[config->count] = (sa_aipp_op){0};
        SA_TRY(read_block(text, &ops[config->count++]));
        if (text->warnings)
            sa_aipp_review_op(&ops[config->count - 1], text->warnings);
    }
    if (config->count == 0 && text->warnings)
        sa_buffer_printf(text->warnings, "the file has no aipp_op block, so it attaches no AIPP\n");
    return ACL_SUCCESS;
}

aclError sa_aipp_config_parse(const void *bytes, size_t size, sa_buffer *warnings,
                              sa_aipp_config *out_config)
{
    *out_config = (sa_aipp_config){0};
    sa_fpenv fpenv = sa_fpenv_push();
    locale_t locale = sa_locale_push();
    sa_aipp_text text;
    aclError status = sa_aipp_text_open(&text, bytes, size, warnings);
    if (status == ACL_SUCCESS)
        status = read_file(&text, out_config);
    sa_aipp_text_close(&text);
    sa_locale_pop(locale);
    sa_fpenv_pop(fpenv);
    if (status != ACL_SUCCESS)
        sa_aipp_config_free(out_config);
    return status;
}

void sa_aipp_config_free(sa_aipp_config *config)
{
    for (size_t i = 0; i < config->count; i++)
        sa_free(config->ops[i].input_name);
    sa_free(config->ops);
    *config = (sa_aipp_config){0};
}
