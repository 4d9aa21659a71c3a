"""Builds a case's model, with random weights and inputs, and gives its step."""

import copy
from collections.abc import Callable
from typing import Any

import torch

from models import networks
from models.cases import CONFIGS
from sampling.timing import Row, Work

TYPES = {"bf16": torch.bfloat16, "fp16": torch.float16, "fp32": torch.float32, "autocast": torch.float32}
WARM_UP_STEPS = 2

# A model, and its forward pass, which gives the loss if it is asked to.
Built = tuple[torch.nn.Module, Callable[[bool], torch.Tensor]]


def classifier(model: torch.nn.Module, labels: torch.Tensor, *inputs: torch.Tensor) -> Built:
    def forward(gives_loss: bool) -> torch.Tensor:
        logits = model(*inputs)
        return torch.nn.functional.cross_entropy(logits, labels) if gives_loss else logits.argmax(-1)

    return model, forward


def decoding_step(model: torch.nn.Module, tokens: torch.Tensor) -> Callable[[bool], torch.Tensor]:
    with torch.no_grad():
        cache = model.eval()(tokens, logits_to_keep=1).past_key_values
    last = tokens[:, -1:].contiguous()

    def forward(_: bool) -> torch.Tensor:
        """Each step extends a shallow copy of the cache, so that all are of one length."""
        extended = copy.copy(cache)
        extended.layers = [copy.copy(layer) for layer in cache.layers]
        return model(last, past_key_values=extended).logits.argmax(-1)

    return forward


def build_transformer(case: Row, dtype: torch.dtype) -> Built:
    import transformers

    model_type, changes = CONFIGS[str(case["model"])]
    config = transformers.AutoConfig.for_model(model_type, **changes)
    is_encoder = case["family"] == "encoder"
    maker = transformers.AutoModelForMaskedLM if is_encoder else transformers.AutoModelForCausalLM
    model = maker.from_config(config, dtype=dtype)
    batch, length = int(case["batch"]), int(case["length"])
    tokens = torch.randint(5, config.vocab_size, (batch, length))
    if case["mode"] == "decode":
        return model, decoding_step(model, tokens)
    options: dict[str, Any] = {"use_cache": case["mode"] == "prefill"}
    if is_encoder:  # Its rows are padded, each by a little more.
        options = {"attention_mask": (torch.arange(length) < length - 3 * torch.arange(batch)[:, None]).long()}

    def forward(gives_loss: bool) -> torch.Tensor:
        output = model(tokens, labels=tokens if gives_loss else None, **options)
        return output.loss if gives_loss else output.logits[:, -1].argmax(-1)

    return model, forward


def build_vision(case: Row, dtype: torch.dtype) -> Built:
    import timm

    layout = torch.channels_last if case["layout"] == "nhwc" else torch.contiguous_format
    model = timm.create_model(case["model"]).to(dtype, memory_format=layout)
    images = torch.randn(case["batch"], 3, 224, 224, dtype=dtype).to(memory_format=layout)
    return classifier(model, torch.randint(1000, (case["batch"],)), images)


def build_lstm(case: Row, dtype: torch.dtype) -> Built:
    words = torch.randint(networks.WORDS, (case["batch"], case["length"]))
    return classifier(networks.LanguageLSTM(int(case["width"])).to(dtype), words.flatten(), words)


def build_recommender(case: Row, dtype: torch.dtype) -> Built:
    dense = torch.rand(case["batch"], networks.DENSE_FEATURES, dtype=dtype)
    bags = [torch.randint(rows, (case["batch"], case["length"])) for rows in networks.TABLE_ROWS]
    model = networks.Recommender(int(case["width"])).to(dtype)
    return classifier(model, torch.randint(2, (case["batch"],)), dense, *bags)


BUILDERS = {"vit": build_vision, "cnn": build_vision, "lstm": build_lstm, "recommender": build_recommender}


def step_of(case: Row, device: str = "cuda") -> Work:
    torch.manual_seed(0)
    with torch.device(device):
        model, forward = BUILDERS.get(str(case["family"]), build_transformer)(case, TYPES[str(case["precision"])])
    model.to(device).train(case["mode"] == "training")
    if case["mode"] != "training":
        return torch.no_grad()(lambda: forward(False))
    if case["optimizer"] == "sgd":
        optimizer = torch.optim.SGD(model.parameters(), lr=1e-4, momentum=0.9)
    else:
        optimizer = torch.optim.AdamW(model.parameters(), lr=1e-5, fused=case["optimizer"] == "fused_adamw" or None)

    def train() -> None:
        with torch.autocast(device, torch.bfloat16, enabled=case["precision"] == "autocast"):
            loss = forward(True)
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()

    return train


def warm_up(step: Work) -> None:
    """Afterwards, the peak of memory is that of later steps alone."""
    for _ in range(WARM_UP_STEPS):
        step()
    torch.cuda.synchronize()
    torch.cuda.reset_peak_memory_stats()
