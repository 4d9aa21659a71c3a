# Small SVG charts.
include "lesson";

def colour($index): ["#2a6fb0", "#d9822b", "#3d9a50", "#8a5fb0", "#c04848", "#777777"][$index % 6];
def tenths: (. * 10 | round) / 10;
def text($x; $y; $anchor; $words): "<text x=\"\($x | tenths)\" y=\"\($y | tenths)\" text-anchor=\"\($anchor)\">\($words | @html)</text>";
def box($x; $y; $width; $height; $fill):
  "<rect x=\"\($x | tenths)\" y=\"\($y | tenths)\" width=\"\($width | tenths)\" height=\"\($height)\" fill=\"\($fill)\"/>";
def path($points; $stroke):
  "<polyline fill=\"none\" stroke=\"\($stroke)\" stroke-width=\"1.5\" points=\"\($points | map(map(tenths) | join(",")) | join(" "))\"/>";

def legend($names): $names | to_entries[] | box(110 + 150 * .key; 32; 10; 10; colour(.key)), text(125 + 150 * .key; 41; "start"; .value);

def chart($title; $height; parts):
  ["<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"720\" height=\"\($height)\" font-family=\"sans-serif\" font-size=\"12\">",
   box(0; 0; 720; $height; "white"), "<g font-size=\"14\" font-weight=\"bold\">\(text(12; 20; "start"; $title))</g>", parts, "</svg>"]
  | join("\n");

# Rows are {name, values}, with a value or null for each series. Each series has its own scale if `$apart`.
def bars($title; $series; $apart):
  . as $rows | (13 * ($series | length) + 10) as $pitch
  | chart($title; 60 + $pitch * length; legend($series),
      (to_entries[] | (54 + $pitch * .key) as $top
       | text(162; $top + $pitch / 2 - 1; "end"; .value.name),
         (.value.values | to_entries[] | select(.value) | .key as $index
          | (490 * .value / ([$rows[].values | if $apart then .[$index] else .[] end] | max)) as $width
          | box(170; $top + 13 * .key; $width; 12; colour(.key)), text(174 + $width; $top + 13 * .key + 10; "start"; .value | rounded | tostring))));

def rows_against_hardware:
  map({name: (.name + if .method == "events" then " (events)" else "" end), values: [.predicted, .measured]})
  | bars("Time on an H100 SXM, in µs"; ["predicted", "measured"]; false);
def against_hardware: compared | rows_against_hardware;

# Series are {name, points: [[x, y, label]], is_line}. Both axes are logarithmic, and span their ticks.
def curves($title; $x_name; $x_ticks; $y_name; $y_ticks):
  def share($ticks): (. / $ticks[0] | log) / ($ticks[-1] / $ticks[0] | log);
  def x: 80 + 590 * share($x_ticks);
  def y: 320 - 260 * share($y_ticks);
  chart($title; 370; legend(map(.name)), text(375; 360; "middle"; $x_name), text(12; 44; "start"; $y_name),
    ($x_ticks[] | path([[x, 60], [x, 320]]; "#e4e4e4"), text(x; 337; "middle"; tostring)),
    ($y_ticks[] | path([[80, y], [670, y]]; "#e4e4e4"), text(72; y + 4; "end"; tostring)),
    (to_entries[] | colour(.key) as $colour | .value | .points |= map([(.[0] | x), (.[1] | y), .[2]])
     | (select(.is_line) | path(.points | map(.[:2]); $colour)),
       (.points[] | box(.[0] - 3; .[1] - 3; 6; 6; $colour), (select(.[2]) | text(.[0] + 7; .[1] + 4; "start"; .[2])))));

# Spans are {row, series, start, stop}, in µs.
def timeline($title; $series):
  (map(.row) | unique) as $rows | (map(.stop) | max) as $last
  | chart($title; 80 + 22 * ($rows | length); legend($series),
      ($rows | to_entries[] | text(162; 68 + 22 * .key; "end"; .value)),
      text(170; 72 + 22 * ($rows | length); "start"; "0"), text(700; 72 + 22 * ($rows | length); "end"; "\($last | rounded) µs"),
      (.[] | .row as $row
       | box(170 + 530 * .start / $last; 56 + 22 * ($rows | index($row)); [530 * (.stop - .start) / $last - 0.5, 1] | max; 16; colour(.series))));
