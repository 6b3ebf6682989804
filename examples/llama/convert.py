"""Downloads SmolLM2-135M-Instruct, and writes it as a GGUF file for llama.cpp."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors import deserialize

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
WEIGHT_TYPES = ("F16", "Q8_0", "Q4_0")

Array = NDArray[Any]
Json = dict[str, Any]


def download(name: str) -> bytes:
    return Path(hf_hub_download(MODEL, name)).read_bytes()


def add_architecture(writer: gguf.GGUFWriter, config: Json) -> None:
    heads = config["num_attention_heads"]
    writer.add_name(MODEL)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // heads)


def add_tokenizer(writer: gguf.GGUFWriter, config: Json, tokenizer: Json) -> None:
    vocabulary = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    kinds = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.CONTROL if t in special else kinds.NORMAL for t in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def from_bfloat16(tensor: Json) -> Array:
    bits = np.frombuffer(tensor["data"], np.uint16).astype(np.uint32) << 16
    return bits.view(np.float32).reshape(tensor["shape"])


def with_rotary_pairs_adjacent(rows: Array, head_size: int) -> Array:
    """Hugging Face rotates a head's halves against each other, and llama.cpp its neighbours."""
    halves = rows.reshape(-1, 2, head_size // 2, rows.shape[1])
    return halves.swapaxes(1, 2).reshape(rows.shape)


def add_weights(writer: gguf.GGUFWriter, config: Json, weight_type: str) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    tensors = deserialize(download("model.safetensors"))  # type: ignore[no-untyped-call]
    for name, tensor in sorted(tensors):
        values = from_bfloat16(tensor)
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            values = with_rotary_pairs_adjacent(values, head_size)
        stored = gguf.GGMLQuantizationType["F32" if values.ndim == 1 else weight_type]
        if weight_type == "Q4_0" and "embed_tokens" in name:
            # The embeddings also give the logits, which four bits would spoil.
            stored = gguf.GGMLQuantizationType.Q8_0
        new_name = names.get_name(name, try_suffixes=(".weight",))
        writer.add_tensor(str(new_name), gguf.quantize(values, stored), raw_dtype=stored)


def convert(weight_type: str, path: Path) -> None:
    print(f"Converting {MODEL} (270 MB to download once) into {path}", file=sys.stderr)
    config = json.loads(download("config.json"))
    partial = path.with_suffix(".partial")
    writer = gguf.GGUFWriter(partial, "llama")
    add_architecture(writer, config)
    add_tokenizer(writer, config, json.loads(download("tokenizer.json")))
    add_weights(writer, config, weight_type)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    partial.rename(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where TYPE.gguf is written, unless it is there")
    parser.add_argument("types", nargs="+", choices=WEIGHT_TYPES)
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for weight_type in arguments.types:
        path = arguments.folder / f"{weight_type}.gguf"
        try:
            if not path.exists():
                convert(weight_type, path)
        except OSError as error:
            sys.exit(f"{path} cannot be made from {MODEL}: {error}")


if __name__ == "__main__":
    main()
