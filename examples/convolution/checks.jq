include "lesson";
include "charts";

def cards: [.results[] | select(.kernels[0].method != "model")];
def batched: [.results[] | select(.kernels[0].method == "model")];

def claims:
  claim("the H100 is over eight times as fast as the GTX 480"; on("gtx480").time_us > 8 * on("h100-sxm").time_us),
  claim("and takes under a third of its energy"; on("gtx480").energy_j > 3 * on("h100-sxm").energy_j),
  claim("the T4 is slower than the V100 but thriftier"; on("t4").time_us > on("v100-sxm2").time_us and on("t4").energy_j < on("v100-sxm2").energy_j),
  claim("with a batch, the H100 beats the CPU and the TPU in time and in energy";
        batched | [min_by(.time_us).arch, min_by(.energy_j).arch] == ["h100-sxm", "h100-sxm"]);
def ladders: [];
def picture:
  [(cards[] | {name: .arch, values: [.time_us, .energy_j * 1e3]}), (compared[] | {name: "h100-sxm, measured", values: [.measured, null]}),
   (batched[] | {name: "\(.arch), 1 of 64", values: [.time_us / 64, .energy_j * 1e3 / 64]})]
  | bars("One image through the layer, predicted"; ["time in µs", "energy in mJ"]; true);
