"""A seed still draws the case that was measured under it."""

import unittest

from generated.cases import features_of
from generated.features import from_text
from models.cases import CASE_COUNT, case_of
from operators.families import operator_of
from operators.score import operator_columns
from sampling.tables import MEASUREMENTS, Tables

EVERY = 7


class Seeds(unittest.TestCase):
    def test_operators(self) -> None:
        stored = Tables(MEASUREMENTS / "h200", "operators").read("cases")
        self.assertGreater(len(stored), 1000)
        for case in stored[::EVERY]:
            drawn = {key: str(value) for key, value in operator_of(int(case["seed"])).items()}
            self.assertEqual(operator_columns(drawn), operator_columns(case))  # type: ignore[arg-type]

    def test_generated_kernels(self) -> None:
        stored = Tables(MEASUREMENTS / "h200", "generated").read("cases")
        self.assertGreater(len(stored), 1000)
        for case in stored[::EVERY]:
            self.assertEqual(features_of(int(case["seed"])), from_text(str(case["features"])))

    def test_models(self) -> None:
        stored = Tables(MEASUREMENTS / "h200", "models").read("cases")
        self.assertEqual(len(stored), CASE_COUNT)
        for case in stored:
            drawn = {key: str(value) for key, value in case_of(int(case["seed"])).items()}
            self.assertEqual(drawn, {key: case[key] for key in drawn})
