package main

import (
	"cmp"
	"image/color"
	"os"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/simdkern/simdkern"
)

// titles name the operations that appear in charts.
var titles = map[string]string{
	"gemm": "Matrix product", "sqdist": "Squared distances", "rbf": "RBF", "softmax": "Softmax",
	"nearest": "Nearest", "topk": "Top 10", "rbfmul": "RBF·v", "nystrom": "Nyström",
	"lookupindex": "Top 10 in an Index", "allknn": "All 10-NN",
	"mul": "Mul", "cholesky": "Cholesky", "lu": "LU", "solve": "Solve", "qr": "QR", "inverse": "Inverse",
	"eigensym": "EigenSym", "svd": "Singular values",
}

func (w workload) title() string { return cmp.Or(titles[w.op], w.op) + " " + w.shape("×") }

// A bar is a speed-up, with a note at its end.
type bar struct {
	group, series string
	ratio         float64
	note          string
}

func writeHeadlineChart(path string, results []result) error {
	var bars []bar
	for _, r := range results {
		bars = append(bars, bar{r.workload.title(), "float" + r.workload.precision[1:], r.ratio(), r.against.name})
	}
	return writeChart(path, "Speed of simdkern over the fastest other library, named at each bar", bars)
}

// writeGonumChart draws the results in which plain gonum took part.
func writeGonumChart(path string, results []result) error {
	var bars []bar
	for _, r := range results {
		all := append([]timing{{"gonum with gonumx", r.ours}, r.against}, r.others...)
		plain := slices.IndexFunc(all, func(t timing) bool { return t.name == "gonum" })
		for i, t := range all {
			if plain >= 0 && i != plain {
				bars = append(bars, bar{r.workload.title(), t.name, all[plain].seconds / t.seconds, duration(t.seconds)})
			}
		}
	}
	return writeChart(path, "Speed over plain gonum", bars)
}

var palette = []color.Color{color.RGBA{0x1f, 0x5f, 0xa8, 0xff}, color.RGBA{0xe8, 0x9c, 0x31, 0xff}}

// writeChart draws horizontal bars, a group below another, with a line at 1×.
func writeChart(path, title string, bars []bar) error {
	const thickness = 10 // points
	var groups, series []string
	longest := 1.0
	for _, b := range bars {
		groups, series, longest = include(groups, b.group), include(series, b.series), max(longest, b.ratio)
	}
	slices.Reverse(groups)

	plot.DefaultFont = font.Font{Typeface: "Liberation", Variant: "Sans"}
	plotter.DefaultFont = plot.DefaultFont
	p := plot.New()
	p.Title.Text, p.Title.Padding = title, 8
	p.X.Label.Text = "on " + hardware() + ", with " + simdkern.Backend()
	p.X.Label.TextStyle.Font.Size = 9
	p.Legend.TextStyle.Font.Size, p.Legend.Padding = 10, 3
	p.NominalY(groups...)

	parity, err := plotter.NewLine(plotter.XYs{{X: 1, Y: -0.6}, {X: 1, Y: float64(len(groups)) - 0.4}})
	if err != nil {
		return err
	}
	parity.Color, parity.Dashes = color.Gray{0x60}, []vg.Length{3, 2}
	for i, name := range series {
		lengths, notes := make(plotter.Values, len(groups)), plotter.XYLabels{}
		for _, b := range bars {
			if at := slices.Index(groups, b.group); b.series == name {
				lengths[at] = b.ratio
				notes.XYs = append(notes.XYs, plotter.XY{X: max(b.ratio, 1), Y: float64(at)})
				notes.Labels = append(notes.Labels, times(b.ratio)+"  "+b.note)
			}
		}
		chart, err := plotter.NewBarChart(lengths, thickness)
		if err != nil {
			return err
		}
		labels, err := plotter.NewLabels(notes)
		if err != nil {
			return err
		}
		chart.Horizontal, chart.Color, chart.LineStyle.Width = true, palette[i], 0
		chart.Offset = thickness * (vg.Length(len(series)-1)/2 - vg.Length(i))
		labels.Offset = vg.Point{X: 4, Y: chart.Offset + 1}
		for j := range labels.TextStyle {
			labels.TextStyle[j].Font.Size, labels.TextStyle[j].YAlign = 8, text.YCenter
		}
		p.Add(chart, labels)
		p.Legend.Add(name, chart)
	}
	p.Add(parity)
	p.X.Tick.Marker = wholeTicks(longest)
	p.X.Min, p.X.Max = 0, 1.25*longest
	p.Legend.Top = bars[0].ratio < longest/2 // away from the long bars

	canvas := vgimg.NewWith(vgimg.UseWH(620, vg.Length(90+27*len(groups))), vgimg.UseDPI(144))
	p.Draw(draw.Crop(draw.New(canvas), 8, -8, 8, -8))
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := (vgimg.PngCanvas{Canvas: canvas}).WriteTo(file); err != nil {
		return err
	}
	return file.Close()
}

func wholeTicks(longest float64) (ticks plot.ConstantTicks) {
	for at := 0; float64(at) < 1.25*longest; at += 1 + int(longest/12) {
		ticks = append(ticks, plot.Tick{Value: float64(at), Label: strconv.Itoa(at) + "×"})
	}
	return ticks
}

func include(list []string, s string) []string {
	if slices.Contains(list, s) {
		return list
	}
	return append(list, s)
}
