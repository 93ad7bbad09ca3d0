"""Asks each question through datatrove, with checkpoints on."""

import sys
from itertools import islice
from pathlib import Path

from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.inference.run_inference import InferenceConfig, InferenceRunner
from datatrove.pipeline.readers import JsonlReader
from datatrove.pipeline.writers import JsonlWriter


async def ask(document, generate):
    result = await generate({"messages": [{"role": "user", "content": document.text}]})
    return result.text


def main(tasks: int, questions: Path, url: str, concurrency: int) -> None:
    config = InferenceConfig(
        server_type="endpoint",
        model_name_or_path="bench",
        endpoint_url=url.removesuffix("/v1"),
        max_concurrent_generations=concurrency // tasks,
    )
    reader = JsonlReader(str(questions.parent), glob_pattern=questions.name, text_key="question")

    # The reader shares out whole files, which would leave all tasks but one idle.
    def read_share(_data, rank, world_size):
        return islice(reader.run(), rank, None, world_size)

    # Its default, gzip, is slower.
    writer = JsonlWriter("out", output_filename="${rank}_${chunk_index}.jsonl", compression=None)
    runner = InferenceRunner(ask, config, writer, checkpoints_local_dir=str(Path("checkpoints").resolve()))
    LocalPipelineExecutor([read_share, runner], tasks=tasks, start_method="fork", logging_dir="logs").run()


if __name__ == "__main__":
    main(int(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], int(sys.argv[4]))
