"""Trains a model on rollmill's exports in the working folder. Usage: run_trl.py MODEL FIGURES_FILE"""

import asyncio
import json
import sys

import torch
import verifiers.v1 as vf
from datasets import load_dataset
from transformers import AutoModelForCausalLM, AutoTokenizer
from trl import DPOConfig, DPOTrainer, GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

import rollmill_rewards
import rollmill_taskset

name, figures_file = sys.argv[1:]
COMMON = dict(
    output_dir="trained",
    use_cpu=True,
    bf16=False,
    gradient_checkpointing=False,
    per_device_train_batch_size=8,
    save_strategy="no",
    logging_steps=1,
    report_to="none",
    seed=1,
)


def load(path):
    return AutoModelForCausalLM.from_pretrained(path, dtype=torch.float32)


def train(trainer_class, model, export, config):
    data = load_dataset(export)
    trainer = trainer_class(model, args=config, train_dataset=data["train"], eval_dataset=data["test"], processing_class=tokenizer)
    before = trainer.evaluate()["eval_loss"]
    steps = trainer.train().global_step
    return {"before": before, "after": trainer.evaluate()["eval_loss"], "steps": steps}


def reinforce():
    rewards = []

    def reward(**given):
        rewards.extend(rollmill_rewards.trl_reward(**given))
        return rewards[-len(given["completions"]) :]

    config = GRPOConfig(**COMMON, max_steps=6, num_generations=4, max_completion_length=20, learning_rate=1e-6)
    trainer = GRPOTrainer(load("tuned"), reward, args=config, train_dataset=load_dataset("grpo")["train"], processing_class=tokenizer)
    steps = trainer.train().global_step
    moved = sum(entry.get("grad_norm", 0) > 0 for entry in trainer.state.log_history)
    return {"steps": steps, "rewards": len(rewards), "mean": sum(rewards) / len(rewards), "moved": moved}


def through_verifiers():
    task = next(iter(rollmill_taskset.RollmillTaskset(rollmill_taskset.RollmillConfig(path="verifiers"))))
    gold = json.loads(task.data.problem)["data"]["answer"]
    rewards = []
    for reply in (f"The answer is {gold}.", "The answer is 12345."):
        trace = vf.Trace(task=vf.TraceTask(type="RollmillTask", data=task.data), agent=vf.AgentInfo(config=vf.AgentConfig()), root_reply=reply)
        asyncio.run(task.score(trace))
        rewards.append(trace.reward)
    return rewards


figures = {"verifiers": through_verifiers()}
tokenizer = AutoTokenizer.from_pretrained(name)
tuned = load(name)
figures["sft"] = train(SFTTrainer, tuned, "sft", SFTConfig(**COMMON, max_steps=20, learning_rate=1e-4))
tuned.save_pretrained("tuned")
figures["dpo"] = train(DPOTrainer, load("tuned"), "dpo", DPOConfig(**COMMON, max_steps=6, learning_rate=5e-6))
figures["grpo"] = reinforce()
with open(figures_file, "w") as file:
    json.dump(figures, file)
