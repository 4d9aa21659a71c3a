"""A model of GPT-2's size (124 million weights, random, bf16): one training step and one decoded token."""

import torch
from case import BF16, Launches, add, random
from torch import nn
from torch.nn import functional

LAYERS, HEADS, WIDTH, POSITIONS, WORDS = 12, 12, 768, 1024, 50304


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.to_heads = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 3 * WIDTH))
        self.from_heads = nn.Linear(WIDTH, WIDTH)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 4 * WIDTH), nn.GELU("tanh"), nn.Linear(4 * WIDTH, WIDTH)
        )

    def forward(self, x: torch.Tensor, past: torch.Tensor | None) -> torch.Tensor:
        """`past` holds the keys and values of earlier tokens, and a last place for this one's."""
        query, key, value = (
            part.unflatten(-1, (HEADS, -1)).transpose(1, 2) for part in self.to_heads(x).split(WIDTH, dim=-1)
        )
        if past is not None:
            past[0, :, :, -1:], past[1, :, :, -1:] = key, value
            key, value = past[0], past[1]
        attended = functional.scaled_dot_product_attention(query, key, value, is_causal=past is None)
        x = x + self.from_heads(attended.transpose(1, 2).flatten(2))
        return torch.add(x, self.feed_forward(x))


class Model(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.words, self.positions = nn.Embedding(WORDS, WIDTH), nn.Embedding(POSITIONS, WIDTH)
        self.layers = nn.ModuleList(Layer() for _ in range(LAYERS))
        self.norm = nn.LayerNorm(WIDTH)
        nn.init.normal_(self.words.weight, std=0.02)

    def forward(self, tokens: torch.Tensor, positions: torch.Tensor, past: torch.Tensor | None = None) -> torch.Tensor:
        x = self.words(tokens) + self.positions(positions)
        for index, layer in enumerate(self.layers):
            x = layer(x, None if past is None else past[index])
        return functional.linear(self.norm(x), self.words.weight)


def train(batch: int, length: int) -> Launches:
    model = Model().to(BF16)
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-5, fused=True)
    tokens, targets = torch.randint(WORDS, (batch, length)), torch.randint(WORDS, (batch * length,))
    positions = torch.arange(length)

    def step() -> None:
        torch.autograd.backward(functional.cross_entropy(model(tokens, positions).flatten(0, 1), targets))
        optimizer.step()
        optimizer.zero_grad()

    return step


def decode(batch: int, length: int) -> Launches:
    model = Model().to(BF16).requires_grad_(False)
    past = random(LAYERS, 2, batch, HEADS, length, WIDTH // HEADS)
    tokens, position = torch.randint(WORDS, (batch, 1)), torch.tensor([length - 1])
    return lambda: model(tokens, position, past).argmax(-1)


add("gpt2_training_2x512", train, 2, 512)
add("gpt2_decoding_1x512", decode, 1, 512)
