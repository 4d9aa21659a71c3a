"""The sizes of well-known models, from their papers and published configurations."""

from typing import NamedTuple


class Transformer(NamedTuple):
    name: str
    hidden: int
    ffn: int
    heads: int
    kv_heads: int
    head_dim: int
    vocabulary: int  # or classes
    is_causal: bool
    tokens: int = 0  # where the input's size fixes them


TRANSFORMERS = (
    Transformer("minilm", 384, 1536, 12, 12, 32, 30522, False),
    Transformer("bert-base", 768, 3072, 12, 12, 64, 30522, False),
    Transformer("roberta-large", 1024, 4096, 16, 16, 64, 50265, False),
    Transformer("xlm-roberta", 768, 3072, 12, 12, 64, 250002, False),
    Transformer("t5-small", 512, 2048, 8, 8, 64, 32128, False),
    Transformer("gpt2", 768, 3072, 12, 12, 64, 50257, True),
    Transformer("gpt2-xl", 1600, 6400, 25, 25, 64, 50257, True),
    Transformer("opt-1.3b", 2048, 8192, 32, 32, 64, 50272, True),
    Transformer("phi-2", 2560, 10240, 32, 32, 80, 51200, True),
    Transformer("phi-3-mini", 3072, 8192, 32, 32, 96, 32064, True),
    Transformer("tinyllama", 2048, 5632, 32, 4, 64, 32000, True),
    Transformer("llama-2-7b", 4096, 11008, 32, 32, 128, 32000, True),
    Transformer("llama-2-13b", 5120, 13824, 40, 40, 128, 32000, True),
    Transformer("llama-3-8b", 4096, 14336, 32, 8, 128, 128256, True),
    Transformer("llama-3-70b", 8192, 28672, 64, 8, 128, 128256, True),
    Transformer("qwen2-0.5b", 896, 4864, 14, 2, 64, 151936, True),
    Transformer("qwen2-7b", 3584, 18944, 28, 4, 128, 152064, True),
    Transformer("gemma-2b", 2048, 16384, 8, 1, 256, 256000, True),
    Transformer("falcon-7b", 4544, 18176, 71, 1, 64, 65024, True),
    Transformer("deit-tiny", 192, 768, 3, 3, 64, 1000, False, 197),
    Transformer("vit-base", 768, 3072, 12, 12, 64, 1000, False, 197),
    Transformer("vit-large-384", 1024, 4096, 16, 16, 64, 21843, False, 577),
    Transformer("vit-huge", 1280, 5120, 16, 16, 80, 1000, False, 257),
    Transformer("swin-tiny", 96, 384, 3, 3, 32, 1000, False, 49),
    Transformer("dit-xl", 1152, 4608, 16, 16, 72, 32, False, 1024),
    Transformer("whisper-small", 768, 3072, 12, 12, 64, 51865, False, 1500),
    Transformer("stable-diffusion", 320, 1280, 8, 8, 40, 320, False, 4096),
)


class ImageNetwork(NamedTuple):
    """Each stage halves the image. `block` says which convolutions a stage has."""

    name: str
    block: str
    first_shrink: int
    widths: tuple[int, ...]


IMAGE_NETWORKS = (
    ImageNetwork("vgg", "plain", 1, (64, 128, 256, 512, 512)),
    ImageNetwork("resnet-18", "plain", 4, (64, 128, 256, 512)),
    ImageNetwork("unet", "plain", 8, (320, 640, 1280)),
    ImageNetwork("yolo", "plain", 4, (96, 192, 384, 768)),
    ImageNetwork("resnet-50", "bottleneck", 4, (256, 512, 1024, 2048)),
    ImageNetwork("resnext-50", "grouped", 4, (256, 512, 1024, 2048)),
    ImageNetwork("regnet", "regnet", 4, (48, 120, 336, 888)),
    ImageNetwork("mobilenet-v2", "inverted", 2, (16, 24, 32, 96, 160)),
    ImageNetwork("efficientnet", "inverted", 2, (16, 24, 40, 112, 192)),
    ImageNetwork("convnext", "convnext", 4, (96, 192, 384, 768)),
    ImageNetwork("densenet", "dense", 4, (256, 512, 1024, 1024)),
    ImageNetwork("inception", "factored", 8, (288, 768, 1280)),
)
