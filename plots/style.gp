# What every plot shares. Reads Title, Caption and Hardware[2].

# Okabe and Ito's colours, which stay apart for colour-blind readers. The symbols tell methods apart
# in print: filled with a solid line on the CPU, and open with a dashed line on OpenCL.
array Colours[7] = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
array Symbols[5] = [7, 5, 9, 13, 11]
colour(style) = Colours[style % |Colours| + 1]
symbol(style, opencl) = Symbols[style % |Symbols| + 1] - opencl

# Recall is drawn by its distance from 1, on a log scale that still has a place for 1 itself.
stretch(recall) = -log10(1.0001 - recall)
array Recalls[9] = [0, 0.5, 0.8, 0.9, 0.95, 0.99, 0.997, 0.999, 1]
recall_low(least) = stretch(least < 0.8 ? least : least < 0.99 ? 0.8 : 0.99) - 0.12
recall_high(most) = stretch(most < 0.9 ? 0.9 : most) + 0.12
recall_label(k) = sprintf("Recall@%d (log scale in 1 − recall)", k)

TooNoisy = "Too noisy to rank"

set label 1 Title at screen 0.5, screen 1 offset 0, -1 center noenhanced
set label 2 Caption at screen 0.5, screen 1 offset 0, (Title eq "" ? -1.2 : -2.2) center noenhanced
do for [i = 1:2] {
    set label 2 + i Hardware[i] at screen 0, screen 0 offset 1, 2.5 - 0.9 * i \
        left noenhanced textcolor rgb "#555555" font ",9"
}

set tmargin (Title eq "" ? 2.6 : 3.6)
set bmargin 6
set border 3 linewidth 1
set tics out nomirror
set grid back linetype 1 linecolor rgb "#E4E4E4"
set key outside right top Left reverse noenhanced samplen 3 spacing 1.15
