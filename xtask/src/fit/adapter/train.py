"""Fits the adapter to some lessons, and prints the likelihoods that it then gives the replies of those held out.

usage: train.py WEIGHTS LESSONS.json ADAPTER
"""

import json
import random
import sys
from dataclasses import dataclass
from pathlib import Path

import torch
from t5 import T5
from torch import Tensor

EPOCHS = 2
BATCH = 12
RATE = 1e-3
WARM_UP_STEPS = 30
# The model is judged together with the first networks, so that it learns most from what those get wrong.
ODDS_WEIGHT = 0.5
# This keeps a right reply likely in itself, and not only likelier than the others.
LIKELIHOOD_WEIGHT = 0.3
# An epoch sees only this share of the lessons whose answer the first networks give these odds, as a logarithm.
EASY_SHARE = 0.35
EASY_ODDS = 2.0


@dataclass
class Lesson:
    prompt: list[int]
    # The last reply is the one for no answer.
    replies: list[list[int]]
    odds: list[float]
    right: list[bool]
    is_held_out: bool

    def is_easy(self) -> bool:
        best, second = sorted(zip(self.odds, self.right, strict=True), reverse=True)[:2]
        return best[1] and best[0] - second[0] > EASY_ODDS

    def loss(self, likelihoods: Tensor) -> Tensor:
        right = torch.tensor(self.right)
        together = (likelihoods + ODDS_WEIGHT * torch.tensor(self.odds)).log_softmax(0)
        return -together[right].logsumexp(0) - LIKELIHOOD_WEIGHT * likelihoods[right].logsumexp(0)


def batches(lessons: list[Lesson]) -> list[list[Lesson]]:
    """Lessons of like lengths go together, since a batch is padded to its longest."""
    ordered = sorted(lessons, key=lambda it: (len(it.prompt) // 12, sum(map(len, it.replies)) + 6 * random.random()))
    return [ordered[start : start + BATCH] for start in range(0, len(ordered), BATCH)]


def read(model: T5, batch: list[Lesson]) -> list[tuple[Lesson, Tensor]]:
    return list(zip(batch, model.likelihoods([it.prompt for it in batch], [it.replies for it in batch]), strict=True))


def fit(model: T5, lessons: list[Lesson]) -> None:
    steps: list[list[Lesson]] = []
    for _ in range(EPOCHS):
        epoch = batches([it for it in lessons if not it.is_easy() or random.random() < EASY_SHARE])
        steps += random.sample(epoch, len(epoch))
    optimiser = torch.optim.AdamW(model.parameters, fused=True)
    recent = 0.0
    for step, batch in enumerate(steps, 1):
        optimiser.param_groups[0]["lr"] = RATE * min(step / WARM_UP_STEPS, 1 - step / len(steps))
        loss = sum(lesson.loss(likelihoods) for lesson, likelihoods in read(model, batch))
        optimiser.zero_grad()
        torch.autograd.backward(loss / BATCH)
        torch.nn.utils.clip_grad_norm_(model.parameters, 1.0)
        optimiser.step()
        recent += float(torch.detach(loss)) / BATCH
        if step % 25 == 0:
            print(f"step {step} of {len(steps)}: loss {recent / 25:.3f}", file=sys.stderr)
            recent = 0.0


def main(weights: Path, file: Path, adapter: Path) -> None:
    random.seed(0)
    torch.manual_seed(0)
    model, lessons = T5(weights), [Lesson(**it) for it in json.loads(file.read_bytes())]
    fit(model, [it for it in lessons if not it.is_held_out])
    model.save_adapter(adapter)
    held_out = [it for it in lessons if it.is_held_out]
    with torch.no_grad():
        found = {id(lesson): its.tolist() for batch in batches(held_out) for lesson, its in read(model, batch)}
    print(json.dumps([found[id(it)] for it in held_out]))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
