"""Makes a GGUF file of a SmolLM2 model, from its published weights.

    python convert.py HuggingFaceTB/SmolLM2-135M-Instruct Q8_0 OUTPUT.gguf

The quantization is Q8_0 or Q4_0.

llama.cpp's own converter handles every architecture and needs PyTorch. This one handles one, and needs NumPy.
"""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from huggingface_hub import hf_hub_download

ARCHITECTURE = gguf.MODEL_ARCH.LLAMA
FILE_TYPES = {"Q8_0": gguf.LlamaFileType.MOSTLY_Q8_0, "Q4_0": gguf.LlamaFileType.MOSTLY_Q4_0}
# This matrix is also the output layer, where four bits would cost the most accuracy.
EMBEDDINGS = "model.embed_tokens.weight"


def download(repository: str, name: str) -> Path:
    try:
        return Path(hf_hub_download(repository, name))
    except Exception as error:  # The hub's client raises the errors of whichever HTTP library it uses.
        sys.exit(
            f"error: cannot download {name} of {repository}: {error}\n"
            "Try again with access to Hugging Face, or put a GGUF of that model where this one was to be written."
        )


def download_json(repository: str, name: str) -> Any:
    return json.loads(download(repository, name).read_bytes())


def tensors(path: Path) -> Iterator[tuple[str, Any]]:
    """Reads a safetensors file: the length of an index in JSON, the index, and the data."""
    data = np.memmap(path, mode="r").data
    start = 8 + int.from_bytes(data[:8], "little")
    entries = json.loads(bytes(data[8:start]))
    entries.pop("__metadata__", None)
    for name, entry in sorted(entries.items()):
        if entry["dtype"] != "BF16":
            sys.exit(f"error: expected {name} in bfloat16, found {entry['dtype']}")
        first, last = entry["data_offsets"]
        # A bfloat16 is the upper half of a float32.
        halves = np.frombuffer(data[start + first : start + last], dtype="<u2")
        yield name, (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])


def add_shape(writer: Any, config: Any) -> None:
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def add_tokenizer(writer: Any, config: Any, repository: str) -> None:
    tokenizer = download_json(repository, "tokenizer.json")
    vocabulary: dict[str, int] = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.__getitem__)
    control = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    merges = tokenizer["model"]["merges"]

    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in control else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(download_json(repository, "tokenizer_config.json")["chat_template"])


def interleaved(matrix: Any, heads: int) -> Any:
    """Transformers rotates row i of a head with row i + half; llama.cpp rotates neighbouring rows."""
    return matrix.reshape(heads, 2, -1, matrix.shape[1]).swapaxes(1, 2).reshape(matrix.shape)


def add_weights(writer: Any, config: Any, repository: str, quantization: str) -> None:
    names = gguf.get_tensor_name_map(ARCHITECTURE, config["num_hidden_layers"])
    rotated = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, weights in tensors(download(repository, "model.safetensors")):
        renamed = names.get_name(name, try_suffixes=(".weight",))
        if weights.ndim == 1:
            writer.add_tensor(renamed, weights)
        else:
            heads = rotated.get(name.split(".")[-2])
            matrix = interleaved(weights, heads) if heads else weights
            kind = gguf.GGMLQuantizationType["Q8_0" if name == EMBEDDINGS else quantization]
            writer.add_tensor(renamed, gguf.quantize(matrix, kind), raw_dtype=kind)


def convert(repository: str, quantization: str, output: Path) -> None:
    output.parent.mkdir(parents=True, exist_ok=True)
    # Renamed once whole, so that an interrupted conversion is not taken for a model.
    unfinished = output.with_suffix(f".{os.getpid()}.part")
    config = download_json(repository, "config.json")
    writer = gguf.GGUFWriter(unfinished, gguf.MODEL_ARCH_NAMES[ARCHITECTURE])
    writer.add_name(repository.split("/")[-1])
    writer.add_file_type(FILE_TYPES[quantization])
    add_shape(writer, config)
    add_tokenizer(writer, config, repository)
    add_weights(writer, config, repository, quantization)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    unfinished.replace(output)


if __name__ == "__main__":
    if len(sys.argv) != 4 or sys.argv[2] not in FILE_TYPES:
        sys.exit(__doc__)
    convert(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
