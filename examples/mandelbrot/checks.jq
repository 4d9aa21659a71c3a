include "lesson";
include "charts";

def claims:
  claim("more lanes are active when a warp's pixels are close"; [lanes("patches", "strips", "scattered")] | falling),
  claim("scattering the pixels more than doubles the instructions"; instructions("scattered") > 2 * instructions("strips")),
  claim("the scattered kernel is the slowest"; time("scattered") > 1.5 * ([time("strips", "patches")] | max)),
  claim("Amdahl's law promises less than Gustafson's";
        .output | capture("16384 workers: Amdahl +(?<a>[0-9.]+)x.*Gustafson +(?<g>[0-9.]+)x") | (.a | tonumber) < (.g | tonumber));
def ladders: [["scattered", "strips", "patches"]];
def picture: against_hardware;
