// Dbscan clusters 200,000 points of the plane by their density, and draws the clusters.
package main

import (
	"flag"
	"fmt"
	"image"
	"image/color"
	"log"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"

	"github.com/simdkern/simdkern/examples/plots/internal/picture"
	"github.com/simdkern/simdkern/kern"
)

const (
	width, height = 9.0, 6.0 // of the part of the plane that has points
	radius        = 0.03
	minPoints     = 10
	noise         = -1
)

func main() {
	path := flag.String("o", "dbscan.png", "the PNG `file` to create; it must not exist")
	flag.Parse()
	x, start := shapes(200_000), time.Now()
	labels, elapsed := dbscan(x, radius, minPoints), time.Since(start)
	if err := draw(x, labels, *path); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d clusters among %d points in %v\nwrote %s\n", slices.Max(labels)+1, x.Rows, elapsed.Round(time.Millisecond), *path)
}

// dbscan returns each point's cluster, or noise. A cluster spreads through the
// points that have at least minPoints within the radius, themselves included.
func dbscan(x kern.Matrix[float32], radius float32, minPoints int) []int {
	// A large search builds a tree for itself, so it measures few of the pairs.
	within := kern.Gram(kern.Dist(), x).AtMost(radius)
	isCore := func(i int) bool { return within.Start[i+1]-within.Start[i] >= minPoints }

	labels, cluster := slices.Repeat([]int{noise}, x.Rows), 0
	for seed := range labels {
		if labels[seed] != noise || !isCore(seed) {
			continue
		}
		labels[seed] = cluster
		for queue := []int{seed}; len(queue) > 0; queue = queue[1:] {
			neighbours, _ := within.Row(queue[0])
			for _, j := range neighbours {
				if labels[j] != noise {
					continue
				}
				if labels[j] = cluster; isCore(j) {
					queue = append(queue, j)
				}
			}
		}
		cluster++
	}
	return labels
}

// shapes returns two spiral arms, two rings and a disc, with a twentieth of the points scattered over everything.
func shapes(n int) kern.Matrix[float32] {
	random, x := rand.New(rand.NewPCG(1, 2)), kern.New[float32](n, 2)
	for i := range n {
		t, across := random.Float64(), 0.3*(random.Float64()-0.5)
		place := func(centre, r, angle float64) {
			copy(x.Row(i), []float32{float32(centre + r*math.Cos(angle)), float32(height/2 + r*math.Sin(angle))})
		}
		switch part := i % 20; {
		case part < 12:
			r := math.Sqrt(0.1 + 5*t) // so that the density is even
			place(2.7, r+across, 3.5*r+math.Pi*float64(part%2))
		case part < 16:
			place(7.2, 1.45+across, 2*math.Pi*t)
		case part < 18:
			place(7.2, 0.85+across, 2*math.Pi*t)
		case part < 19:
			place(7.2, 0.45*math.Sqrt(random.Float64()), 2*math.Pi*t)
		default:
			copy(x.Row(i), []float32{width * float32(t), height * random.Float32()})
		}
	}
	return x
}

// draw gives each point one pixel.
func draw(x kern.Matrix[float32], labels []int, path string) error {
	const pixelsPerUnit = 90
	dots := image.NewRGBA(image.Rect(0, 0, width*pixelsPerUnit, height*pixelsPerUnit))
	for i, label := range labels {
		var ink color.Color = color.Gray{Y: 130}
		if label != noise {
			ink = plotutil.Color(label)
		}
		dots.Set(int(x.At(i, 0)*pixelsPerUnit), int((height-x.At(i, 1))*pixelsPerUnit), ink)
	}
	p := plot.New()
	p.Title.Text = fmt.Sprintf("DBSCAN of %d points: %d clusters, and noise in grey", x.Rows, slices.Max(labels)+1)
	p.HideAxes()
	p.Add(plotter.NewImage(dots, 0, 0, width, height))
	return picture.Save(p, path)
}
