"""Families of convolutions and their gradients. Each returns None to be drawn again."""

from typing import NamedTuple

from operators.models import IMAGE_NETWORKS
from operators.sizes import Operator, any_size, batch_size, is_wanted
from sampling.draws import Draws


class Layer(NamedTuple):
    channels: int
    filters: int
    filter_h: int
    filter_w: int
    stride: int = 1
    groups: int = 1
    dilation: int = 1


def output_size(operator: Operator, axis: str) -> int:
    """`axis` is h or w."""
    reach = operator[f"dilation_{axis}"] * (operator[f"filter_{axis}"] - 1) + 1
    padded = operator["height" if axis == "h" else "width"] + 2 * operator[f"pad_{axis}"]
    return (padded - reach) // operator[f"stride_{axis}"] + 1


def convolution(draws: Draws, layer: Layer, height: int, width: int, is_padded: bool) -> Operator | None:
    operator: Operator = {
        "op": draws.weighted({"conv": 5, "conv_dgrad": 2, "conv_wgrad": 2, "conv_backward": 1}),
        "dtype": draws.weighted({"bf16": 3, "fp16": 3, "tf32": 3, "fp32": 1}),
        "batch": batch_size(draws, 256),
        "layout": draws.one_of(("nchw", "nhwc")),
        "channels": layer.channels,
        "height": height,
        "width": width,
        "filters": layer.filters,
        "groups": layer.groups,
    }
    for axis, taps, size in (("h", layer.filter_h, height), ("w", layer.filter_w, width)):
        operator[f"filter_{axis}"] = taps
        operator[f"pad_{axis}"] = layer.dilation * (taps - 1) // 2 if is_padded else 0
        operator[f"stride_{axis}"] = layer.stride if size > 1 else 1
        operator[f"dilation_{axis}"] = layer.dilation if taps > 1 else 1
    if min(output_size(operator, "h"), output_size(operator, "w")) < 1:
        return None
    pixels = operator["batch"] * output_size(operator, "h") * output_size(operator, "w")
    weights = layer.filters * layer.channels // layer.groups * layer.filter_h * layer.filter_w
    elements = operator["batch"] * layer.channels * height * width + pixels * layer.filters + weights
    # Convolutions run further below the peak rates than other operators, so they count double.
    return operator if is_wanted(draws, operator["dtype"], 2 * elements, 4 * pixels * weights) else None


def stage_layers(draws: Draws, block: str, width: int) -> tuple[Layer, ...]:
    """The convolutions of one stage, with `width` channels between its blocks."""
    stride, taps = draws.one_of((1, 1, 2)), draws.one_of((3, 3, 5))
    inner = {"bottleneck": width // 4, "grouped": width // 2, "inverted": 6 * width, "convnext": 4 * width}.get(
        block, 0
    )
    ends = (Layer(width, inner, 1, 1), Layer(inner, width, 1, 1))
    grown = draws.between(2, max(2, width // 32)) * 32
    return {
        "plain": (Layer(width, width, 3, 3), Layer(width, 2 * width, 3, 3, stride), Layer(2 * width, width, 3, 3)),
        "bottleneck": (*ends, Layer(inner, inner, 3, 3, stride), Layer(width, 2 * width, 1, 1, 2)),
        "grouped": (*ends, Layer(inner, inner, 3, 3, stride, 32)),
        "regnet": (Layer(width, width, 1, 1), Layer(width, width, 3, 3, stride, width // 24)),
        "inverted": (*ends, Layer(inner, inner, taps, taps, stride, inner)),
        "convnext": (Layer(width, width, 7, 7, 1, width), Layer(width, 2 * width, 2, 2, 2)),
        "dense": (Layer(grown, 128, 1, 1), Layer(128, 32, 3, 3)),
        "factored": (Layer(width, 192, 1, 1), Layer(160, 160, 1, 7), Layer(160, 192, 7, 1), Layer(48, 64, 5, 5)),
    }[block]


def conv_model(draws: Draws) -> Operator | None:
    image = draws.one_of((224, 224, 224, 256, 299, 384, 512, 640))
    kind = draws.weighted({"stage": 17, "stem": 2, "audio": 1})
    if kind == "stem":
        stems = (Layer(3, 64, 7, 7, 2), Layer(3, 32, 3, 3, 2), Layer(3, 96, 4, 4, 4), Layer(3, 768, 16, 16, 16))
        name, layer, height, width = kind, draws.one_of(stems), image, image
    elif kind == "audio":
        layers = (Layer(80, 768, 1, 3), Layer(768, 768, 1, 3, 2), Layer(1, 512, 1, 10, 5), Layer(512, 512, 1, 3, 2))
        name, layer, height, width = kind, draws.one_of(layers), 1, draws.size(500, 50000)
    else:
        network = draws.one_of(IMAGE_NETWORKS)
        stage = draws.between(0, len(network.widths) - 1)
        name, layer = network.name, draws.one_of(stage_layers(draws, network.block, network.widths[stage]))
        height = width = -(-image // (network.first_shrink << stage))
    operator = convolution(draws, layer, height, width, layer.filter_w % 2 == 1)
    return operator and operator | {"model": name}


def random_convolution(draws: Draws, channels: int, filters: int, groups: int) -> Operator | None:
    taps = draws.weighted({1: 3 * (groups < channels), 2: 1, 3: 9, 4: 1, 5: 3, 7: 2, 11: 1})
    width = draws.size(5, 320)
    height = draws.weighted({"square": 7, "other": 2, "line": 1})
    stride = draws.weighted({1: 13, 2: 5, 3: 1, 4: 1})
    dilation = draws.one_of((2, 3, 6)) if stride == 1 and draws.chance(0.1) else 1
    layer = Layer(channels, filters, 1 if height == "line" else taps, taps, stride, groups, dilation)
    sizes = {"square": (width, width), "other": (draws.size(5, 320), width), "line": (1, draws.size(64, 16384))}
    return convolution(draws, layer, *sizes[height], draws.chance(0.8))


def conv_dense(draws: Draws) -> Operator | None:
    return random_convolution(draws, any_size(draws, 3, 2048), any_size(draws, 8, 2048), 1)


def conv_depthwise(draws: Draws) -> Operator | None:
    channels = any_size(draws, 8, 2048)
    return random_convolution(draws, channels, channels * draws.weighted({1: 9, 2: 1}), channels)


def conv_grouped(draws: Draws) -> Operator | None:
    groups = draws.one_of((2, 4, 8, 16, 32, 32, draws.size(2, 64)))
    channels, filters = (draws.one_of((draws.power_of_two(2, 128), draws.size(2, 128))) for _ in range(2))
    return random_convolution(draws, groups * channels, groups * draws.one_of((channels, channels, filters)), groups)


def pooling(draws: Draws) -> Operator | None:
    channels, size, taps = any_size(draws, 16, 1024), draws.size(7, 256), draws.one_of((2, 3, 3))
    layer = Layer(channels, channels, taps, taps, draws.one_of((1, 2, 2)), channels)
    operator = convolution(draws, layer, size, size, True)
    op = draws.one_of(("max_pool", "avg_pool")) + draws.one_of(("", "_backward"))
    return operator and operator | {"op": op, "dtype": operator["dtype"].replace("tf32", "fp32")}
