include "lesson";
include "charts";

def names: "naive", "tiled", "register_blocked", "tensor_cores";
def global_loads($name): counter($name; "l1tex__t_requests_pipe_lsu_mem_global_op_ld");

def claims:
  claim("L1 limits the naive kernel"; kernel("naive").limiter == "l1"),
  claim("tiling cuts the global loads 16-fold"; global_loads("naive") == 16 * global_loads("tiled")),
  claim("each step is faster than the one before"; [time(names)] | falling);
def ladders: [[names]];

# A pass through L1 or shared memory has room for 128 bytes, so the time that they need is a count of bytes.
def picture:
  (2 * 1024 * 512 * 128) as $operations | (132 * 128 * 1980) as $bytes_per_us | (2 * $bytes_per_us / 1e6) as $peak
  | [compared[] as $row | $row + {intensity: ($operations / (kernel($row.name).bounds_us.l1 * $bytes_per_us))}] as $rows
  | [{name: "predicted", points: [$rows[] | [.intensity, $operations / .predicted / 1e6, .name]]},
     {name: "measured", points: [$rows[] | [.intensity, $operations / .measured / 1e6]]},
     {name: "roof, with FP32's peak", is_line: true, points: [[0.125, $peak / 16], [2, $peak], [8, $peak]]}]
  | curves("Roofline of an H100 SXM"; "operations for each byte of L1 and shared memory's bandwidth"; [0.125, 0.25, 0.5, 1, 2, 4, 8]; "TFLOP/s"; [2, 5, 10, 20, 50, 100]);
