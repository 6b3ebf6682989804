// driver MODEL cpu|npu THREADS: runs llama.cpp on one back end, and answers each line of its input
// with one line. llama.cpp's own example cannot be given a number of threads.
//   prompt TOKENS CALLS  the seconds for so many prompts of that length
//   decode TOKENS CALLS  the seconds for so many replies of that length, token by token
//   text TOKENS PROMPT   the least lead of a greedy token's logit, a tab, and the text
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "llama.h"

enum { CONTEXT_TOKENS = 2304, MOST_PROMPT_TOKENS = 512 };

static struct llama_context *context;
static const struct llama_vocab *vocabulary;
static struct llama_batch_ext *batch;

static void log_errors(enum ggml_log_level level, const char *text, void *unused)
{
    (void)unused;
    if (level == GGML_LOG_LEVEL_ERROR)
        fputs(text, stderr);
}

// Returns the logits after the last token.
static const float *evaluate(const llama_token *tokens, int count, llama_pos position)
{
    if (position == 0)
        llama_memory_clear(llama_get_memory(context), false);
    llama_batch_ext_clear(batch);
    for (int i = 0; i < count; i++, position++)
        llama_batch_ext_set_pos(batch, llama_batch_ext_add_token(batch, 0, tokens[i]), &position);
    llama_batch_ext_set_output_logits(batch, count - 1, true);
    if (llama_process(context, LLAMA_PROCESS_TYPE_DECODE, batch) != 0)
        abort();
    return llama_get_logits_ith(context, -1);
}

static void print_seconds(int batches, int batch_size, int calls)
{
    llama_token tokens[MOST_PROMPT_TOKENS];
    for (int i = 0; i < MOST_PROMPT_TOKENS; i++)
        tokens[i] = 100 + 37 * i;
    const int64_t start = llama_time_us();
    for (int i = 0; i < calls * batches; i++)
        evaluate(tokens, batch_size, i % batches * batch_size);
    printf("%.6f\n", 1e-6 * (double)(llama_time_us() - start));
}

static llama_token greedy_token(const float *logits, float *least_lead)
{
    llama_token best = 0;
    float second = -INFINITY;
    for (llama_token token = 1; token < llama_vocab_n_tokens(vocabulary); token++) {
        second = fmaxf(second, fminf(logits[token], logits[best]));
        best = logits[token] > logits[best] ? token : best;
    }
    *least_lead = fminf(*least_lead, logits[best] - second);
    return best;
}

static void print_text(const char *prompt, int count)
{
    static llama_token tokens[MOST_PROMPT_TOKENS + CONTEXT_TOKENS];
    static char text[1 << 16];
    const int given = llama_tokenize(vocabulary, prompt, (int)strcspn(prompt, "\n"), tokens,
                                     MOST_PROMPT_TOKENS, true, true);
    float lead = INFINITY;
    for (int at = 0, end = given; end < given + count; at = end++)
        tokens[end] = greedy_token(evaluate(tokens + at, end - at, at), &lead);
    llama_detokenize(vocabulary, tokens + given, count, text, sizeof text - 1, false, true);
    for (char *newline; (newline = strchr(text, '\n'));)
        *newline = ' ';
    printf("%g\t%s\n", lead, text);
    memset(text, 0, sizeof text);
}

static struct llama_model *open_model(const char *path, bool on_npu, int threads)
{
    static ggml_backend_dev_t no_devices[1];
    struct llama_model_params model_settings = llama_model_default_params();
    model_settings.devices = on_npu ? NULL : no_devices;
    struct llama_model *model = llama_model_load_from_file(path, model_settings);
    struct llama_context_params settings = llama_context_default_params();
    settings.n_ctx = CONTEXT_TOKENS;
    settings.n_threads = settings.n_threads_batch = threads;
    if (getenv("NO_FLASH_ATTENTION"))
        settings.flash_attn_type = LLAMA_FLASH_ATTN_TYPE_DISABLED;
    if (!model || !(context = llama_init_from_model(model, settings)))
        abort();
    vocabulary = llama_model_get_vocab(model);
    batch = llama_batch_ext_init(context);
    return model;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    llama_log_set(log_errors, NULL);
    llama_backend_init();
    struct llama_model *model =
        open_model(argv[1], strcmp(argv[2], "npu") == 0, (int)strtol(argv[3], NULL, 10));
    for (char line[4096], *rest; fgets(line, sizeof line, stdin); fflush(stdout)) {
        const int count = (int)strtol(line + strcspn(line, " "), &rest, 10);
        const int calls = (int)strtol(rest, NULL, 10);
        if (strncmp(line, "text", 4) == 0)
            print_text(rest + 1, count);
        else if (strncmp(line, "prompt", 6) == 0)
            print_seconds(1, count, calls);
        else
            print_seconds(count, 1, calls);
    }
    llama_batch_ext_free(batch);
    llama_free(context);
    llama_model_free(model);
    return 0;
}
