"""Prints Math-Verify's verdicts on a file of cases, and its checks a CPU second."""

import json
import sys
import time

from math_verify import parse, verify

with open(sys.argv[1]) as lines:
    cases = [json.loads(line) for line in lines]


def check_all() -> list[bool]:
    return [verify(parse(case["answer"]), parse(case["reply"])) for case in cases]


def rate(seconds: float) -> float:
    started, checks = time.process_time(), 0
    while checks == 0 or time.process_time() - started < seconds:
        checks += len(check_all())
    return checks / (time.process_time() - started)


print(json.dumps({"cold": rate(0), "warm": rate(float(sys.argv[2])), "verdicts": check_all()}))
