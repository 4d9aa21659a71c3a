"""A tiny model of each common family, with random weights, and a batch for it."""

import timm
import torch
import transformers
from torch import nn

VOCABULARY, WIDTH, TOKENS, BATCH = 96, 128, 24, 2
TRANSFORMER = dict(
    vocab_size=VOCABULARY, hidden_size=WIDTH, intermediate_size=160, num_hidden_layers=2, num_attention_heads=2
)
DECODER = dict(TRANSFORMER, num_key_value_heads=1, pad_token_id=0, bos_token_id=1, eos_token_id=None)


def text(padded):
    tokens = torch.randint(3, VOCABULARY, (BATCH, TOKENS))
    mask = torch.ones_like(tokens)
    mask[0, :5] = not padded
    return dict(input_ids=tokens, attention_mask=mask)


def decoder(kind, padded=False, **sizes):
    config = transformers.AutoConfig.for_model(kind, **sizes)
    return transformers.AutoModelForCausalLM.from_config(config), text(padded)


def bert():
    return transformers.BertForMaskedLM(transformers.BertConfig(**TRANSFORMER)), text(padded=True)


def t5():
    config = transformers.T5Config(vocab_size=VOCABULARY, d_model=64, d_kv=32, d_ff=96, num_layers=1, num_heads=2)
    batch = text(padded=True)
    return transformers.T5ForConditionalGeneration(config), dict(batch, decoder_input_ids=batch["input_ids"][:, :8])


def vision(name, pixels=32, **sizes):
    return timm.create_model(name, num_classes=10, **sizes), dict(x=torch.randn(4, 3, pixels, pixels))


def resnet():
    model = timm.models.ResNet(timm.models.resnet.BasicBlock, (1, 1, 1, 1), channels=(8, 16, 16, 32), num_classes=10)
    return model, dict(x=torch.randn(4, 3, 64, 64))


class Recurrent(nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding = nn.Embedding(VOCABULARY, 32)
        self.lstm = nn.LSTM(32, 48, num_layers=2, batch_first=True, bidirectional=True)
        self.head = nn.Linear(96, VOCABULARY)

    def forward(self, input_ids, attention_mask):
        return self.head(self.lstm(self.embedding(input_ids))[0])


class Recommender(nn.Module):
    """In the style of DLRM: bags of embeddings and dense features meet in pairwise dot products."""

    def __init__(self):
        super().__init__()
        self.tables = nn.ModuleList(nn.EmbeddingBag(500, 16, mode=mode) for mode in ("sum", "mean", "sum"))
        self.bottom = nn.Sequential(nn.Linear(13, 32), nn.ReLU(), nn.Linear(32, 16))
        self.top = nn.Sequential(nn.Linear(16 + 6, 32), nn.ReLU(), nn.Linear(32, 2))

    def forward(self, dense, indices, offsets):
        dense = self.bottom(dense)
        features = torch.stack([dense, *(table(indices[i], offsets) for i, table in enumerate(self.tables))], 1)
        rows, columns = torch.triu_indices(4, 4, 1, device=dense.device)
        return self.top(torch.cat([dense, (features @ features.mT)[:, rows, columns]], 1))


def recommender():
    batch = dict(dense=torch.randn(16, 13), indices=torch.randint(500, (3, 80)), offsets=torch.arange(0, 80, 5))
    return Recommender(), batch


FAMILIES = {
    "llama": lambda: decoder("llama", **DECODER),
    "gpt2": lambda: decoder("gpt2", padded=True, **DECODER),
    "mixtral": lambda: decoder("mixtral", num_local_experts=4, **DECODER),
    "qwen3_moe": lambda: decoder(
        "qwen3_moe", padded=True, num_experts=4, num_experts_per_tok=2, moe_intermediate_size=32, **DECODER
    ),
    "bert": bert,
    "t5": t5,
    "vit": lambda: vision("vit_tiny_patch16_224", img_size=32, patch_size=8, embed_dim=64, num_heads=2, depth=2),
    "swin": lambda: vision(
        "swin_tiny_patch4_window7_224", img_size=32, window_size=4, embed_dim=16, depths=(2, 1), num_heads=(1, 2)
    ),
    "resnet": resnet,
    "efficientnet": lambda: vision("test_efficientnet", pixels=64),
    "convnext": lambda: vision("convnext_atto", depths=(1, 1, 1, 1), dims=(8, 16, 16, 32)),
    "lstm": lambda: (Recurrent(), text(padded=False)),
    "recommender": recommender,
}
