"""A SmolLM2 checkpoint as an 8-bit GGUF file. conda-forge's llama.cpp comes without its converter.

python -m tests.live.convert FOLDER FILE.gguf
"""

import json
import sys
from pathlib import Path

import gguf
import ml_dtypes
import numpy as np
from safetensors import deserialize

EIGHT_BIT = gguf.GGMLQuantizationType.Q8_0
STORED = {"BF16": ml_dtypes.bfloat16, "F32": np.float32}


def convert(checkpoint, target):
    config = json.loads((checkpoint / "config.json").read_bytes())
    config |= config.get("rope_parameters") or {}  # Where transformers 5 saves rope_theta.
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[gguf.MODEL_ARCH.LLAMA])
    _describe_network(writer, config)
    _describe_tokenizer(writer, checkpoint)
    names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    for name, tensor in sorted(deserialize((checkpoint / "model.safetensors").read_bytes())):
        weights = np.frombuffer(tensor["data"], STORED[tensor["dtype"]]).astype(np.float32).reshape(tensor["shape"])
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            weights = _paired_for_rotation(weights, head_size)
        new_name = names.get_name(name, try_suffixes=[".weight"])
        if weights.ndim == 1:
            writer.add_tensor(new_name, weights)
        else:
            writer.add_tensor(new_name, gguf.quantize(weights, EIGHT_BIT), raw_dtype=EIGHT_BIT)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _describe_network(writer, config):
    for field, add in {
        "num_hidden_layers": writer.add_block_count,
        "hidden_size": writer.add_embedding_length,
        "intermediate_size": writer.add_feed_forward_length,
        "num_attention_heads": writer.add_head_count,
        "num_key_value_heads": writer.add_head_count_kv,
        "max_position_embeddings": writer.add_context_length,
        "rms_norm_eps": writer.add_layer_norm_rms_eps,
        "rope_theta": writer.add_rope_freq_base,
    }.items():
        add(config[field])


def _describe_tokenizer(writer, checkpoint):
    vocabulary = gguf.vocab.BpeVocab(checkpoint)
    tokens, _, kinds = zip(*vocabulary.all_tokens(), strict=True)
    special = {token["id"] for token in json.loads((checkpoint / "tokenizer.json").read_bytes())["added_tokens"]}
    writer.add_tokenizer_model(vocabulary.tokenizer_model)
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if n in special else kind for n, kind in enumerate(kinds)])
    gguf.SpecialVocab(checkpoint, load_merges=True).add_to_gguf(writer, quiet=True)


def _paired_for_rotation(weights, head_size):
    """transformers rotates a head's row i with row i + half. llama.cpp rotates neighbouring rows."""
    first, second = np.split(weights.reshape(-1, head_size, weights.shape[1]), 2, axis=1)
    return np.stack([first, second], axis=2).reshape(weights.shape)


if __name__ == "__main__":
    convert(*map(Path, sys.argv[1:]))
