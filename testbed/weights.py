"""Rewrite a model's published weights as the file that Ollama runs.

Ollama's own importer does not know these models, and llama.cpp's needs PyTorch.
"""

import json
from pathlib import Path
from typing import Any

import gguf
from gguf.utility import SafetensorsLocal
import numpy as np

# The key in config.json, and its name in the file.
_COUNTS = {
    "max_position_embeddings": "context_length",
    "hidden_size": "embedding_length",
    "intermediate_size": "feed_forward_length",
    "num_hidden_layers": "block_count",
    "num_attention_heads": "attention.head_count",
    "num_key_value_heads": "attention.head_count_kv",
    "vocab_size": "vocab_size",
}
_FACTORS = {
    "rms_norm_eps": "attention.layer_norm_rms_epsilon",
    "rope_theta": "rope.freq_base",
    "attention_multiplier": "attention.scale",
    "embedding_multiplier": "embedding_scale",
    "residual_multiplier": "residual_scale",
    "logits_scaling": "logit_scale",
}


def convert(folder: Path, target: Path, splitter: str) -> None:
    """Write a Llama-like model at 16 bits. `splitter` names its pre-tokenizer."""
    config = json.loads((folder / "config.json").read_bytes())
    kind = config["model_type"]
    writer = gguf.GGUFWriter(target, kind, use_temp_file=True)
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
    for key, name in _COUNTS.items():
        writer.add_uint32(f"{kind}.{name}", config[key])
    for key in _FACTORS.keys() & config.keys():
        writer.add_float32(f"{kind}.{_FACTORS[key]}", config[key])
    _add_vocabulary(writer, folder, splitter)
    _add_tensors(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_vocabulary(writer: gguf.GGUFWriter, folder: Path, splitter: str) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    kinds = gguf.TokenType
    tokens = {
        n: (text, kinds.NORMAL) for text, n in tokenizer["model"]["vocab"].items()
    } | {
        one["id"]: (
            one["content"],
            kinds.CONTROL if one["special"] else kinds.USER_DEFINED,
        )
        for one in tokenizer["added_tokens"]
    }
    texts, types = zip(*(tokens[n] for n in range(len(tokens))), strict=True)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(splitter)
    writer.add_token_list(texts)
    writer.add_token_types(types)
    special = gguf.SpecialVocab(folder, load_merges=True)
    special.add_special_token["bos"] = False
    special.add_to_gguf(writer, quiet=True)


def _add_tensors(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head = config["hidden_size"] // config["num_attention_heads"]
    for file in sorted(folder.glob("*.safetensors")):
        with SafetensorsLocal(file) as tensors:
            for name, tensor in tensors.items():
                values = gguf.dequantize(
                    tensor.mmap_bytes(), gguf.GGMLQuantizationType.BF16
                ).reshape(tensor.shape)
                if name.endswith(("q_proj.weight", "k_proj.weight")):
                    # Each head is stored in halves, and is read in pairs.
                    halves = values.reshape(-1, 2, head // 2, values.shape[1])
                    values = halves.swapaxes(1, 2).reshape(values.shape)
                writer.add_tensor(
                    str(names.get_name(name, try_suffixes=(".weight",))),
                    values.astype(np.float16) if values.ndim > 1 else values,
                )
