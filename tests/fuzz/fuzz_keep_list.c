// The file of --keep_dtype, or of --modify_mixlist.
#include "fuzz.h"
#include "precision/keep_list.h"

// What is accepted is a list that reads back as itself.
static bool accepts(sa_keep_list_parser *parse, sa_bytes input)
{
    sa_buffer list = {0}, again = {0};
    const bool accepted = parse(input, &list) == ACL_SUCCESS;
    if (accepted) {
        sa_buffer file = {0};
        sa_buffer_printf(&file, "%300s\n%s", "#", sa_buffer_text(&list));
        assert(strlen(sa_buffer_text(&list)) == list.size);
        assert(sa_keep_list_parse((sa_bytes){file.data, file.size}, &again) == ACL_SUCCESS);
        assert(strcmp(sa_buffer_text(&list), sa_buffer_text(&again)) == 0);
        sa_buffer_free(&file);
    }
    sa_buffer_free(&list);
    sa_buffer_free(&again);
    return accepted;
}

bool fuzz(sa_bytes input)
{
    return accepts(input.size > 0 && input.data[0] == '{' ? sa_mixlist_parse : sa_keep_list_parse,
                   input);
}
