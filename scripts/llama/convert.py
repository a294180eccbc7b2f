"""Downloads SmolLM2-135M-Instruct and writes it as a GGUF file: convert.py OUTPUT DOWNLOAD_FOLDER.

llama.cpp's own converter would do, but it needs PyTorch, which is many times the size of the model.
"""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import safetensors
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
# The model's own template has no place for tools.
TEMPLATE = Path(__file__).with_name("chat-template.jinja")


def convert(output: Path, downloads: Path) -> None:
    def fetch(name: str) -> bytes:
        return Path(hf_hub_download(REPOSITORY, name, cache_dir=downloads)).read_bytes()

    config = json.loads(fetch("config.json"))
    writer = gguf.GGUFWriter(output, arch="llama")
    describe_shape(writer, config)
    describe_tokenizer(writer, config, json.loads(fetch("tokenizer.json")))
    add_weights(writer, config, fetch("model.safetensors"))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def describe_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_dimension_count(head_size(config))
    writer.add_rope_freq_base(config["rope_theta"])


def describe_tokenizer(writer: gguf.GGUFWriter, config: dict[str, Any], tokenizer: dict[str, Any]) -> None:
    by_id = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    tokens = [by_id[number] for number in range(len(by_id))]
    controls = {token["content"] for token in tokenizer["added_tokens"]}
    kinds = [gguf.TokenType.CONTROL if token in controls else gguf.TokenType.NORMAL for token in tokens]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_add_bos_token(False)
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_chat_template(TEMPLATE.read_text(encoding="utf-8"))


def add_weights(writer: gguf.GGUFWriter, config: dict[str, Any], archive: bytes) -> None:
    names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, stored in safetensors.deserialize(archive):
        if stored["dtype"] != "BF16":
            sys.exit(f"{name} is {stored['dtype']}, but this converter reads only BF16.")
        raw = np.frombuffer(stored["data"], dtype=np.uint8)
        weights = gguf.dequantize(raw, gguf.GGMLQuantizationType.BF16).reshape(stored["shape"])
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            weights = interleave_rotary_halves(weights, head_size(config))
        # llama.cpp wants its vectors in full precision.
        precision = np.float16 if weights.ndim > 1 else np.float32
        writer.add_tensor(names[name.removesuffix(".weight")] + ".weight", weights.astype(precision))


def interleave_rotary_halves(weights: NDArray[np.float32], size: int) -> NDArray[np.float32]:
    """Hugging Face pairs row i of a head with row i + size/2; llama.cpp pairs neighbouring rows."""
    within_head = np.arange(size).reshape(2, -1).T.ravel()
    return weights.reshape(-1, size, weights.shape[1])[:, within_head].reshape(weights.shape)


def head_size(config: dict[str, Any]) -> int:
    return int(config["hidden_size"] // config["num_attention_heads"])


if __name__ == "__main__":
    convert(Path(sys.argv[1]), Path(sys.argv[2]))
