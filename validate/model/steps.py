"""Training and inference steps with random weights, written as users write them: no fusion and no compiler."""

from collections.abc import Callable
from functools import partial

import torch
import torchvision
from torch import nn
from torch.nn import functional

Step = Callable[[], object]
BF16, FP32 = torch.bfloat16, torch.float32


def split_heads(x: torch.Tensor, size: int) -> torch.Tensor:
    return x.unflatten(-1, (-1, size)).transpose(1, 2)


class GptLayer(nn.Module):
    def __init__(self, width: int, is_fused: bool) -> None:
        super().__init__()
        self.is_fused = is_fused
        self.to_heads = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.from_heads = nn.Linear(width, width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
        )

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        query, key, value = (split_heads(part, 64) for part in self.to_heads(x).chunk(3, dim=-1))
        if self.is_fused:
            attended = functional.scaled_dot_product_attention(query, key, value, is_causal=True)
        else:
            future = torch.ones(x.shape[1], x.shape[1], dtype=torch.bool, device=x.device).triu(1)
            attended = (query @ key.mT / 8).masked_fill(future, -torch.inf).softmax(-1) @ value
        x = x + self.from_heads(attended.transpose(1, 2).flatten(2))
        return x + self.feed_forward(x)


class LlamaLayer(nn.Module):
    def __init__(self, width: int, length: int) -> None:
        super().__init__()
        self.norms = nn.ModuleList(nn.RMSNorm(width) for _ in range(2))
        sizes = [(width, width), (width, width // 4), (width, width // 4), (width, width)]
        self.query, self.key, self.value, self.out = (nn.Linear(*size, bias=False) for size in sizes)
        self.gate, self.up = (nn.Linear(width, 11 * width // 4, bias=False) for _ in range(2))
        self.down = nn.Linear(11 * width // 4, width, bias=False)
        self.register_buffer("angles", torch.randn(2, length, 128))

    def rotate(self, x: torch.Tensor) -> torch.Tensor:
        low, high = x.chunk(2, dim=-1)
        return x * self.angles[0] + torch.cat((-high, low), dim=-1) * self.angles[1]

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        normal = self.norms[0](x)
        query, key, value = (split_heads(project(normal), 128) for project in (self.query, self.key, self.value))
        attended = functional.scaled_dot_product_attention(
            self.rotate(query), self.rotate(key), value, is_causal=True, enable_gqa=True
        )
        x = x + self.out(attended.transpose(1, 2).flatten(2))
        normal = self.norms[1](x)
        return x + self.down(functional.silu(self.gate(normal)) * self.up(normal))


def run(model: nn.Module, inputs: torch.Tensor, optimizer: str, autocast: bool, device: str) -> Step:
    """Inference if `optimizer` is empty; otherwise one step of training on a classification loss."""
    precision = partial(torch.autocast, device, BF16, enabled=autocast)
    if not optimizer:
        return torch.no_grad()(precision()(partial(model.eval(), inputs)))
    make = torch.optim.AdamW if optimizer == "adamw" else partial(torch.optim.SGD, momentum=0.9)
    updater = make(model.parameters(), lr=1e-4)
    targets = torch.randint(10, (inputs.shape[:-1].numel() if inputs.dim() == 3 else len(inputs),))
    targets = targets if inputs.is_floating_point() else torch.randint(10, (inputs.numel(),))

    def step() -> None:
        with precision():
            loss = functional.cross_entropy(model(inputs).flatten(0, -2), targets)
        loss.backward()
        updater.step()
        updater.zero_grad()

    return step


def language(
    layer: Callable[[int], nn.Module],
    shape: tuple[int, int, int, int, int],
    dtype: torch.dtype,
    optimizer: str = "",
    autocast: bool = False,
) -> Callable[[str], Step]:
    """`shape` is layers, width, words, sequences and their length."""

    def set_up(device: str) -> Step:
        layers, width, words, batch, length = shape
        body = [layer(width) for _ in range(layers)]
        model = nn.Sequential(nn.Embedding(words, width), *body, nn.LayerNorm(width), nn.Linear(width, words, False))
        return run(model.to(dtype), torch.randint(words, (batch, length)), optimizer, autocast, device)

    return set_up


def vision(
    name: str, batch: int, dtype: torch.dtype, optimizer: str = "", autocast: bool = False, channels_last: bool = False
) -> Callable[[str], Step]:
    def set_up(device: str) -> Step:
        layout = torch.channels_last if channels_last else torch.contiguous_format
        model = torchvision.models.get_model(name).to(dtype, memory_format=layout)
        images = torch.randn(batch, 3, 224, 224, dtype=dtype).contiguous(memory_format=layout)
        return run(model, images, optimizer, autocast, device)

    return set_up


def encoder_layer(width: int) -> nn.Module:
    return nn.TransformerEncoderLayer(width, width // 64, 4 * width, activation="gelu", batch_first=True)


gpt_layer, plain_gpt_layer = partial(GptLayer, is_fused=True), partial(GptLayer, is_fused=False)

STEPS: dict[str, Callable[[str], Step]] = {
    "gpt_training_bf16": language(gpt_layer, (4, 768, 16384, 8, 512), BF16, "adamw"),
    "resnet50_training_fp32": vision("resnet50", 16, FP32, "sgd"),
    "encoder_training_fp32": language(encoder_layer, (3, 512, 8000, 16, 128), FP32, "adamw"),
    "resnet18_training_autocast_nhwc": vision("resnet18", 32, FP32, "sgd", autocast=True, channels_last=True),
    "llama_inference_bf16": language(partial(LlamaLayer, length=1024), (2, 2048, 8192, 2, 1024), BF16),
    "mobilenet_v2_training_fp32": vision("mobilenet_v2", 16, FP32, "sgd"),
    "plain_gpt_training_autocast": language(plain_gpt_layer, (3, 768, 8192, 4, 512), FP32, "adamw", autocast=True),
    "resnet50_inference_bf16_nhwc": vision("resnet50", 32, BF16, channels_last=True),
    # The model's constants were chosen without looking at the steps from here on.
    "gpt_training_fp32": language(gpt_layer, (4, 512, 10000, 8, 256), FP32, "adamw"),
    "llama_training_bf16": language(partial(LlamaLayer, length=512), (2, 1024, 8192, 4, 512), BF16, "adamw"),
    "vit_training_autocast": vision("vit_b_32", 32, FP32, "adamw", autocast=True),
    "encoder_inference_bf16": language(encoder_layer, (4, 768, 8192, 16, 256), BF16),
    "resnet34_training_fp32": vision("resnet34", 24, FP32, "sgd"),
    "vgg11_inference_fp32": vision("vgg11", 16, FP32),
    "convnext_inference_bf16": vision("convnext_tiny", 16, BF16),
    "densenet_inference_fp32": vision("densenet121", 8, FP32),
}
