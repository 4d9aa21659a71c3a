include "lesson";
include "charts";

def per_store($name): counter($name; "l1tex__t_sectors_pipe_lsu_mem_global_op_st") / counter($name; "l1tex__t_requests_pipe_lsu_mem_global_op_st");
def conflicts($name): counter($name; "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld");

def claims:
  claim("the naive store takes 32 sectors a request, and the tiled one 4"; per_store("naive") == 32 and per_store("tiled") == 4),
  claim("each read of a tile's column has 31 conflicts"; conflicts("tiled") == 31 * 2048 * 2048 / 32),
  claim("padding removes the bank conflicts"; conflicts("padded") == 0),
  claim("each step is faster than the one before"; [time("naive", "tiled", "padded")] | falling);
def ladders: [["copy", "naive", "tiled", "padded"]];
def picture: against_hardware;
