"""The fitter, on times that the shipped constants predict, so that the right answer has no error at all."""

import os
import tempfile
import unittest
from pathlib import Path

import numpy as np
from fit.bridge import Model
from fit.run import mape_percent, with_values
from fit.solve import fit, fit_leaving_out_cards

GPUS = ["a100-sxm-80gb", "h100-sxm"]


def made_up_model():
    sizes = np.random.default_rng(1).integers(1, 64, (80, 3)) * 128
    rows = [f"gemm,{gpu},bf16,{m},{n},{k},profiler,1" for gpu in GPUS for m, n, k in sizes]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "made-up.csv").write_text("\n".join(["op,gpu,dtype,m,n,k,timing,time_us", *rows]))
        model = Model(Path(os.environ["FIT_BRIDGE"]), [Path(folder)])
    model.measured_us = model.ratios(model.shipped, np.arange(len(rows)))
    return model


class FitTest(unittest.TestCase):
    def test_a_fit_finds_its_way_back_from_a_perturbed_start(self):
        model = made_up_model()
        most = np.array([constant.most for constant in model.constants])
        start = np.minimum(model.shipped * np.exp(np.random.default_rng(2).normal(0, 0.3, len(most))), most)
        fitted = fit(model, start)
        self.assertGreater(mape_percent(model, start), 10)
        self.assertLess(mape_percent(model, fitted), 2)
        self.assertTrue(all(fitted <= most * (1 + 1e-12)))

    def test_the_times_of_a_card_do_not_reach_the_fit_that_leaves_it_out(self):
        model = made_up_model()
        before = fit_leaving_out_cards(model, model.shipped)
        model.measured_us[model.gpus == GPUS[0]] *= 1.3
        after = fit_leaving_out_cards(model, model.shipped)
        np.testing.assert_allclose(after[GPUS[0]], before[GPUS[0]])
        self.assertFalse(np.allclose(after[GPUS[1]], before[GPUS[1]], rtol=0.05))

    def test_writing_changes_only_the_fitted_value(self):
        line = 'CONSTANT(launch, ALL, {}, 1, ANY, "Scales, by 2")\n'
        self.assertEqual(with_values(line.format(2), ["launch"], [0.125]), line.format(0.125))
