include "lesson";
include "charts";

def apart: [launches("add_bias", "activate", "normalize")[]];
def sectors: map(.counters["lts__t_sectors_srcunit_tex.sum"]) | add;

def claims:
  claim("fusing at least halves the time on both cards"; all(.results[]; (apart | map(.time_us) | add) > 2 * launches("fused")[0].time_us)),
  claim("it moves about a third of the bytes"; on("h100-sxm") | (launches("fused") | sectors) / (apart | sectors) | . > 0.3 and . < 0.37),
  claim("DRAM limits the T4"; on("t4") | all(.kernels[]; .limiter == "dram"));
def ladders: [["add_bias", "activate", "normalize", "fused"]];
def picture:
  compared | [.[:3][], {name: "these three together", predicted: (.[:3] | map(.predicted) | add), measured: (.[:3] | map(.measured) | add)}, .[3]]
  | rows_against_hardware;
