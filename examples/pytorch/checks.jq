include "lesson";
include "charts";

def fp32($arch): first(.results[:4][] | select(.arch == $arch));
def bf16($arch): first(.results[4:][] | select(.arch == $arch));
def gain($arch): fp32($arch).time_us / bf16($arch).time_us;
def products_share: ([.kernels[] | select(.torch_operator | IN("aten::linear", "AddmmBackward0")).time_us] | add) / .time_us;

def claims:
  claim("in FP32 the L40S beats the A100"; fp32("l40s").time_us < fp32("a100-sxm-80gb").time_us),
  claim("the A100 gains most from BF16"; gain("a100-sxm-80gb") == ([gain(.results[:4][].arch)] | max)),
  claim("the L4 meets the target only in BF16"; fp32("l4").time_us > 10000 and bf16("l4").time_us < 10000),
  claim("it then needs less energy than any card in FP32"; bf16("l4").energy_j < ([.results[:4][].energy_j] | min)),
  claim("the linear layers take over 90% of the A100's time in FP32, and less in BF16";
        (fp32("a100-sxm-80gb") | products_share) > 0.9 and (bf16("a100-sxm-80gb") | products_share) < 0.9);
def ladders: [];
def picture:
  [(.results[:4][].arch as $arch | {name: $arch, values: [fp32($arch).time_us, bf16($arch).time_us]}),
   (compared[] | {name: "h100-sxm, measured", values: [.measured, null]})]
  | map(.values |= map(if . then . / 1000 else . end)) | bars("One training step in ms, predicted"; ["FP32", "BF16"]; false);
