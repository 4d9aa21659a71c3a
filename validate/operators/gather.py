"""Times operators that a card's tables lack, on the GPU at hand, into journals."""

import torch

from operators.calls import call_of
from operators.families import first_seeds, operator_of
from sampling.tables import Tables, gathering_parser, write_setup
from sampling.timing import OTHER_DATA_BYTES, Recorder, Row, Timer, Work
from sampling.workers import gather

PASSES = 5


class TorchDevice:
    case_limit_s = 25  # cuDNN may compile a kernel

    def __init__(self, workers: int) -> None:
        torch.set_num_threads(1)
        torch.set_default_device("cuda")
        torch.autograd.set_multithreading_enabled(False)
        self.other_data = torch.zeros(OTHER_DATA_BYTES // 4)
        self.share_bytes = torch.cuda.mem_get_info()[1] // workers
        # PyTorch keeps this block when it is freed, and cuts later tensors from it without calling the driver.
        torch.empty(self.share_bytes * 2 // 3, dtype=torch.uint8)

    def prepare(self, seed: int) -> tuple[Work, Row]:
        torch.cuda.manual_seed(seed)
        return call_of(operator_of(seed)), {}

    def is_full(self) -> bool:
        return torch.cuda.memory_allocated() > self.share_bytes // 2

    def synchronize(self) -> None:
        torch.cuda.synchronize()

    def fill_l2_with_other_data(self) -> None:
        self.other_data.sum()
        self.synchronize()


def main() -> None:
    parser = gathering_parser(__doc__)
    parser.add_argument("--count", type=int, default=40000, help="go through this many seeds at most")
    parser.add_argument("--workers", type=int, default=4)
    options = parser.parse_args()

    def make_timer() -> Timer:
        recorder = Recorder(options.recorder)
        return Timer(TorchDevice(options.workers), recorder, PASSES)

    stored = Tables(options.measurements / options.card, "operators").seeds()
    seeds = [seed for seed in first_seeds(options.count) if seed not in stored]
    # Asking PyTorch for cuDNN's version would start CUDA, which the forked workers could then not use.
    software = f"PyTorch {torch.__version__}, cuDNN {torch._C._cudnn.getVersionInt()}"
    write_setup(options.journals, software)
    gather(options.journals, seeds, make_timer, options.workers, options.seconds)


if __name__ == "__main__":
    main()
