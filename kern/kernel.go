package kern

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/simdkern/simdkern/internal/check"
	"github.com/simdkern/simdkern/internal/formula"
)

// A Kernel is a function of two points. It is an immutable value that serves
// both precisions and is safe to share. The zero Kernel is not a kernel: calls
// that are given one fail.
//
// In the constructors' formulas, s is the dot product x·y and d is the
// Euclidean distance ‖x−y‖₂. A constructor takes any finite parameter unless it
// says otherwise, and panics with an error on the rest. The properties, such
// as [Kernel.IsMercer], then answer by the parameters' values.
type Kernel struct {
	formula formula.Formula
	call    call
	traits  traits
}

// A call is how a kernel was made. A composite's name is its whole expression.
type call struct {
	name  string
	args  [3]float64
	count int8
	plain bool // it is a constructor's name, still to be followed by its arguments
}

// String returns the expression that makes the kernel, such as "RBF(0.5).Plus(Linear())".
func (k Kernel) String() string {
	switch {
	case !k.formula.Defined():
		return "Kernel{}"
	case k.call.plain:
		return k.call.name + "(" + list(k.call.args[:k.call.count]) + ")"
	}
	return k.call.name
}

func list(values []float64) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(values), "[]"), " ", ", ")
}

// An argument is a constructor's parameter and its value.
type argument struct {
	name  string
	value float64
}

// called records a call to a constructor, and panics unless each argument is finite.
func called(name string, args ...argument) call {
	c := call{name: name, count: int8(len(args)), plain: true}
	for i, a := range args {
		a.require(name, isFinite(a.value), "finite")
		c.args[i] = a.value
	}
	return c
}

func (a argument) require(function string, ok bool, quality string) {
	if !ok {
		refuse(function, fmt.Errorf("%s is %v; it must be %s", a.name, a.value, quality))
	}
}

func refuse(function string, err error) { check.Must("kern."+function, err) }

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func (c call) kernel(base formula.Base, curve formula.Curve, t traits) Kernel {
	return Kernel{formula.New(base, curve), c, t}
}

// Func is a kernel that calls f on each pair of points, in float64 whatever
// their precision. The properties are the caller's promise, and so is that
// f(x, y) = f(y, x) if the kernel is used in a [Gram] matrix.
//
// Calls run concurrently. They must not keep or change x and y.
func Func(f func(x, y []float64) float64, p Properties) Kernel {
	requireFunc("Func", f != nil)
	return Kernel{formula.OfFunc(f), call{name: "Func(…)"}, p.traits()}
}

func requireFunc(function string, given bool) {
	if !given {
		refuse(function, errors.New("f is nil"))
	}
}
