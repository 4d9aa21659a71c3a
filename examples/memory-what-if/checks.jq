include "lesson";
include "charts";

def sizes: 5, 10, 20, 35, 50;
def second($name; $mib; $bandwidth):
  first(.results[] | select(.set == {"l2.size": "\($mib)MiB", "dram.bandwidth": $bandwidth})) | launches($name)[1].time_us;
def gain_from_bandwidth($name; $mib): second($name; $mib; "1TB/s") / second($name; $mib; "3352GB/s");

def claims:
  claim("with a small L2, bandwidth matters"; [gain_from_bandwidth("attention", "spmv"; 5)] | min > 1.5),
  claim("with a large one it does not"; [gain_from_bandwidth("attention", "spmv"; 50)] | max < 1.1),
  claim("20 MiB is enough for the attention, but not for the matrix"; gain_from_bandwidth("attention"; 20) < 1.1 and gain_from_bandwidth("spmv"; 20) > 1.5);
def ladders: [["attention", "spmv"]];
def picture:
  [("attention", "spmv") as $name | ("1TB/s", "3352GB/s") as $bandwidth
   | {name: "\($name), \($bandwidth)", is_line: true, points: [sizes as $mib | [$mib, second($name; $mib; $bandwidth)]]}]
  | curves("Predicted time of the second run on a changed H100"; "L2 in MiB"; [sizes]; "µs"; [2, 5, 10, 20, 50]);
