"""Asks each question through Curator, with its cache on."""

import json
import os
import sys

# Read on import. With these, nothing but the loopback server is contacted.
os.environ.update(
    TELEMETRY_ENABLED="false",
    CURATOR_VIEWER="false",
    LITELLM_LOCAL_MODEL_COST_MAP="true",
    HF_HUB_OFFLINE="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    CURATOR_DISABLE_RICH_DISPLAY="1",
)

# This points tiktoken at the vocabulary that litellm ships, which it would otherwise download.
import litellm.litellm_core_utils.default_encoding
from bespokelabs import curator
from datasets import Dataset


class Asker(curator.LLM):
    def prompt(self, input):
        return input["question"]

    def parse(self, input, response):
        return {**input, "reply": response}


def main(questions: str, url: str, concurrency: int) -> None:
    asker = Asker(
        model_name="bench",
        backend="openai",
        backend_params={
            "base_url": url,
            "api_key": "unused",
            "max_concurrent_requests": concurrency,
            "max_requests_per_minute": 10**8,
            "max_tokens_per_minute": 10**12,
        },
    )
    with open(questions) as lines:
        dataset = Dataset.from_list([json.loads(line) for line in lines])
    # The result is an Arrow file in its cache, so no further copy is written.
    replies = asker(dataset, working_dir="cache").dataset.data["reply"]
    with open("count.txt", "w") as count:
        count.write(str(len(replies) - replies.null_count))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]))
