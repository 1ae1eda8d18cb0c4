package main

import (
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"gonum.org/v1/gonum/interp"

	"github.com/simdkern/simdkern/asm"
	"github.com/simdkern/simdkern/internal/cpu"
	"github.com/simdkern/simdkern/kern"
)

// A machine holds the hardware's limits on some number of cores.
type machine struct {
	flops       map[cpu.Level]float64 // a second, in float64
	read, write []float64             // bytes a second, for each of the footprints
}

var (
	footprints = []int{16 << 10, 256 << 10, 1 << 20, 4 << 20, 16 << 20, 32 << 20, 64 << 20, 128 << 20, 512 << 20}

	oneCore  = sync.OnceValue(func() machine { return measureMachine(1) })
	allCores = sync.OnceValue(func() machine { return measureMachine(runtime.GOMAXPROCS(0)) })
)

// handOver is the least that it costs to share a call between cores, in seconds.
const handOver = 2e-6

// limit is the least time that a job could take on this machine.
func (j *job) limit() float64 {
	if j.oneCore || j.has("serial") {
		return oneCore().limit(j)
	}
	return min(oneCore().limit(j), allCores().limit(j)+handOver)
}

func (m machine) limit(j *job) float64 {
	level, _ := j.level()
	flops := m.flops[level]
	if j.precision == "f32" && level != cpu.PureGo {
		flops *= 2
	}
	read, write := interpolate(m.read, j.bytes), interpolate(m.write, j.bytes)
	return max(j.flops/flops, j.bytes/max(read, write), j.written/write)
}

// interpolate returns the rate for a size between the footprints.
func interpolate(rates []float64, bytes float64) float64 {
	var sizes []float64
	for _, size := range footprints {
		sizes = append(sizes, math.Log(float64(size)))
	}
	var curve interp.PiecewiseLinear
	_ = curve.Fit(sizes, rates) // never fails
	return curve.Predict(math.Log(bytes))
}

func measureMachine(cores int) machine {
	m := machine{flops: map[cpu.Level]float64{}}
	for _, level := range cpu.Levels {
		leave := workload{options: []string{level.String()}}.enter()
		m.flops[level] = rate(cores, 100*time.Millisecond, func(int) float64 { return 2 * asm.MulAdds(10_000, 1.0) })
		leave()
	}
	const width = 512
	memory, source := kern.New[float64](footprints[len(footprints)-1]/8/width, width), kern.New[float64](1, width)
	update(source, func(_, j int, _ float64) float64 { return normals[j] }) // some CPUs write zeros faster
	for _, bytes := range footprints {
		rows := max(bytes/8/width/cores, 1)
		traffic := func(move func(part []float64)) float64 {
			return rate(cores, 20*time.Millisecond, func(core int) float64 {
				part, passes := memory.Data[core*rows*width:][:rows*width], max(1, 256/rows)
				for range passes {
					move(part)
				}
				return float64(8 * len(part) * passes)
			})
		}
		write := func(stream bool) float64 {
			return traffic(func(part []float64) {
				asm.Copy(asm.Strided[float64]{Data: part, Stride: width}, asm.Strided[float64]{Data: source.Data}, rows, width, stream)
			})
		}
		m.write = append(m.write, max(write(true), write(false)))
		m.read = append(m.read, traffic(func(part []float64) { asm.Dot(part[:len(part)/2], part[len(part)/2:]) }))
	}
	return m
}

// rate repeats work on so many cores at once, and returns the most that they did in a second.
// Tries are short, so that some escape whatever else the machine is doing.
func rate(cores int, budget time.Duration, work func(core int) (amount float64)) (best float64) {
	for began := time.Now(); time.Since(began) < budget; {
		var wg sync.WaitGroup
		var total atomic.Int64
		start := time.Now()
		for core := range cores {
			wg.Go(func() {
				done := work(core)
				for time.Since(start) < 2*time.Millisecond {
					done += work(core)
				}
				total.Add(int64(done))
			})
		}
		wg.Wait()
		best = max(best, float64(total.Load())/time.Since(start).Seconds())
	}
	return best
}
