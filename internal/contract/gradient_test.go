package contract_test

import "github.com/simdkern/simdkern/kern"

func gradientCalls[T kern.Float]() []call[T] { return nil }
