include "lesson";
include "charts";

def claims:
  claim("the H100 gains much less than its twelvefold arithmetic"; on("orin-agx").time_us / on("h100-sxm").time_us | . > 1 and . < 8),
  claim("the H100 takes the most energy"; .results | max_by(.energy_j).arch == "h100-sxm"),
  claim("the last two kernels take under 3 us each"; [time("pool", "classify")] | max < 3),
  claim("the T4 and the H100 meet the deadline, and the Orin does not"; [printed_times("frame") < 100] == [false, true, true]);
def ladders: [["conv1", "conv2", "conv3"]];
def picture:
  [(.results[] | {name: .arch, values: [.time_us, .energy_j * 1e3]}), {name: "h100-sxm, measured", values: [(compared | map(select(.method == "kernel").measured) | add), null]}]
  | bars("The five kernels of one frame, predicted"; ["GPU time in µs", "energy in mJ"]; true);
