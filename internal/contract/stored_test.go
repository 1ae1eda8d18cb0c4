package contract_test

import "github.com/simdkern/simdkern/kern"

func storedCalls[T kern.Float]() []call[T] { return nil }
