package gonumx

import (
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"reflect"
	"runtime/debug"
	"slices"
	"testing"
	"unsafe"

	"github.com/simdkern/simdkern/internal/guard"
	"github.com/simdkern/simdkern/internal/oracle"
)

// A stage holds guarded memory for each slice of a call.
type stage [3]*guard.Region

func newStage(t *testing.T) (s stage) {
	for i := range s {
		s[i] = guard.New(t, 8<<20)
	}
	return s
}

// An outcome is all that a call leaves behind.
type outcome struct {
	slices   [][]complex128
	results  []complex128
	strayed  bool // a number beside a slice has changed
	panicked any
}

// invoke calls f with the call's arguments, converted to the types that f takes.
func (s stage) invoke(f reflect.Value, c *call) (o outcome) {
	var in []reflect.Value
	var collectors []func(*outcome)
	for i, arg := range c.args {
		v, parameter := reflect.ValueOf(arg), f.Type().In(i)
		switch arg := arg.(type) {
		case complex128:
			if reflect.Zero(parameter).CanFloat() {
				v = reflect.ValueOf(real(arg))
			}
		case *buffer:
			place := placeBuffer[float64]
			if c.single() {
				place = placeBuffer[float32]
			}
			first, collect := place(s[len(collectors)], c, arg)
			v, collectors = reflect.SliceAt(parameter.Elem(), first, len(arg.before)), append(collectors, collect)
		}
		in = append(in, v.Convert(parameter))
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		o.panicked = recover()
		for _, collect := range collectors {
			collect(&o)
		}
	}()
	for _, result := range f.Call(in) {
		o.results = append(o.results, widen(result))
	}
	return o
}

func widen(v reflect.Value) complex128 {
	switch {
	case v.CanComplex():
		return v.Complex()
	case v.Kind() != reflect.Bool:
		return complex(v.Convert(reflect.TypeFor[float64]()).Float(), 0)
	case v.Bool():
		return 1
	}
	return 0
}

// placeBuffer lays b out in the region. It returns b's address, and a function that reads it back.
func placeBuffer[T oracle.Float](region *guard.Region, c *call, b *buffer) (unsafe.Pointer, func(*outcome)) {
	parts, take := 1, guard.Head[T]
	if c.isComplex() {
		parts = 2
	}
	if b.atEnd {
		take = guard.Tail[T]
	}
	memory := take(region, b.lead+parts*len(b.before)+b.trail)
	for i := range memory {
		memory[i] = T(real(c.filler))
	}
	inside := memory[b.lead : len(memory)-b.trail]
	for i, v := range b.before {
		inside[parts*i+parts-1], inside[parts*i] = T(imag(v)), T(real(v))
	}
	return unsafe.Pointer(unsafe.SliceData(inside)), func(o *outcome) {
		after := make([]complex128, len(b.before))
		for i := range after {
			if after[i] = complex(float64(inside[parts*i]), 0); parts == 2 {
				after[i] += complex(0, float64(inside[2*i+1]))
			}
		}
		o.slices = append(o.slices, after)
		for _, margin := range [][]T{memory[:b.lead], memory[len(memory)-b.trail:]} {
			for _, v := range margin {
				o.strayed = o.strayed || !same(complex(float64(v), 0), c.filler)
			}
		}
	}
}

func same(a, b complex128) bool {
	return a == b || math.IsNaN(real(a)) && math.IsNaN(real(b))
}

func (o outcome) equals(contents [][]complex128, results []complex128) bool {
	equal := func(a, b []complex128) bool { return slices.EqualFunc(a, b, same) }
	return slices.EqualFunc(o.slices, contents, equal) && equal(o.results, results)
}

func (c *call) buffers() (all []*buffer) {
	for _, arg := range c.args {
		if b, ok := arg.(*buffer); ok {
			all = append(all, b)
		}
	}
	return all
}

// judge compares an outcome with the reference's. What the routine has no business writing must be the same exactly.
func (c *call) judge(o outcome) error {
	if o.panicked != nil {
		return fmt.Errorf("panic: %v", o.panicked)
	}
	if o.strayed {
		return errors.New("a number outside the slices has changed")
	}
	eps, terms := oracle.Eps[float64](), float64(c.terms+2)
	if c.single() {
		eps = oracle.Eps[float32]()
	}
	// The terms are about 1 in size, and their rounding errors add up like a random walk.
	near := func(got, want complex128) bool {
		return got == want || cmplx.Abs(got-want) <= 4*eps*(terms+math.Sqrt(terms)*cmplx.Abs(want))
	}
	for i, want := range c.results {
		if !near(o.results[i], want) {
			return fmt.Errorf("the result is %v, want %v", o.results[i], want)
		}
	}
	for s, b := range c.buffers() {
		for i, want := range b.after {
			if got := o.slices[s][i]; b.written[i] && !near(got, want) || !b.written[i] && !same(got, want) {
				return fmt.Errorf("number %d of slice %d is %v, want %v", i, s, got, want)
			}
		}
	}
	return nil
}
