include "lesson";
include "charts";

def flat: on("h100-sxm").kernels[0];

def claims:
  claim("the device launches about three hundred kernels"; on("h100-sxm").kernels | length | . > 250 and . < 350),
  claim("subdividing computes fewer pixels";
        (on("h100-sxm") | launches("every_pixel")[1:] | map(.warp_instructions) | add) < 0.8 * flat.warp_instructions),
  claim("but at this size it is slower"; printed("subdivided") > printed("flat"));
def ladders: [["events:flat", "events:subdivided"]];
def picture: against_hardware;
