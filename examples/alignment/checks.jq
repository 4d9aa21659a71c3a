include "lesson";
include "charts";

def gain($arch): on($arch) | launches("dpx")[0].time_us / launches("dpx_halves")[0].time_us;

def claims:
  claim("DPX saves instructions"; instructions("dpx") < instructions("no_dpx")),
  claim("two halves need about half of them"; instructions("dpx_halves") / instructions("dpx") | . > 0.4 and . < 0.6),
  claim("the halves pay on the H100, and not on the A100"; gain("h100-sxm") > 1.05 and gain("a100-sxm-80gb") < 1);
def ladders: [["no_dpx", "dpx", "dpx_halves"]];
def picture: against_hardware;
