"""Draws a step of a real model from a seed. Four seeds in a row share a family, and the last of them only reports."""

from collections.abc import Callable

from sampling.draws import Draws
from sampling.timing import Row

CASE_COUNT = 40


def sizes(width: int, layers: int, heads: int, **more: int) -> dict[str, int]:
    return {"hidden_size": width, "num_hidden_layers": layers, "num_attention_heads": heads, **more}


# A model's type in `transformers`, and how its published config differs from the type's default.
CONFIGS: dict[str, tuple[str, dict[str, int]]] = {
    "llama-2-7b": ("llama", {}),
    "mistral-7b": ("mistral", {}),
    "phi-3-mini": ("phi3", {}),
    "gemma-2-2b": ("gemma2", {}),
    "tinyllama": ("llama", sizes(2048, 22, 32, num_key_value_heads=4, intermediate_size=5632)),
    "qwen2-0.5b": ("qwen2", sizes(896, 24, 14, num_key_value_heads=2, intermediate_size=4864)),
    "qwen3-0.6b": ("qwen3", sizes(1024, 28, 16, num_key_value_heads=8, intermediate_size=3072)),
    "pythia-410m": ("gpt_neox", sizes(1024, 24, 16, intermediate_size=4096)),
    "gpt2": ("gpt2", {}),
    "opt-125m": ("opt", {}),
    "olmoe, 4 layers": ("olmoe", {"num_hidden_layers": 4, "intermediate_size": 1024}),
    "qwen3-30b-a3b, 3 layers": ("qwen3_moe", {"num_hidden_layers": 3}),
    "mixtral, 2 layers": ("mixtral", {"num_hidden_layers": 2}),
    "bert-base": ("bert", {}),
    "roberta-large": ("roberta", sizes(1024, 24, 16, intermediate_size=4096, max_position_embeddings=514)),
    "distilbert": ("distilbert", {}),
    "modernbert": ("modernbert", {}),
}
LARGE_DECODERS = ("llama-2-7b", "mistral-7b", "phi-3-mini", "gemma-2-2b")
SMALL_DECODERS = ("tinyllama", "qwen2-0.5b", "qwen3-0.6b", "pythia-410m", "gpt2", "opt-125m")
MIXTURES = ("olmoe, 4 layers", "qwen3-30b-a3b, 3 layers", "mixtral, 2 layers")
ENCODERS = ("bert-base", "roberta-large", "distilbert", "modernbert")
VISION_TRANSFORMERS = (
    "vit_base_patch16_224",
    "deit_small_patch16_224",
    "swin_tiny_patch4_window7_224",
    "beit_base_patch16_224",
)
DENSE_CNNS = ("resnet18", "resnet50", "vgg16", "regnety_016")
DEPTHWISE_CNNS = ("mobilenetv2_100", "efficientnet_b0", "convnext_tiny", "mobilenetv3_large_100")


def any_mode(draws: Draws) -> Row:
    if draws.chance(0.5):
        return {"mode": "inference", "precision": draws.one_of(("bf16", "fp16", "fp32"))}
    return training(draws)


def training(draws: Draws) -> Row:
    return {
        "mode": "training",
        "precision": draws.one_of(("autocast", "autocast", "bf16", "fp32")),
        "optimizer": draws.one_of(("sgd", "adamw", "fused_adamw")),
    }


def generation(draws: Draws) -> Row:
    """A prefill takes `length` tokens at once. A decoding step takes one, after that many."""
    if draws.chance(0.5):
        return {"mode": "prefill", "batch": draws.power_of_two(1, 2), "length": draws.size(256, 2048, 8)}
    return {"mode": "decode", "batch": draws.power_of_two(1, 16), "length": draws.size(64, 512)}


def decoder_inference(models: tuple[str, ...]) -> Callable[[Draws, int], Row]:
    def draw(draws: Draws, turn: int) -> Row:
        model: Row = {"model": models[turn % len(models)], "precision": "bf16"}
        return model | generation(draws)

    return draw


def decoder_training(draws: Draws, turn: int) -> Row:
    shape: Row = {"batch": draws.power_of_two(1, 4), "length": draws.power_of_two(256, 1024)}
    return {"model": SMALL_DECODERS[2:][turn]} | shape | training(draws)


def encoder(draws: Draws, turn: int) -> Row:
    shape: Row = {"batch": draws.power_of_two(4, 16), "length": draws.size(128, 512, 8)}
    return {"model": ENCODERS[turn]} | shape | any_mode(draws)


def vision(models: tuple[str, ...]) -> Callable[[Draws, int], Row]:
    def draw(draws: Draws, turn: int) -> Row:
        layout = draws.one_of(("nchw", "nhwc"))
        shape: Row = {"model": models[turn], "batch": draws.size(8, 64, 8), "layout": layout}
        return shape | any_mode(draws)

    return draw


def lstm(draws: Draws, turn: int) -> Row:
    shape: Row = {"batch": draws.size(16, 128, 4), "length": draws.size(32, 128), "width": draws.size(256, 1536, 64)}
    return {"model": "lstm"} | shape | any_mode(draws)


def recommender(draws: Draws, turn: int) -> Row:
    shape: Row = {"batch": draws.size(512, 8192, 64), "length": draws.size(1, 40), "width": draws.power_of_two(32, 128)}
    return {"model": "dlrm"} | shape | any_mode(draws)


FAMILIES: tuple[tuple[str, Callable[[Draws, int], Row]], ...] = (
    ("decoder", decoder_inference(LARGE_DECODERS)),
    ("decoder", decoder_inference(SMALL_DECODERS)),
    ("decoder", decoder_training),
    ("moe", decoder_inference(MIXTURES)),
    ("encoder", encoder),
    ("vit", vision(VISION_TRANSFORMERS)),
    ("cnn", vision(DENSE_CNNS)),
    ("cnn", vision(DEPTHWISE_CNNS)),
    ("lstm", lstm),
    ("recommender", recommender),
)


def case_of(seed: int) -> Row:
    family, draw = FAMILIES[seed // 4 % len(FAMILIES)]
    return {"family": family} | draw(Draws(seed), seed % 4)
