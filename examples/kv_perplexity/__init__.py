"""What each format of KV cache costs a language model. `make perplexity` runs it."""
