"""Prints the types and rows that `datasets` finds in each folder."""

import json
import logging
import sys

import datasets

datasets.disable_progress_bars()


class Strict(logging.Handler):
    """`datasets` only warns of a card that it cannot use."""

    def emit(self, record):
        sys.exit(record.getMessage())


datasets.logging.get_logger().addHandler(Strict(logging.WARNING))


def type_of(feature):
    if isinstance(feature, dict):
        return {name: type_of(field) for name, field in feature.items()}
    if isinstance(feature, datasets.List):
        return [type_of(feature.feature)]
    return "json" if isinstance(feature, datasets.Json) else feature.dtype


def describe(folder):
    splits = datasets.load_dataset(folder)
    return {name: {"types": type_of(rows.features), "rows": list(rows)} for name, rows in splits.items()}


json.dump({folder: describe(folder) for folder in sys.argv[1:]}, sys.stdout, default=str)
