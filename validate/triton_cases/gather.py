"""Times the Triton cases that a card's tables lack, on the GPU at hand, into journals."""

import torch
import triton

from operators.gather import PASSES, TorchDevice
from sampling.tables import Tables, gathering_parser, write_setup
from sampling.timing import Recorder, Row, Timer, Work
from sampling.workers import gather
from triton_cases.calls import call_of
from triton_cases.cases import case_of


class TritonDevice(TorchDevice):
    def prepare(self, seed: int) -> tuple[Work, Row]:
        torch.cuda.manual_seed(seed)
        return call_of(case_of(seed))[0], {}


def main() -> None:
    parser = gathering_parser(__doc__)
    parser.add_argument("--count", type=int, default=4096, help="go through this many seeds at most")
    parser.add_argument("--workers", type=int, default=12)
    options = parser.parse_args()

    def make_timer() -> Timer:
        recorder = Recorder(options.recorder)
        return Timer(TritonDevice(options.workers), recorder, PASSES)

    stored = Tables(options.measurements / options.card, "triton").seeds()
    seeds = [seed for seed in range(options.count) if seed not in stored]
    write_setup(options.journals, f"PyTorch {torch.__version__}, Triton {triton.__version__}")
    gather(options.journals, seeds, make_timer, options.workers, options.seconds)


if __name__ == "__main__":
    main()
