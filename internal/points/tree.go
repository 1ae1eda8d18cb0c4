package points

import "github.com/simdkern/simdkern/asm"

// A Tree holds points in boxes.
type Tree[T asm.Float] struct{}

// inTree returns the points as an index whose bound is a tree, if that suits them.
func (s *Set[T]) inTree() (Set[T], bool) { return *s, false }
