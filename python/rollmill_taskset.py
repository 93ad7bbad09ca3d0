"""A verifiers taskset, as prime-rl trains on, over an export in the format `verifiers`. Keep it beside rollmill_rewards.py."""

import asyncio

import verifiers.v1 as vf
from datasets import load_dataset

import rollmill_rewards

__all__ = ["RollmillTaskset"]


class RollmillData(vf.TaskData):
    problem: str


class RollmillTask(vf.Task[RollmillData]):
    @vf.reward
    async def rollmill(self, trace: vf.Trace) -> float:
        """Without a reward it raises, and verifiers records the rollout as failed."""
        last = trace.assistant_messages[-1] if trace.assistant_messages else None
        reply = {"role": "assistant", "content": trace.last_reply, "reasoning": getattr(last, "reasoning_content", None)}
        [result] = await asyncio.to_thread(rollmill_rewards.score, [self.data.problem], [[reply]])
        return rollmill_rewards.required(result)


class RollmillConfig(vf.TasksetConfig):
    path: str = "out/verifiers"
    split: str = "train"


class RollmillTaskset(vf.Taskset[RollmillTask, RollmillConfig]):
    def load(self):
        for row in load_dataset(self.config.path, split=self.config.split):
            yield RollmillTask(RollmillData(prompt=row["prompt"], problem=row["info"]), self.config.task)
