"""flan-t5-base with a low-rank adapter, reduced to what fitting needs: how likely each reply to a prompt is.

The replies to one prompt share a pass through the decoder, which the usual libraries cannot do.
"""

import math
import re
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn import functional

BLOCKS = 12
HEADS = 12
BUCKETS = 32
FAR = 128
START = 0
PADDING = -1
MASKED = -1e9
RANK = 4
# The encoder's first blocks stay as they are, which saves going back through them.
ADAPTED = re.compile(r"(decoder\.block\.\d+|encoder\.block\.([4-9]|1[01]))\..*\.(q|v|wi_0|wi_1)\.weight")


def padded(rows: list[list[int]], value: int) -> Tensor:
    # The processor's kernels are built anew for each shape, so lengths are rounded up.
    length = 4 * math.ceil(max(map(len, rows)) / 4)
    return torch.tensor([row + [value] * (length - len(row)) for row in rows])


class T5:
    def __init__(self, weights: Path) -> None:
        self.weights = load_file(weights)
        adapted = {name: it for name, it in self.weights.items() if ADAPTED.fullmatch(name)}
        # T5's matrices differ widely in size, so each learns in proportion to its own.
        self.scales = {name: float(it.std()) * math.sqrt(it.shape[1]) for name, it in adapted.items()}
        self.down = {name: torch.randn(RANK, it.shape[1]) / math.sqrt(it.shape[1]) for name, it in adapted.items()}
        self.up = {name: torch.zeros(it.shape[0], RANK) for name, it in adapted.items()}
        self.parameters = [it.requires_grad_() for it in [*self.down.values(), *self.up.values()]]
        is_linear = re.compile(r".*(\.(q|k|v|o|wi_0|wi_1|wo)|lm_head)\.weight").fullmatch
        self.weights |= {name: it.bfloat16() for name, it in self.weights.items() if is_linear(name)}

    def save_adapter(self, file: Path) -> None:
        tensors = {f"{name}.down": it for name, it in self.down.items()}
        tensors |= {f"{name}.up": it * self.scales[name] for name, it in self.up.items()}
        save_file({name: it.detach().bfloat16() for name, it in tensors.items()}, file)

    def likelihoods(self, prompts: list[list[int]], replies: list[list[list[int]]]) -> list[Tensor]:
        """For each prompt, the logarithm of the chance of each of its replies."""
        tokens = padded(prompts, PADDING)
        mask = (MASKED * (tokens == PADDING))[:, None, None]
        prompt = self.stack("encoder", tokens.clamp(min=0), mask, None)

        owners = padded([[index for index, reply in enumerate(its) for _ in reply] for its in replies], PADDING)
        is_seen = (owners[:, None] == owners[:, :, None]).tril()
        given = padded([[token for reply in its for token in [START, *reply[:-1]]] for its in replies], START)
        state = self.stack("decoder", given, (MASKED * ~is_seen)[:, None], (prompt, mask.bfloat16()))

        wanted = padded([[token for reply in its for token in reply] for its in replies], START)
        scores = self.linear(state, "lm_head").flatten(0, 1).float()
        chances = -functional.cross_entropy(scores, wanted.flatten(), reduction="none").view_as(wanted)
        totals = (owners[:, None] == torch.arange(max(map(len, replies)))[:, None]) * chances[:, None]
        return [total[: len(its)] for total, its in zip(totals.sum(2), replies, strict=True)]

    def stack(self, name: str, tokens: Tensor, mask: Tensor, prompt: tuple[Tensor, Tensor] | None) -> Tensor:
        state = self.weights["shared.weight"][tokens]
        bias = (self.position_bias(name, tokens.shape[1]) + mask).bfloat16()
        for block in range(BLOCKS):
            layer = f"{name}.block.{block}.layer"
            own = self.norm(state, f"{layer}.0.layer_norm")
            state = state + self.attention(own, own, bias, f"{layer}.0.SelfAttention")
            if prompt:
                own = self.norm(state, f"{layer}.1.layer_norm")
                state = state + self.attention(own, *prompt, f"{layer}.1.EncDecAttention")
            state = state + self.feed_forward(state, f"{layer}.{2 if prompt else 1}")
        return self.norm(state, f"{name}.final_layer_norm")

    def position_bias(self, stack: str, length: int) -> Tensor:
        ahead = torch.arange(length) - torch.arange(length)[:, None]
        buckets = BUCKETS // 2 if stack == "encoder" else BUCKETS
        distance, exact = ahead.abs(), buckets // 2
        shared = exact + ((distance.clamp(min=1) / exact).log() / math.log(FAR / exact) * exact).long()
        bucket = torch.where(distance < exact, distance, shared.clamp(max=buckets - 1))
        table = self.weights[f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
        return table[bucket + (BUCKETS - buckets) * (ahead > 0)].permute(2, 0, 1)

    def attention(self, state: Tensor, source: Tensor, bias: Tensor, name: str) -> Tensor:
        inputs = [self.linear(it, f"{name}.{part}") for it, part in [(state, "q"), (source, "k"), (source, "v")]]
        heads = [it.unflatten(2, (HEADS, -1)).transpose(1, 2) for it in inputs]
        mixed = functional.scaled_dot_product_attention(*heads, bias, scale=1.0)
        return self.linear(mixed.transpose(1, 2).flatten(2), f"{name}.o")

    def feed_forward(self, state: Tensor, layer: str) -> Tensor:
        own, name = self.norm(state, f"{layer}.layer_norm"), f"{layer}.DenseReluDense"
        gate = functional.gelu(self.linear(own, f"{name}.wi_0"), approximate="tanh")
        return self.linear(gate * self.linear(own, f"{name}.wi_1"), f"{name}.wo")

    def norm(self, state: Tensor, name: str) -> Tensor:
        return functional.rms_norm(state, state.shape[-1:], self.weights[f"{name}.weight"], 1e-6).bfloat16()

    def linear(self, state: Tensor, name: str) -> Tensor:
        name, rows = f"{name}.weight", state.flatten(0, 1)
        output = functional.linear(rows, self.weights[name])
        if name in self.up:
            thin = functional.linear(rows, self.down[name].bfloat16())
            output = torch.addmm(output, thin, (self.up[name] * self.scales[name]).bfloat16().t())
        return output.unflatten(0, state.shape[:2])
