"""Scores each rollout with two forward passes, and prints the seconds that took and each pair of means."""

import json
import sys
import time

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

folder, precision, threads, path = sys.argv[1:]
torch.set_num_threads(int(threads))
tokenizer = AutoTokenizer.from_pretrained(folder)
model = AutoModelForCausalLM.from_pretrained(folder, dtype=getattr(torch, precision))


@torch.inference_mode()
def mean_logprob(context: str, target: str) -> float:
    first = len(tokenizer(context).input_ids)
    ids = tokenizer(context + target, return_tensors="pt").input_ids
    logits = model(ids, use_cache=False).logits[0, first - 1 : -1]
    return -torch.nn.functional.cross_entropy(logits.float(), ids[0, first:]).item()


with open(path) as lines:
    rollouts = [json.loads(line) for line in lines]

mean_logprob("The sky is", " blue today.")
started = time.perf_counter()
means = [[mean_logprob(row[frame], row["scored"]) for frame in ("base", "reasoned")] for row in rollouts]
print(json.dumps({"seconds": time.perf_counter() - started, "means": means}))
