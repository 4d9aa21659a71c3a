"""Embeddings, gathers, scatters, sorting and top-k."""

from functools import partial

import torch
from case import BF16, FP32, Launches, add, gradients_of, on_random, random
from torch.nn import functional


def embedding(words: int, width: int, tokens: int) -> Launches:
    return partial(functional.embedding, torch.randint(words, (tokens,)), random(words, width))


def embedding_backward(words: int, width: int, tokens: int) -> Launches:
    return gradients_of(partial(functional.embedding, torch.randint(words, (tokens,))), random(words, width))


def embedding_bag(words: int, width: int, bags: int, bag_size: int) -> Launches:
    table = random(words, width, dtype=FP32)
    return partial(functional.embedding_bag, torch.randint(words, (bags, bag_size)), table, mode="sum")


def index_add(nodes: int, width: int, edges: int) -> Launches:
    messages = random(edges, width, dtype=FP32)
    return partial(torch.zeros(nodes, width).index_add_, 0, torch.randint(nodes, (edges,)), messages)


def gather(rows: int, width: int, picks: int) -> Launches:
    return partial(torch.gather, random(rows, width, dtype=FP32), 1, torch.randint(width, (rows, picks)))


add("embedding_8192x768", embedding, 50257, 768, 8192, cold=True)
add("embedding_backward_2048x768", embedding_backward, 32000, 768, 2048)
add("embedding_bag_2048x20x128", embedding_bag, 1000000, 128, 2048, 20, cold=True)
add("index_add_30000x64", index_add, 10000, 64, 30000)
add("gather_2048x64", gather, 2048, 4096, 64)
add("sort_rows_64x1024", on_random, torch.sort, FP32, (64, 1024))
add("sort_fp32_100k", on_random, torch.sort, FP32, (100000,))
add("top_50_of_8x50257", on_random, partial(torch.topk, k=50), FP32, (8, 50257))
add("top_2_of_4096x64", on_random, partial(torch.topk, k=2), BF16, (4096, 64))
