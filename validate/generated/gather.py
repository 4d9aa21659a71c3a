"""Times the compiled cases that a card's tables lack, on the GPU at hand, into journals."""

import re
import subprocess
from pathlib import Path

from generated.cubins import compiled_seeds
from generated.device import DriverDevice
from sampling.tables import Tables, gathering_parser, write_setup
from sampling.timing import Record, Recorder, Timer
from sampling.workers import gather

PASSES = 5


class PlainNameRecorder(Recorder):
    """Names kernels as a case that is compiled alone does: kernel_0 for seed7_0."""

    def take(self) -> list[Record]:
        return [
            record._replace(launch=record.launch._replace(kernel="kernel_" + record.launch.kernel.split("_")[-1]))
            for record in super().take()
        ]


def main() -> None:
    parser = gathering_parser(__doc__)
    parser.add_argument("--cubins", type=Path, required=True, help="the folder that generated.cubins filled")
    options = parser.parse_args()

    def make_timer() -> Timer:
        recorder = PlainNameRecorder(options.recorder)
        return Timer(DriverDevice(options.cubins), recorder, PASSES)

    stored = Tables(options.measurements / options.card, "generated").seeds()
    seeds = [seed for seed in compiled_seeds(options.cubins) if seed not in stored]
    version = re.findall(r"V([\d.]+)", subprocess.check_output(["nvcc", "--version"], text=True))[0]
    write_setup(options.journals, f"nvcc {version}")
    gather(options.journals, seeds, make_timer, 1, options.seconds)


if __name__ == "__main__":
    main()
