"""The two kinds of model that neither `transformers` nor `timm` has."""

import torch
from torch import nn

WORDS = 33278  # as in WikiText-2
DENSE_FEATURES = 13
TABLE_ROWS = (1_000_000, 400_000, 100_000, 50_000, 10_000, 2_000, 300, 20)


class LanguageLSTM(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(WORDS, width)
        self.dropout = nn.Dropout(0.2)
        self.lstm = nn.LSTM(width, width, num_layers=2, batch_first=True)
        self.output = nn.Linear(width, WORDS)

    def forward(self, words: torch.Tensor) -> torch.Tensor:
        states, _ = self.lstm(self.dropout(self.embedding(words)))
        return self.output(self.dropout(states)).flatten(0, 1)


def perceptron(*widths: int) -> nn.Sequential:
    pairs = zip(widths, widths[1:], strict=False)
    return nn.Sequential(*(layer for pair in pairs for layer in (nn.Linear(*pair), nn.ReLU())))


class Recommender(nn.Module):
    """As DLRM: a bag of embeddings for each sparse feature, and the dot products of all pairs of features."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.tables = nn.ModuleList(nn.EmbeddingBag(rows, width, mode="sum") for rows in TABLE_ROWS)
        self.bottom = perceptron(DENSE_FEATURES, 512, 256, width)
        self.register_buffer("pairs", torch.tril_indices(len(TABLE_ROWS) + 1, len(TABLE_ROWS) + 1, -1))
        self.top = nn.Sequential(perceptron(width + self.pairs.shape[1], 1024, 512, 256), nn.Linear(256, 2))

    def forward(self, dense: torch.Tensor, *bags: torch.Tensor) -> torch.Tensor:
        features = [self.bottom(dense), *(table(bag) for table, bag in zip(self.tables, bags, strict=True))]
        stacked = torch.stack(features, dim=1)
        products = torch.bmm(stacked, stacked.transpose(1, 2))
        return self.top(torch.cat([features[0], products[:, self.pairs[0], self.pairs[1]]], dim=1))
