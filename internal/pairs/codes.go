package pairs

import "github.com/simdkern/simdkern/asm"

// A callCoding is what a call knows of its points' codes.
type callCoding[T asm.Float] struct{}

// A walkerCoding is the codes that a walker has at hand.
type walkerCoding[T asm.Float] struct{}

// describeCodes tells the choice of a route what codes there are, or could be.
func (c *Call[T]) describeCodes(*Shape, *Needs) {}

// surveyCodes readies a planned call's codes.
func (c *Call[T]) surveyCodes() error { return nil }

// startCodes readies a walker for a band, in memory that lasts until the band's end.
func (w *walker[T]) startCodes() {}
