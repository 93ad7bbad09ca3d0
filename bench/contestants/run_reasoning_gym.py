"""Prints the problems that reasoning-gym makes in a CPU second, leaving out its start-up."""

import json
import sys
import time

import reasoning_gym

name, config, seconds = sys.argv[1], json.loads(sys.argv[2]), float(sys.argv[3])
dataset = reasoning_gym.create_dataset(name, seed=42, size=10**9, **config)
dataset[0]

started, made = time.process_time(), 0
while time.process_time() - started < seconds:
    made += 1
    assert dataset[made]["question"]
print(made / (time.process_time() - started))
