"""Asks each question through datatrove, with checkpoints on."""

import sys
from pathlib import Path

from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.inference.run_inference import InferenceConfig, InferenceRunner
from datatrove.pipeline.readers import JsonlReader
from datatrove.pipeline.writers import JsonlWriter


async def ask(document, generate):
    result = await generate({"messages": [{"role": "user", "content": document.text}]})
    return result.text


def main(questions: Path, url: str, concurrency: int) -> None:
    config = InferenceConfig(
        server_type="endpoint",
        model_name_or_path="bench",
        endpoint_url=url.removesuffix("/v1"),
        max_concurrent_generations=concurrency,
    )
    reader = JsonlReader(str(questions.parent), glob_pattern=questions.name, text_key="question")
    # Its default, gzip, is slower.
    writer = JsonlWriter("out", output_filename="${rank}_${chunk_index}.jsonl", compression=None)
    runner = InferenceRunner(ask, config, writer, checkpoints_local_dir=str(Path("checkpoints").resolve()))
    # datatrove shares out work by file, so one file is one task.
    LocalPipelineExecutor([reader, runner], tasks=1, logging_dir="logs").run()


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
