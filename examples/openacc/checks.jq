include "lesson";
include "charts";

def launch($name): first(.results[] | launches($name)[]);

def claims:
  claim("the compiler's own choice has blocks of one warp"; launch("as_it_comes").block == [32, 1, 1]),
  claim("naming gangs and lanes is faster, and CUDA faster still"; [launch("as_it_comes", "gang_per_row", "smooth").time_us] | falling),
  claim("the copies take over ten times as long as the kernels"; .results[0] | ([.copies[].time_us] | add) > 10 * .time_us);
def ladders: [["as_it_comes", "gang_per_row", "smooth"]];
def picture: against_hardware;
