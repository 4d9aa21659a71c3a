"""A seed still draws the Triton case that was measured under it, and a problem's options stay in one part."""

import unittest

from sampling.tables import MEASUREMENTS, Tables
from triton_cases.cases import case_of


class TritonSeeds(unittest.TestCase):
    def test_cases(self) -> None:
        stored = Tables(MEASUREMENTS / "h200", "triton").read("cases")
        self.assertGreater(len(stored), 1000)
        parts: dict[object, object] = {}
        for case in stored:
            drawn = {key: str(value) for key, value in case_of(int(case["seed"])).items()}
            self.assertEqual(drawn, {key: case[key] for key in drawn})
            self.assertEqual(parts.setdefault(case["problem"], case["part"]), case["part"])
