"""Prints the tokens and masks that Atropos's own code gives for the conversations of a JSON file."""

import functools
import json
import sys

import transformers
from atroposlib.utils.tokenize_for_trainer import tokenize_for_trainer


def tokenize(job):
    tokenizer = getattr(transformers, job["loader"]).from_pretrained(job["tokenizer"])
    if "saveTo" in job:
        tokenizer.save_pretrained(job["saveTo"])
    # Atropos expects a list of ids, which transformers 5 gives only when asked.
    tokenizer.apply_chat_template = functools.partial(tokenizer.apply_chat_template, return_dict=False)
    return [
        tokenize_for_trainer(tokenizer, chat, train_on_all_assistant_turns=job["allTurns"])
        for chat in job["chats"]
    ]


with open(sys.argv[1], encoding="utf-8") as jobs:
    json.dump([tokenize(job) for job in json.load(jobs)], sys.stdout)
