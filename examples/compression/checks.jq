include "lesson";
include "charts";

def kib($name): .output | capture($name + ": (?<size>[0-9]+) KiB").size | tonumber;

def claims:
  claim("the packed image is under 40% of the raw one"; kib("read_packed") < 0.4 * kib("read_raw")),
  claim("decoding is slower than reading"; time("read_packed") > time("read_raw")),
  claim("but faster once the copy counts"; printed("read_raw") > 1.5 * printed("read_packed"));
def ladders: [["read_raw", "read_packed"], ["events:read_raw", "events:read_packed"]];
def picture: against_hardware;
