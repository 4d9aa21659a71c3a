include "lesson";
include "charts";

def fp32($arch): first(.results[:6][] | select(.arch == $arch)).time_us;
def bf16($arch): [.results[6:][] | select(.arch == $arch)][0].time_us;

def claims:
  claim("in FP32 the L40S beats the A100"; fp32("l40s") < fp32("a100-sxm-80gb")),
  claim("the A100 gains over three times as much from BF16 as the A10G"; fp32("a100-sxm-80gb") / bf16("a100-sxm-80gb") > 3 * fp32("a10g") / bf16("a10g")),
  claim("the L4 meets the target only in BF16"; fp32("l4") > 10000 and bf16("l4") < 10000);
def ladders: [];
def picture:
  [(.results[:6][].arch as $arch | {name: $arch, values: [fp32($arch), bf16($arch)]}), (compared[] | {name: "h100-sxm, measured", values: [.measured, null]})]
  | map(.values |= map(if . then . / 1000 else . end)) | bars("One training step in ms, predicted"; ["FP32", "BF16"]; false);
