"""Removes near-copies with datatrove's four MinHash steps, at their default settings."""

import sys

from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.dedup import minhash
from datatrove.pipeline.readers import JsonlReader
from datatrove.pipeline.writers import JsonlWriter
from datatrove.utils.word_tokenizers import WordTokenizer


class SplitAtSpaces(WordTokenizer):
    """Faster than the default, spaCy. The text has lost its punctuation before it gets here."""

    def word_tokenize(self, text):
        return text.split()

    def sent_tokenize(self, text):
        raise NotImplementedError

    def span_tokenize(self, text):
        raise NotImplementedError


def main(cores: int, folder: str, words: str) -> None:
    tokenizer = {"language": SplitAtSpaces()} if words == "split" else {}
    reader = JsonlReader(folder, text_key="question")
    steps = [
        (cores, [reader, minhash.MinhashDedupSignature("signatures", **tokenizer)]),
        (minhash.MinhashConfig().num_buckets, [minhash.MinhashDedupBuckets("signatures", "buckets")]),
        (1, [minhash.MinhashDedupCluster("buckets", "remove")]),
        # Its default, gzip, is slower.
        (cores, [reader, minhash.MinhashDedupFilter("remove"), JsonlWriter("out/data", compression=None)]),
    ]
    for number, (tasks, pipeline) in enumerate(steps):
        LocalPipelineExecutor(
            pipeline, tasks=tasks, workers=min(tasks, cores), start_method="fork", logging_dir=f"logs/{number}"
        ).run()


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2], sys.argv[3])
