// The values of options. The command never leaves the C locale, so decimals have a point.
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "options.h"

enum { MAX_SIDE = 16384 };

// Returns -1 if there is no number at `*cursor`.
static long take_integer(const char **cursor)
{
    if (**cursor < '0' || **cursor > '9')
        return -1;
    char *end;
    long number = strtol(*cursor, &end, 10);
    *cursor = end;
    return number;
}

aclError cli_get_integer(const cli_call *call, cli_option option, int low, int high, int *value)
{
    const char *text = cli_value(call, option), *rest = text;
    if (!text)
        return ACL_SUCCESS;
    long number = take_integer(&rest);
    if (*rest || number < low || number > high)
        return CLI_MISUSE("--%s is \"%.200s\"; it must be a whole number from %d to %d",
                          cli_option_name(option), text, low, high);
    *value = (int)number;
    return ACL_SUCCESS;
}

bool cli_looks_like_size(const char *text)
{
    return text[strspn(text, "0123456789xX×*, ")] == '\0';
}

aclError cli_get_size(const cli_call *call, cli_option option, sa_aipp_xy *value)
{
    static const char *const crosses[] = {"x", "X", "×", "*"};
    const char *text = cli_value(call, option), *rest = text;
    if (!text)
        return ACL_SUCCESS;
    long width = take_integer(&rest), height = width;
    for (size_t i = 0; i < SA_COUNT(crosses); i++) {
        if (strncmp(rest, crosses[i], strlen(crosses[i])) == 0) {
            rest += strlen(crosses[i]);
            height = take_integer(&rest);
            break;
        }
    }
    if (*rest || width < 1 || width > MAX_SIDE || height < 1 || height > MAX_SIDE)
        return CLI_MISUSE("--%s is \"%.200s\"; it must be a width and a height from 1 to %d, as "
                          "in 640x480, or one number for both",
                          cli_option_name(option), text, MAX_SIDE);
    *value = (sa_aipp_xy){(int32_t)width, (int32_t)height};
    return ACL_SUCCESS;
}

static bool is_spelling(const char *text, const char *spellings)
{
    while (*spellings) {
        size_t length = strcspn(spellings, "/");
        if (strlen(text) == length && strncasecmp(text, spellings, length) == 0)
            return true;
        spellings += length + (spellings[length] == '/');
    }
    return false;
}

aclError cli_get_choice(const cli_call *call, cli_option option, const char *const *words,
                        int *value)
{
    const char *text = cli_value(call, option);
    if (!text)
        return ACL_SUCCESS;
    for (int i = 0; words[i]; i++) {
        if (is_spelling(text, words[i])) {
            *value = i;
            return ACL_SUCCESS;
        }
    }
    sa_buffer list = {0};
    for (int i = 0; words[i]; i++) {
        const char *joint = words[i + 1] ? ", " : " or ";
        sa_buffer_printf(&list, "%s%.*s", i ? joint : "", (int)strcspn(words[i], "/"), words[i]);
    }
    aclError status = CLI_MISUSE("--%s is \"%.200s\"; it must be %s", cli_option_name(option), text,
                                 sa_buffer_text(&list));
    sa_buffer_free(&list);
    return status;
}

// Returns how many numbers the text holds, or 0 if it is not a list of at most `most`.
static size_t read_list(const char *text, size_t most, double *values)
{
    size_t count = 0;
    for (text += strspn(text, "[( "); text[strspn(text, "]) ")]; count++) {
        char *end;
        double number = strtod(text, &end);
        if (end == text || !strchr(", ])", *end) || !isfinite(number) || count == most)
            return 0;
        values[count] = number;
        text = end + strspn(end, " ");
        text += *text == ',';
    }
    return count;
}

aclError cli_get_numbers(const cli_call *call, cli_option option, size_t count, double *values)
{
    const char *text = cli_value(call, option);
    if (!text)
        return ACL_SUCCESS;
    size_t given = read_list(text, count, values);
    if (given != 1 && given != count)
        return CLI_MISUSE("--%s is \"%.200s\"; it must be one number%s. Decimals have a point, as "
                          "in 0.5",
                          cli_option_name(option), text,
                          count == 1   ? ""
                          : count == 2 ? ", or two with a comma between them"
                                       : ", or three with commas between them");
    for (size_t i = given; i < count; i++)
        values[i] = values[0];
    return ACL_SUCCESS;
}
