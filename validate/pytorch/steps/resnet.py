"""ResNet-50 inference with random weights, in bf16 with channels last."""

from functools import partial

import torch
from case import BF16, Launches, add, random
from torchvision.models import resnet50


def classify(batch: int) -> Launches:
    model = resnet50().eval().requires_grad_(False).to(BF16, memory_format=torch.channels_last)
    return partial(model, random(batch, 3, 224, 224).contiguous(memory_format=torch.channels_last))


add("resnet50_inference_8", classify, 8)
