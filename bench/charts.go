package main

import (
	"image/color"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
)

// headlines are the rows of the README's chart: one typical shape for each kind of job, chosen by use and not by result.
var headlines = []string{
	"Matrix product 2048×2048×2048", "Squared distances 4000×4000×32", "RBF 4000×4000×3", "RBF 4000×4000×32",
	"Softmax 4096×1000", "Nearest 100000×256×32", "Top 10 1000×100000×128", "RBF·v 20000×20000×32", "Nyström 20000×1000×32",
}

var titles = map[string]string{
	"gemm": "Matrix product", "sqdist": "Squared distances", "rbf": "RBF", "laplacian": "Laplacian", "polynomial": "Polynomial",
	"sigmoid": "Sigmoid", "softmax": "Softmax", "logsumexp": "Log-sum-exp", "minmask": "MinMask", "center": "Center",
	"nearest": "Nearest", "topk": "Top 10", "rbfmul": "RBF·v", "nystrom": "Nyström", "attention": "Attention",
	"mul": "Mul", "cholesky": "Cholesky", "lu": "LU", "solve": "Solve", "qr": "QR", "inverse": "Inverse",
	"eigensym": "EigenSym", "svd": "Singular values",
}

func (w workload) title() string { return titles[w.op] + " " + w.shape("×") }

// A bar is a speed-up, with a note at its end.
type bar struct {
	group, series string
	ratio         float64
	note          string
}

func writeCharts(dir string, results map[string][]result) error {
	var all, headline, solvers []bar
	for _, r := range results["peers"] {
		if r.against.name == "" {
			continue
		}
		peer := strings.Replace(r.against.name, "expert", "OpenBLAS + PyTorch", 1)
		b := bar{r.workload.title(), "float" + r.workload.precision[1:], r.ratio(), peer}
		if all = append(all, b); slices.Contains(headlines, b.group) {
			headline = append(headline, b)
		}
	}
	for _, r := range results["gonumx"] {
		if r.needsPython { // It is not against plain gonum.
			continue
		}
		solvers = append(solvers, bar{r.workload.title(), "gonum with gonumx", r.ratio(), duration(r.ours)})
		for _, t := range r.others {
			solvers = append(solvers, bar{r.workload.title(), t.name, r.against.seconds / t.seconds, duration(t.seconds)})
		}
	}
	const againstPeers = "Speed of simdkern over the fastest other library, named at each bar"
	for _, c := range []struct {
		file, title string
		bars        []bar
	}{
		{"headline.png", againstPeers, headline},
		{"peers.png", againstPeers, all},
		{"gonumx.png", "Speed over plain gonum", solvers},
	} {
		if len(c.bars) > 0 {
			if err := writeChart(filepath.Join(dir, c.file), c.title, c.bars); err != nil {
				return err
			}
		}
	}
	return nil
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
	p.X.Label.Text = "on " + hardware()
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
