"""Pretrained models, which teach the small network. Nothing that ships runs them."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np
import torch
from nltk.corpus import wordnet
from torch import Tensor
from transformers import AutoModel, AutoModelForTokenClassification, AutoTokenizer

from explain.opinions.text import split_words
from scripts.opinion_models.examples import Example

JUDGE = "FacebookAI/roberta-base"
ENCODER = "sentence-transformers/all-mpnet-base-v2"
FROZEN = ("embeddings", *(f"layer.{layer}." for layer in range(5)))
BATCH, RATE = 16, 7e-5
DIMENSIONS = 256


class Teacher:
    """RoBERTa, tuned to say of each term whether it is blamed, only mentioned or praised."""

    def __init__(self) -> None:
        torch.manual_seed(0)
        self.tokenizer = AutoTokenizer.from_pretrained(JUDGE)
        self.model = AutoModelForTokenClassification.from_pretrained(JUDGE, num_labels=3)

    def learn(self, examples: list[Example]) -> None:
        rng = random.Random(0)
        written = [e for e in examples if e.source == "written"]
        reviews = [e for e in examples if e.source != "written" and e.terms and len(e.text) < 200]
        sided, unsided = ([e for e in reviews if (e.sign == 0) == is_0] for is_0 in (False, True))
        # The reviews' labels are the noisier, so it ends on more of the written sentences.
        rounds = (
            written + rng.sample(sided, 1500) + rng.sample(unsided, 400),
            written + rng.sample(sided, 500) + rng.sample(unsided, 200),
        )
        batches = [b for each in rounds for b in sorted(_batches(each), key=lambda _: rng.random())]
        for name, weight in self.model.named_parameters():
            weight.requires_grad = not any(part in name for part in FROZEN)
        optimiser = torch.optim.AdamW(self.model.parameters(), RATE, fused=True)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda step: min((step + 1) / 15, 1 - step / len(batches))
        )
        self.model.train()
        for batch in batches:
            classes = torch.tensor([sign + 1 for each in batch for *_, sign in each.terms])
            optimiser.zero_grad()
            torch.nn.functional.cross_entropy(self._odds(batch), classes).backward()
            torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
            optimiser.step()
            schedule.step()
        self.model.eval().to(torch.bfloat16)

    @torch.inference_mode()
    def judge(self, examples: list[Example]) -> Iterator[tuple[Example, list[list[float]]]]:
        """Each example, in no set order, with the three chances for each of its terms."""
        for batch in _batches(examples):
            chances = iter(self._odds(batch).softmax(1).tolist())
            yield from ((example, [next(chances) for _ in example.terms]) for example in batch)

    def _odds(self, batch: list[Example]) -> Tensor:
        texts = [example.text for example in batch]
        inputs = self.tokenizer(
            texts, return_tensors="pt", padding=True, return_offsets_mapping=True
        )
        starts, ends = inputs.pop("offset_mapping").unbind(2)
        with torch.autocast("cpu", torch.bfloat16):
            odds = self.model(**inputs).logits.float()
        return torch.stack(
            [
                odds[row, (ends[row] > start) & (starts[row] < end)].mean(0)
                for row, example in enumerate(batch)
                for start, end, _ in example.terms
            ]
        )


@torch.inference_mode()
def word_meanings(examples: list[Example], lexicon: Iterable[str]) -> tuple[list[str], np.ndarray]:
    """The network's words, and a vector for each. The first stands for all that are unknown."""
    tokenizer = AutoTokenizer.from_pretrained(ENCODER)
    model = AutoModel.from_pretrained(ENCODER).to(torch.bfloat16).eval()
    counts = Counter(word for example in examples for word in split_words(example.text))
    seen = {word for word, count in counts.items() if count >= 3}
    words = sorted({*seen, *lexicon, *filter(_is_ordinary, tokenizer.vocab)})
    sums = []
    for start in range(0, len(words), 256):
        inputs = tokenizer(words[start : start + 256], return_tensors="pt", padding=True)
        states = model(**inputs).last_hidden_state.float()
        sums.append((states * inputs["attention_mask"][..., None]).sum(1))
    return ["_", *words], condensed(torch.nn.functional.normalize(torch.cat(sums)).numpy())


def condensed(vectors: np.ndarray) -> np.ndarray:
    """Their main components, half whitened, under a row of zeros."""
    vectors = vectors - vectors.mean(0)
    variances, axes = np.linalg.eigh(vectors.T @ vectors)
    vectors = vectors @ axes[:, -DIMENSIONS:] / variances[-DIMENSIONS:] ** 0.25
    return np.vstack([np.zeros(DIMENSIONS), vectors / vectors.std()]).astype(np.float32)


def _is_ordinary(word: str) -> bool:
    """Whether WordNet has it as a word, and not only as a name."""
    return bool(re.fullmatch("[a-z]{3,}", word)) and any(
        (wordnet.morphy(word, sense.pos().replace("s", "a")) or word) in sense.lemma_names()
        for sense in wordnet.synsets(word)
    )


def _batches(examples: list[Example]) -> list[list[Example]]:
    ordered = sorted(examples, key=lambda example: len(example.text))
    return [ordered[start : start + BATCH] for start in range(0, len(ordered), BATCH)]
