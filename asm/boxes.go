package asm

import "github.com/simdkern/simdkern/purego"

// BoxTest is [purego.BoxTest].
type BoxTest[T Float] = purego.BoxTest[T]
