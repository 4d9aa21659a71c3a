include "lesson";
include "charts";

def sectors($name): counter($name; "l1tex__t_sectors_pipe_lsu_mem_global_op_ld");

def claims:
  claim("sorting fills the lanes"; lanes("forward_sorted") > 30 and lanes("forward_as_detected") < 24),
  claim("and more than halves the sectors"; sectors("forward_as_detected") > 2 * sectors("forward_sorted")),
  claim("shared atomics are over three times as fast as global ones"; time("back_global_atomics") > 3 * time("back_shared_atomics"));
def ladders: [["forward_as_detected", "forward_sorted"], ["back_global_atomics", "back_shared_atomics"]];
def picture: against_hardware;
