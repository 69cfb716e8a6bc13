"""Learning the network, in PyTorch, and writing it as the arrays that the engine runs."""

import random
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, dropout

from explain.opinions.engines.rules.models.network import NEARNESS, NOTES, PRAISE, TERM, UNKNOWN
from scripts.opinion_models.lessons import Lesson

WIDTH, STATE, HIDDEN = 48, 48, 48
EPOCHS, BATCH, RATE = 7, 64, 4e-3
# The shares that are hidden in training, so that it leans on no one word, term or rule.
HIDDEN_WORDS, HIDDEN_TERMS, HIDDEN_CUES = 0.06, 0.5, 0.15


class Reader(nn.Module):
    def __init__(self, meanings: np.ndarray) -> None:
        super().__init__()
        self.meanings = torch.tensor(meanings)
        # Words are narrowed by one learned map, so that those never seen in training follow too.
        self.narrow = nn.Linear(meanings.shape[1], WIDTH, bias=False)
        self.lstm = nn.LSTM(WIDTH + NOTES, STATE, bidirectional=True)
        self.attention = nn.Linear(2 * STATE, 1, bias=False)
        self.hidden = nn.Linear(4 * STATE, HIDDEN)
        self.output = nn.Linear(HIDDEN, 2, bias=False)

    def forward(self, rows: Tensor, notes: Tensor) -> Tensor:
        distinct, places = rows.unique(return_inverse=True)
        vectors = nn.functional.embedding(places, self.narrow(self.meanings[distinct]))
        states, _ = self.lstm(torch.cat([dropout(vectors, 0.2, self.training), notes], dim=2))
        term = notes[..., TERM, None] / notes[..., TERM, None].sum(0)
        shares = term, self.attention(states).softmax(0)
        pooled = torch.cat([(share * states).sum(0) for share in shares], dim=1)
        return self.output(self.hidden(dropout(pooled, 0.2, self.training)).tanh())


def learn(lessons: list[Lesson], words: list[str], meanings: np.ndarray) -> Reader:
    torch.manual_seed(0)
    rng, reader = random.Random(0), Reader(meanings)
    rows = {word: row for row, word in enumerate(words)}
    batches = [batch for _ in range(EPOCHS) for batch in _batches(lessons, rng)]
    optimiser = torch.optim.AdamW(reader.parameters(), RATE, weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, len(batches), pct_start=0.1)
    for batch in batches:
        optimiser.zero_grad()
        _loss(reader(*_inputs(batch, rows)), batch).backward()
        nn.utils.clip_grad_norm_(reader.parameters(), 1.0)
        optimiser.step()
        schedule.step()
    return reader.eval()


def arrays(reader: Reader, words: list[str]) -> dict[str, np.ndarray]:
    named = {name: each.detach().numpy() for name, each in reader.named_parameters()}
    vectors = reader.meanings.numpy() @ named["narrow.weight"].T
    scale = abs(vectors).max() / 127

    def both(name: str) -> np.ndarray:
        """Both directions, with the gates in the engine's order: input, forget, output, update."""
        pair = np.stack([named[f"lstm.{name}_l0"], named[f"lstm.{name}_l0_reverse"]])
        gates = pair.reshape(2, 4, STATE, -1)[:, [0, 1, 3, 2]]
        return gates.reshape(2, 4 * STATE, -1).transpose(0, 2, 1)

    return {
        "words": np.frombuffer(" ".join(words).encode(), np.uint8),
        "vectors": (vectors / scale).round().astype(np.int8),
        "scale": scale,
        "input": both("weight_ih"),
        "recurrent": both("weight_hh"),
        "bias": both("bias_ih") + both("bias_hh"),
        "attention": named["attention.weight"][0],
        "hidden": named["hidden.weight"].T,
        "hidden_bias": named["hidden.bias"],
        "output": named["output.weight"].T,
    }


def _batches(lessons: list[Lesson], rng: random.Random) -> Iterator[list[Lesson]]:
    """Each of one length, so that none is padded."""
    by_length = defaultdict(list)
    for lesson in rng.sample(lessons, len(lessons)):
        by_length[len(lesson.context.words)].append(lesson)
    batches = [
        alike[start : start + BATCH]
        for alike in by_length.values()
        for start in range(0, len(alike), BATCH)
    ]
    yield from rng.sample(batches, len(batches))


def _inputs(batch: list[Lesson], rows: dict[str, int]) -> tuple[Tensor, Tensor]:
    words = torch.tensor([[rows.get(w, UNKNOWN) for w in each.context.words] for each in batch]).T
    notes = torch.tensor(np.stack([each.context.notes for each in batch], axis=1)).float()
    is_noun = torch.tensor([each.is_noun for each in batch])
    hidden = (notes[..., TERM] > 0) & is_noun & (torch.rand(len(batch)) < HIDDEN_TERMS)
    hidden |= torch.rand(words.shape) < HIDDEN_WORDS
    notes[:, torch.rand(len(batch)) < HIDDEN_CUES, PRAISE:NEARNESS] = 0
    return words.masked_fill(hidden, UNKNOWN), notes


def _loss(odds: Tensor, batch: list[Lesson]) -> Tensor:
    against, _, favour = torch.tensor([each.chances for each in batch]).unbind(1)
    sided = (against + favour).clamp(1e-6, 1)
    targets = torch.stack([favour / sided, sided], dim=1)
    shares = torch.stack([sided, torch.ones_like(sided)], dim=1)
    return binary_cross_entropy_with_logits(odds, targets, shares, reduction="sum") / BATCH
