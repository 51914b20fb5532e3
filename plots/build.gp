# A panel of bars for each Heading[]. Reads $builds, Name[], and the picture's Width in pixels.
array Most[|Heading|]
do for [panel = 1:|Heading|] {
    stats $builds using panel nooutput
    Most[panel] = STATS_max
}

longest = 0
do for [i = 1:|Name|] { longest = strlen(Name[i]) > longest ? strlen(Name[i]) : longest }
left = (40.0 + 8 * (longest < 100 ? longest : 100)) / Width
panel_width = (1.01 - left) / |Heading| - 0.04
extent(value) = value > 0 ? value : 0
figure(value) = value < 0 ? "unknown" : sprintf(value < 10 ? "%.2f" : value < 100 ? "%.1f" : "%.0f", value)
doubt(panel) = column(|Heading| + 1 + panel) > 0 ? "?" : ""
shade(opencl) = opencl > 0 ? 0x56B4E9 : 0x0072B2

unset key
unset grid
set style fill solid noborder
set yrange [|Name| - 0.4 : -0.6]
# Names are labels, because gnuplot takes a tic's text for a format.
unset ytics
set for [i = 1:|Name|] label Name[i] at graph 0, first i - 1 right offset -1, 0 noenhanced

# A round step that gives three to six tics.
round_step(lead) = lead > 6 ? 2 : lead > 3 ? 1 : lead > 1.2 ? 0.5 : 0.25
step(most) = (power = 10.0**floor(log10(most)), power * round_step(most / power))

set multiplot
do for [panel = 1:|Heading|] {
    most = 1.25 * extent(Most[panel]) + 0.01
    set lmargin at screen left + (panel - 1) * (panel_width + 0.04)
    set rmargin at screen left + (panel - 1) * (panel_width + 0.04) + panel_width
    set xlabel Heading[panel]
    set xrange [0:most]
    set xtics step(most)
    set format x "%g"
    plot $builds using (0):0:(0):(extent(column(panel))):($0 - 0.33):($0 + 0.33):(shade(column(|Heading| + 1))) \
             with boxxyerror linecolor rgb variable, \
         $builds using (extent(column(panel))):0:(figure(column(panel)) . doubt(panel)) \
             with labels left offset 0.5, 0
    unset label
}
unset multiplot
