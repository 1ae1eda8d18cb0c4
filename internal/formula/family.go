package formula

import (
	"fmt"
	"math"
)

// A Base is something that the driver can measure about two points.
type Base int

// The bases.
const (
	Dot       Base = iota // x·y
	SqDist                // ‖x−y‖²
	Manhattan             // ‖x−y‖₁
	Cosine                // x·y/‖x‖‖y‖, or 0 for a zero vector
	Chord                 // ‖φ(x)−φ(y)‖² with φ = (sin² x − ½, sin x·cos x), which is Σ sin²(xᵢ−yᵢ)
	Custom                // a user's function
)

// A Family is one of package kern's constructors: a curve of a base, for any values of its parameters.
type Family struct {
	Name   string
	params []param
	base   Base
	// define takes the parameters in order, and zeros for the rest.
	define func(a, b, c float64) (Curve, Traits)
}

// A param is a name and the values that it may take.
type param struct {
	name   string
	domain domain
}

type domain int

const (
	finite domain = iota
	positive
	length
)

func (p param) check(value float64) error {
	if ok := [...]bool{isFinite(value), value > 0, value > 0 && isFinite(value)}; ok[p.domain] {
		return nil
	}
	return fmt.Errorf("%s is %v; it must be %s", p.name, value, [...]string{"finite", "positive", "positive and finite"}[p.domain])
}

var (
	g      = param{name: "g"}
	r      = param{name: "r"}
	beta   = param{name: "beta"}
	gamma  = param{name: "gamma"}
	degree = param{name: "degree"}
	nu     = param{"nu", positive}
)

// The families. Package kern gives their formulas.
var (
	// A constant has a base only so that a NaN in a point shows. In a composite it borrows another term's measure.
	ConstantFamily = &Family{"Constant", []param{{name: "c"}}, SqDist, func(c, _, _ float64) (Curve, Traits) {
		return power(0, 1, c, 1), constant(c)
	}}

	SqDistFamily = &Family{"SqDist", nil, SqDist, func(_, _, _ float64) (Curve, Traits) { return distancePower(1) }}
	DistFamily   = &Family{"Dist", nil, SqDist, func(_, _, _ float64) (Curve, Traits) { return distancePower(0.5) }}
	PowerFamily  = &Family{"Power", []param{gamma}, SqDist, func(gamma, _, _ float64) (Curve, Traits) { return distancePower(gamma) }}

	ManhattanFamily = &Family{"Manhattan", nil, Manhattan, func(_, _, _ float64) (Curve, Traits) { return identity(), NegDef | Stationary }}
	LinearFamily    = &Family{"Linear", nil, Dot, func(_, _, _ float64) (Curve, Traits) { return identity(), Mercer }}
	CosineFamily    = &Family{"Cosine", nil, Cosine, func(_, _, _ float64) (Curve, Traits) { return identity(), Mercer }}

	RBFFamily              = &Family{"RBF", []param{g}, SqDist, func(g, _, _ float64) (Curve, Traits) { return radialDecay(g, 1) }}
	LaplacianFamily        = &Family{"Laplacian", []param{g}, SqDist, func(g, _, _ float64) (Curve, Traits) { return radialDecay(g, 0.5) }}
	GammaExponentialFamily = &Family{"GammaExponential", []param{g, gamma}, SqDist, func(g, gamma, _ float64) (Curve, Traits) {
		return radialDecay(g, gamma)
	}}
	LaplacianL1Family = &Family{"LaplacianL1", []param{g}, Manhattan, stationaryDecay}
	PeriodicFamily    = &Family{"Periodic", []param{g}, Chord, stationaryDecay}

	ExponentiatedFamily = &Family{"Exponentiated", []param{g}, Dot, func(g, _, _ float64) (Curve, Traits) {
		return exponential(g, 1), exponentiated(g)
	}}
	PolynomialFamily = &Family{"Polynomial", []param{g, r, degree}, Dot, func(g, r, degree float64) (Curve, Traits) {
		return power(g, 1, r, degree), polynomial(g, r, degree)
	}}
	SigmoidFamily = &Family{"Sigmoid", []param{g, r}, Dot, func(g, r, _ float64) (Curve, Traits) {
		c := scaling(tanh, g, 1)
		c.offset = r
		return c, constant(r).When(g == 0)
	}}

	LogFamily = &Family{"Log", []param{g, gamma}, SqDist, func(g, gamma, _ float64) (Curve, Traits) {
		return scaling(log1p, g, gamma), radial(g, gamma, NegDef, math.Log1p(g))
	}}
	RationalQuadraticFamily = &Family{"RationalQuadratic", []param{g, beta}, SqDist, func(g, beta, _ float64) (Curve, Traits) {
		return rationalQuadratic(g, beta, 1)
	}}
	GammaRationalQuadraticFamily = &Family{"GammaRationalQuadratic", []param{g, beta, gamma}, SqDist, rationalQuadratic}

	MaternFamily = &Family{"Matern", []param{nu, {"rho", length}}, SqDist, func(nu, rho, _ float64) (Curve, Traits) {
		return maternCurve(nu, rho), Mercer | Isotropic
	}}
)

func distancePower(gamma float64) (Curve, Traits) {
	return power(1, 1, 0, gamma), radial(1, gamma, NegDef, 1)
}

func radialDecay(g, gamma float64) (Curve, Traits) {
	return decaying(g, gamma), radial(g, gamma, Mercer, 1)
}

func stationaryDecay(g, _, _ float64) (Curve, Traits) {
	return decaying(g, 1), exponentiated(g) | Stationary
}

func rationalQuadratic(g, beta, gamma float64) (Curve, Traits) {
	definite := Mercer.When(beta > 0) | NegDef.When(-1 <= beta && beta < 0)
	return rational(g, gamma, -beta), radial(g, gamma, definite, math.Pow(1+g, -beta)) | constant(1).When(beta == 0)
}
