include "lesson";
include "charts";

def spans: on("h100-sxm") | [(.kernels[] | .kind = "kernel"), .copies[]] | map(.stop_us = .start_us + .time_us);
def overlap($first; $second):
  spans as $all | any($all[] | select(.kind == $first) as $a | $all[] | select(.kind == $second)
                      | .start_us < $a.stop_us and $a.start_us < .stop_us; .);

def claims:
  claim("four streams save over a quarter of the time"; printed("4 streams") < 3 / 4 * printed("1 stream")),
  claim("the streams start in the order of the calls"; on("h100-sxm") | [.kernels[].start_us] | reverse | falling),
  claim("copies overlap kernels"; overlap("host_to_device"; "kernel")),
  claim("and the copies in the other direction"; overlap("host_to_device"; "device_to_host"));
def ladders: [["events:1 stream", "events:4 streams"]];
def picture:
  ["host_to_device", "kernel", "device_to_host"] as $kinds
  | spans | map(.kind as $kind | {row: "stream \(.stream)", series: ($kinds | index($kind)), start: .start_us, stop: .stop_us})
  | timeline("Predicted timeline on an H100 SXM"; ["copy in", "kernel", "copy out"]);
