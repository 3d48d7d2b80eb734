"""Makes the model that the tests use: SmolLM2-135M-Instruct, from its published weights, as a Q8_0 GGUF.

    python convert.py OUTPUT.gguf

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

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
ARCHITECTURE = gguf.MODEL_ARCH.LLAMA
QUANTIZATION = gguf.GGMLQuantizationType.Q8_0


def download(name: str) -> Path:
    try:
        return Path(hf_hub_download(REPOSITORY, name))
    except Exception as error:  # The hub's client raises the errors of whichever HTTP library it uses.
        sys.exit(
            f"error: cannot download {name} of {REPOSITORY}, the model that the tests run: {error}\n"
            "Try again with access to Hugging Face, or set PARTEX_TEST_MODEL to a GGUF of that model."
        )


def download_json(name: str) -> Any:
    return json.loads(download(name).read_bytes())


def tensors(path: Path) -> Iterator[tuple[str, Any]]:
    """Reads a safetensors file: the length of an index in JSON, the index, and the data."""
    data = memoryview(path.read_bytes())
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
    writer.add_name(REPOSITORY.split("/")[1])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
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


def add_tokenizer(writer: Any, config: Any) -> None:
    tokenizer = download_json("tokenizer.json")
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
    writer.add_chat_template(download_json("tokenizer_config.json")["chat_template"])


def interleaved(matrix: Any, heads: int) -> Any:
    """Transformers rotates row i of a head with row i + half; llama.cpp rotates neighbouring rows."""
    return matrix.reshape(heads, 2, -1, matrix.shape[1]).swapaxes(1, 2).reshape(matrix.shape)


def add_weights(writer: Any, config: Any) -> None:
    names = gguf.get_tensor_name_map(ARCHITECTURE, config["num_hidden_layers"])
    rotated = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, weights in tensors(download("model.safetensors")):
        renamed = names.get_name(name, try_suffixes=(".weight",))
        if weights.ndim == 1:
            writer.add_tensor(renamed, weights)
        else:
            heads = rotated.get(name.split(".")[-2])
            matrix = interleaved(weights, heads) if heads else weights
            writer.add_tensor(renamed, gguf.quantize(matrix, QUANTIZATION), raw_dtype=QUANTIZATION)


def convert(output: Path) -> None:
    output.parent.mkdir(parents=True, exist_ok=True)
    # Renamed once whole, so that an interrupted conversion is not taken for a model.
    unfinished = output.with_suffix(f".{os.getpid()}.part")
    config = download_json("config.json")
    writer = gguf.GGUFWriter(unfinished, gguf.MODEL_ARCH_NAMES[ARCHITECTURE])
    add_shape(writer, config)
    add_tokenizer(writer, config)
    add_weights(writer, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    unfinished.replace(output)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    convert(Path(sys.argv[1]))
