#include "precision/keep_list.h"

#include <errno.h>
#include <jansson.h>
#include <string.h>

#include "base/encoding.h"
#include "base/file.h"
#include "base/file_kind.h"
#include "base/log.h"
#include "base/resource.h"
#include "onnx/status.h"

#define BY_TYPE "OpType::"
#define BLANKS " \t"
enum { MOST_BYTES = 16 << 20, MOST_WARNINGS = 10 };

// Leaves out the blanks around it, and a comment, which starts a line or follows a blank.
static sa_bytes entry_of(const char *line, size_t length)
{
    size_t start = 0, end = 0;
    while (end < length && !(line[end] == '#' && (end == 0 || strchr(BLANKS, line[end - 1]))))
        end++;
    while (start < end && strchr(BLANKS, line[start]))
        start++;
    while (end > start && strchr(BLANKS, line[end - 1]))
        end--;
    return (sa_bytes){(const uint8_t *)line + start, end - start};
}

bool sa_keep_list_can_name(sa_bytes name)
{
    return sa_file_is_text(name.data, name.size) &&
           sa_text_mark(name.data, name.size) == SA_NO_MARK &&
           !memchr(name.data, '\n', name.size) && !memchr(name.data, '\r', name.size) &&
           entry_of((const char *)name.data, name.size).size == name.size &&
           !sa_bytes_start_with(name, BY_TYPE);
}

static aclError read_lines(const sa_buffer *text, sa_buffer *list)
{
    const char *line = sa_buffer_text(text), *end = line + text->size;
    for (size_t number = 1, length; line < end;
         number++, line += length + 1 + (line[length] == '\r' && line[length + 1] == '\n')) {
        length = strcspn(line, "\r\n");
        const sa_bytes entry = entry_of(line, length);
        if ((line + length < end && !line[length]) ||
            (entry.size && !sa_file_is_text(entry.data, entry.size)))
            return SA_INVALID("line %zu is not text in UTF-8", number);
        if (sa_bytes_are(entry, BY_TYPE))
            return SA_INVALID("line %zu has no operator after " BY_TYPE, number);
        if (number == 1 && (sa_bytes_are(entry, "{") || sa_bytes_start_with(entry, "{\"") ||
                            sa_bytes_start_with(entry, "[\"")))
            return SA_INVALID("it is JSON; it must have one node's name, or " BY_TYPE
                              "NAME, on each line");
        if (entry.size > 0)
            sa_buffer_printf(list, "%.*s\n", SA_BYTES_TEXT(entry));
    }
    return ACL_SUCCESS;
}

static bool lists(const json_t *types, const json_t *type)
{
    for (size_t i = 0; i < json_array_size(types); i++)
        if (json_equal(json_array_get(types, i), type))
            return true;
    return false;
}

static aclError check_changes(const char *name, json_t *changes)
{
    const char *key;
    json_t *types;
    if (!json_is_object(changes))
        return SA_INVALID("\"%s\" must be an object with \"to-add\" or \"to-remove\"", name);
    json_object_foreach (changes, key, types) {
        bool is_right =
            json_is_array(types) && (!strcmp(key, "to-add") || !strcmp(key, "to-remove"));
        for (size_t i = 0; i < json_array_size(types); i++) {
            const char *type = json_string_value(json_array_get(types, i));
            is_right &= type && sa_keep_list_can_name(sa_bytes_of(type));
        }
        if (!is_right)
            return SA_INVALID("\"%.100s\" of \"%s\" must be \"to-add\" or \"to-remove\", with a "
                              "list of operators",
                              key, name);
    }
    return ACL_SUCCESS;
}

static aclError read_black_list(json_t *root, sa_buffer *list)
{
    const char *name;
    json_t *changes;
    if (!json_is_object(root))
        return SA_INVALID("it must be a JSON object with a \"black-list\" or a \"white-list\"");
    json_object_foreach (root, name, changes) {
        if (strcmp(name, "black-list") != 0 && strcmp(name, "white-list") != 0 &&
            strcmp(name, "gray-list") != 0)
            return SA_INVALID(
                "it has the key \"%.100s\"; it must be black-list, white-list or gray-list", name);
        SA_TRY(check_changes(name, changes));
    }
    const json_t *black = json_object_get(root, "black-list"),
                 *added = json_object_get(black, "to-add");
    for (size_t i = 0; i < json_array_size(added); i++)
        if (!lists(json_object_get(black, "to-remove"), json_array_get(added, i)))
            sa_buffer_printf(list, BY_TYPE "%s\n", json_string_value(json_array_get(added, i)));
    return ACL_SUCCESS;
}

static aclError read_json(const sa_buffer *text, sa_buffer *list)
{
    json_error_t error;
    json_t *root = json_loadb(sa_buffer_text(text), text->size, 0, &error);
    if (!root)
        return SA_INVALID("line %d, column %d: %s; the file must be JSON in UTF-8", error.line,
                          error.column, error.text);
    const aclError status = read_black_list(root, list);
    json_decref(root);
    return status;
}

static aclError parse_text(sa_bytes file, aclError (*read)(const sa_buffer *, sa_buffer *),
                           sa_buffer *list)
{
    const char *kind = sa_file_kind(file.data, file.size);
    if (kind)
        return SA_INVALID("it must be text, but it is %s", kind);
    sa_buffer text = {0};
    aclError status = sa_text_decode(file.data, file.size, &text);
    if (status == ACL_SUCCESS)
        status = read(&text, list);
    sa_buffer_free(&text);
    return status == ACL_SUCCESS && list->failed ? SA_NO_MEMORY_FOR("the list") : status;
}

aclError sa_keep_list_parse(sa_bytes file, sa_buffer *list)
{
    return parse_text(file, read_lines, list);
}

aclError sa_mixlist_parse(sa_bytes file, sa_buffer *list)
{
    return parse_text(file, read_json, list);
}

aclError sa_keep_list_read(const char *flag, const char *path, sa_keep_list_parser *parse,
                           sa_buffer *list)
{
    uint8_t *data;
    size_t size;
    const int error = sa_file_read(path, MOST_BYTES, &data, &size);
    if (error)
        return SA_INVALID("cannot read %s \"%s\": %s", flag, path,
                          error == EFBIG ? "it is too large; the limit is 16 MiB"
                                         : sa_file_problem(error));
    sa_capture capture;
    sa_capture_begin(&capture);
    const aclError status = parse((sa_bytes){data, size}, list);
    sa_capture_end(&capture);
    sa_free(data);
    return status == ACL_SUCCESS ? status
                                 : SA_FAIL(status, "%s \"%s\": %s", flag, path, capture.message);
}

static bool matches(const char *line, int length, const sa_node *node)
{
    const sa_bytes entry = {(const uint8_t *)line, (size_t)length};
    if (!sa_bytes_start_with(entry, BY_TYPE))
        return sa_bytes_equal(entry, node->name);
    return sa_bytes_equal((sa_bytes){entry.data + strlen(BY_TYPE), entry.size - strlen(BY_TYPE)},
                          node->op_type);
}

bool sa_keep_list_holds(const char *list, const sa_node *node)
{
    for (const char *end; (end = strchr(list, '\n')); list = end + 1)
        if (end > list && matches(list, (int)(end - list), node))
            return true;
    return false;
}

void sa_keep_list_warn_of_unknown_nodes(const sa_buffer *list, const sa_node *nodes, size_t count)
{
    size_t unknown = 0;
    SA_EACH_LINE (line, length, list) {
        size_t node = 0;
        while (node < count && !matches(line, length, &nodes[node]))
            node++;
        if (node == count && unknown++ < MOST_WARNINGS)
            sa_warn(
                "\"%.*s\" is to keep its type, and matches no node; softacl goes by ONNX's names",
                length, line);
    }
    if (unknown > MOST_WARNINGS)
        sa_warn("%zu more entries match no node", unknown - MOST_WARNINGS);
}
