include "lesson";
include "charts";

def issue($name): counter($name; "smsp__issue_active.avg.pct_of_peak_sustained_elapsed");
def stalled($name; $reason): counter($name; "smsp__warps_issue_stalled_" + $reason);

def claims:
  claim("one chain issues in about a quarter of the cycles"; issue("math_one_chain") | . > 20 and . < 30),
  claim("it waits for fixed latencies"; stalled("math_one_chain"; "wait") > 2 * stalled("math_one_chain"; "selected")),
  claim("more chains or more warps at least double the speed"; time("math_one_chain") > 2 * ([time("math_four_chains", "math_many_warps")] | max)),
  claim("so do more loads under way"; time("load_one_at_a_time") > 2 * ([time("load_four_at_a_time", "load_many_warps")] | max));
def ladders: [["math_one_chain", "math_four_chains", "math_many_warps"], ["load_one_at_a_time", "load_four_at_a_time", "load_many_warps"]];
def picture: against_hardware;
