"""Llama-architecture safetensors to quantised GGUF, a few rows at a time and with no PyTorch."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Kind
from numpy.typing import NDArray

from moot.errors import InputError

Config = dict[str, Any]

# Below this, four bits a weight cost too much quality.
Q4_FROM_PARAMETERS = 1e9
_CHUNK = 1 << 18
_STORED = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}
_INSTEAD = "Use a GGUF build of it, with local:OWNER/NAME-GGUF or local:PATH."


@dataclass(frozen=True)
class Tensor:
    name: str
    file: Path
    offset: int
    stored: str
    shape: tuple[int, ...]

    def rows(self, step: int) -> Iterator[NDArray[np.float32]]:
        """Read, not mapped: mapped pages would count as our memory."""
        with self.file.open("rb") as file:
            file.seek(self.offset)
            for start in range(0, self.shape[0], step):
                shape = (min(step, self.shape[0] - start), *self.shape[1:])
                data = np.fromfile(file, _STORED[self.stored], math.prod(shape)).reshape(shape)
                if self.stored == "BF16":
                    data = (data.astype(np.uint32) << 16).view(np.float32)
                yield data.astype(np.float32, copy=False)


def check_architecture(config: Config, name: str) -> None:
    kind = config.get("model_type", "unknown")
    if kind != "llama":
        raise InputError(
            f"{name} has the {kind} architecture; moot converts only llama. {_INSTEAD}"
        )
    if (rope := _rope(config)["rope_type"]) not in ("default", "linear", "llama3"):
        raise InputError(f"{name} uses {rope} RoPE scaling, which moot cannot convert. {_INSTEAD}")


def convert(folder: Path, target: Path, name: str) -> None:
    writer = gguf.GGUFWriter(target, "llama")
    try:
        config = json.loads((folder / "config.json").read_bytes())
        check_architecture(config, name)
        _write(writer, folder, config, name)
    except (FileNotFoundError, LookupError, ValueError, TypeError, AttributeError) as error:
        cause = f"{type(error).__name__}: {error}"
        raise InputError(f"Cannot convert {name} ({cause}). {_INSTEAD}") from error
    finally:
        writer.close()


def _write(writer: gguf.GGUFWriter, folder: Path, config: Config, name: str) -> None:
    tensors = _tensors(folder, config)
    parameters = sum(math.prod(tensor.shape) for tensor in tensors)
    bulk = Kind.Q4_0 if parameters >= Q4_FROM_PARAMETERS else Kind.Q8_0
    writer.add_name(name)
    writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{bulk.name}"])
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    _add_shape(writer, config)
    _add_tokenizer(writer, folder, config["vocab_size"])

    kinds = [_kind(tensor, bulk) for tensor in tensors]
    for tensor, kind in zip(tensors, kinds, strict=True):
        size = math.prod(gguf.quant_shape_to_byte_shape(tensor.shape, kind))
        writer.add_tensor_info(tensor.name, tensor.shape, np.dtype(np.float32), size, kind)
    factors = _rope_factors(config)
    if factors is not None:
        writer.add_tensor_info("rope_freqs.weight", factors.shape, factors.dtype, factors.nbytes)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    for tensor, kind in zip(tensors, kinds, strict=True):
        writer.write_tensor_data(_quantised(tensor, kind, _head_size(config)))
    if factors is not None:
        writer.write_tensor_data(factors)


def _tensors(folder: Path, config: Config) -> list[Tensor]:
    """Under llama.cpp's names, from every shard."""
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    found = {}
    for path in sorted(folder.glob("model*.safetensors")) or sorted(folder.glob("*.safetensors")):
        with path.open("rb") as file:
            length = int.from_bytes(file.read(8), "little")
            if length > path.stat().st_size:
                raise ValueError(f"{path.name} is not a safetensors file")
            header = json.loads(file.read(length))
        for theirs, entry in header.items():
            if theirs == "__metadata__" or theirs.endswith("inv_freq"):
                continue
            ours = names.get_name(theirs, try_suffixes=(".weight", ".bias"))
            if ours is None or entry["dtype"] not in _STORED:
                raise ValueError(f"{theirs} is not a plain Llama tensor")
            start, end = (8 + length + offset for offset in entry["data_offsets"])
            if end > path.stat().st_size:
                raise ValueError(f"{path.name} is cut short")
            found[ours] = Tensor(ours, path, start, entry["dtype"], tuple(entry["shape"]))
    # Nine a layer, the embeddings and the last norm.
    if len(found) < 9 * config["num_hidden_layers"] + 2:
        raise ValueError("a shard is missing")
    return list(found.values())


def _kind(tensor: Tensor, bulk: Kind) -> Kind:
    if len(tensor.shape) == 1:
        return Kind.F32
    if tensor.shape[-1] % 32:
        return Kind.F16
    # These suffer most from rounding, and cost nothing while a prompt is read.
    return Kind.Q8_0 if tensor.name in ("token_embd.weight", "output.weight") else bulk


def _quantised(tensor: Tensor, kind: Kind, head: int) -> NDArray[Any]:
    chunks = tensor.rows(head * max(1, _CHUNK // (head * math.prod(tensor.shape[1:]))))
    if ".attn_q." in tensor.name or ".attn_k." in tensor.name:
        chunks = (_interleaved(rows, head) for rows in chunks)
    return np.concatenate([gguf.quantize(rows, kind) for rows in chunks])


def _interleaved(rows: NDArray[np.float32], head: int) -> NDArray[np.float32]:
    """Transformers rotates a head's two halves against each other; llama.cpp, its neighbours."""
    halves = rows.reshape(-1, 2, head // 2, *rows.shape[1:])
    return halves.swapaxes(1, 2).reshape(rows.shape)


def _head_size(config: Config) -> int:
    return int(config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"])


def _rope(config: Config) -> Config:
    given = config.get("rope_parameters") or config.get("rope_scaling") or {}
    theta = config.get("rope_theta", 10_000)
    return {"rope_type": given.get("type", "default"), "rope_theta": theta, **given}


def _rope_factors(config: Config) -> NDArray[np.float32] | None:
    """Llama 3.1 slows its long waves by `factor`, keeps the short ones, and blends between."""
    rope, head = _rope(config), _head_size(config)
    if rope["rope_type"] != "llama3":
        return None
    wavelengths = 2 * np.pi * rope["rope_theta"] ** (np.arange(0, head, 2) / head)
    turns = rope["original_max_position_embeddings"] / wavelengths
    kept = np.interp(turns, [rope["low_freq_factor"], rope["high_freq_factor"]], [0, 1])
    return np.asarray(1 / (kept + (1 - kept) / rope["factor"]), dtype=np.float32)


def _add_shape(writer: gguf.GGUFWriter, config: Config) -> None:
    heads, rope = config["num_attention_heads"], _rope(config)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(config.get("num_key_value_heads") or heads)
    writer.add_key_length(_head_size(config))
    writer.add_value_length(_head_size(config))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_dimension_count(_head_size(config))
    writer.add_rope_freq_base(rope["rope_theta"])
    if rope["rope_type"] == "linear":
        writer.add_rope_scaling_type(gguf.RopeScalingType.LINEAR)
        writer.add_rope_scaling_factor(rope["factor"])


def _splitter(tokenizer: Config) -> str:
    """llama.cpp's name for the rule that splits text before the merges apply."""
    rule = tokenizer.get("pre_tokenizer") or {}
    steps = rule.get("pretokenizers", [rule])
    kinds = [step.get("type") for step in steps]
    if tokenizer["model"].get("type") == "BPE":
        if kinds == ["Digits", "ByteLevel"] and steps[0].get("individual_digits"):
            return "smollm"
        if kinds == ["ByteLevel"]:
            return "gpt-2"
        if (
            kinds == ["Split", "ByteLevel"]
            and r"\p{L}+|\p{N}{1,3}|" in steps[0]["pattern"]["Regex"]
        ):
            return "llama-bpe"
    raise ValueError("its tokenizer is not of the SmolLM, GPT-2 or Llama 3 kind")


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path, size: int) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_splitter(tokenizer))
    tokens = [(f"[PAD{index}]", gguf.TokenType.UNUSED) for index in range(size)]
    for text, index in tokenizer["model"]["vocab"].items():
        tokens[index] = text, gguf.TokenType.NORMAL
    for added in tokenizer.get("added_tokens", ()):
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]] = added["content"], kind
    writer.add_token_list([text for text, _ in tokens])
    writer.add_token_types([int(kind) for _, kind in tokens])
    special = gguf.SpecialVocab(folder, load_merges=True, n_vocab=size)
    if not special.chat_template:
        raise ValueError("it has no chat template, so it is not an instruction model")
    special.add_to_gguf(writer, quiet=True)
