"""Rewards from `rollmill serve`, for TRL and verl. Copy this file; it needs only the standard library.

ROLLMILL_URL names the server, and ROLLMILL_TOKEN holds its token if it has one.
"""

import json
import os
import time
import urllib.error
import urllib.parse
import urllib.request

TRIES = 5
BATCH_BYTES = 32 * 1024 * 1024
BATCH_ROWS = 50_000


class RewardError(RuntimeError):
    """The server could not be reached, refused the request, or had no reward where one is needed."""


def _post(rows):
    url = os.environ.get("ROLLMILL_URL", "http://127.0.0.1:8765").rstrip("/")
    headers = {"Content-Type": "application/json"}
    if os.environ.get("ROLLMILL_TOKEN"):
        headers["Authorization"] = f"Bearer {os.environ['ROLLMILL_TOKEN']}"
    request = urllib.request.Request(f"{url}/score", json.dumps({"rows": rows}).encode(), headers)
    # A proxy cannot reach this machine's loopback, and must not be shown the token.
    is_local = urllib.parse.urlsplit(url).hostname in ("127.0.0.1", "localhost", "::1")
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({} if is_local else None))
    for attempt in range(TRIES):
        try:
            with opener.open(request, timeout=3600) as response:
                return json.load(response)["results"]
        except urllib.error.HTTPError as error:
            problem = f"HTTP {error.code}: {error.read().decode(errors='replace')}"
            if error.code < 500:
                break
        except OSError as error:
            problem = f"{error}. Is `rollmill serve` running?"
        if attempt + 1 < TRIES:
            time.sleep(2**attempt / 2)
    raise RewardError(f"{url}: {problem}")


def _text(reply):
    """Text as it stands, or the last assistant message with any reasoning in think tags."""
    if isinstance(reply, str):
        return reply
    last = next((message for message in reversed(reply) if message["role"] == "assistant"), {})
    reasoning = last.get("reasoning_content") or last.get("reasoning") or last.get("thinking")
    return (f"<think>{reasoning}</think>" if reasoning else "") + (last.get("content") or "")


def _batches(rows):
    """Positions of rows, in batches that fit a request and keep each problem's replies together."""
    groups = {}
    for position, row in enumerate(rows):
        groups.setdefault(row["problem"], []).append(position)
    batch, size = [], 0
    for positions in groups.values():
        added = sum(len(json.dumps(rows[position])) for position in positions)
        if batch and (size + added > BATCH_BYTES or len(batch) >= BATCH_ROWS):
            yield batch
            batch, size = [], 0
        batch += positions
        size += added
    if batch:
        yield batch


def score(problems, replies):
    """One result a reply. A problem is the JSON text that an export holds. A reward may be None."""
    rows = [{"problem": problem, "reply": _text(reply)} for problem, reply in zip(problems, replies, strict=True)]
    results = [None] * len(rows)
    for batch in _batches(rows):
        for position, result in zip(batch, _post([rows[position] for position in batch])):
            results[position] = result
    # That is a fault of the set-up, and would leave every step without a signal.
    for result in results:
        if result["error_type"] == "bad_row":
            raise RewardError(result["error"])
    return results


def required(result):
    """The reward, for a trainer that has no way to leave a rollout out."""
    if result["reward"] is not None:
        return result["reward"]
    if "ROLLMILL_UNSCORED" in os.environ:
        return float(os.environ["ROLLMILL_UNSCORED"])
    raise RewardError(f"{result['error']} To train on, set ROLLMILL_UNSCORED to the reward for such rows.")


def trl_reward(completions, problem, **_):
    """For TRL's `reward_funcs`, with an export in the format `prompt`."""
    return [result["reward"] for result in score(problem, completions)]


def compute_score_batch(solution_strs, ground_truths, **_):
    """For verl's batch reward manager, with an export in the format `verl`."""
    return [
        {"score": required(result), "unscored": float(result["reward"] is None)}
        for result in score(ground_truths, solution_strs)
    ]


def compute_score(solution_str, ground_truth, **_):
    """For verl's `custom_reward_function`."""
    return compute_score_batch([solution_str], [ground_truth])[0]
