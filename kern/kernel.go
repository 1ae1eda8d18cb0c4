package kern

import "github.com/simdkern/simdkern/internal/formula"

// A Kernel is a function of two points. One value serves both precisions.
type Kernel struct {
	formula formula.Formula
}

// SqDist is the squared Euclidean distance.
func SqDist() Kernel { return Kernel{formula.New(formula.SqDist, formula.None, 0)} }

// Dist is the Euclidean distance.
func Dist() Kernel { return Kernel{formula.New(formula.SqDist, formula.Sqrt, 0)} }

// Linear is the dot product.
func Linear() Kernel { return Kernel{formula.New(formula.Dot, formula.None, 0)} }

// RBF is exp(−g·d²).
func RBF(g float64) Kernel { return Kernel{formula.New(formula.SqDist, formula.Exp, -g)} }
