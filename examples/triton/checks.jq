include "lesson";
include "charts";

# What the script printed after each "TITLE: ", for the L4 and then for the H100.
def said($title): [.output | split("\n")[] | select(startswith($title + ": ")) | ltrimstr($title + ": ")];
def tilings: ["32x32x32", "64x64x64", "128x128x32", "128x128x64", "128x256x64"];

def claims:
  claim("the product is right on both cards"; said("multiply") == ["correct", "correct"]),
  claim("the L4 chooses a tile of 128 x 128, and the H100 a smaller one"; said("chosen") | (.[0] | startswith("128x128")) and .[1] == "64x64x64"),
  claim("the largest tiling fits only the H100"; said("128x256x64") | .[0] == "does not fit" and (.[1] | endswith(" us")));
def ladders: [];
def picture:
  [tilings[] as $name | {$name, values: said($name) | map(rtrimstr(" us") | tonumber? // null)}]
  | bars("A product of 1024 x 1024 matrices in µs, as the autotuner timed it"; ["L4", "H100"]; false);
