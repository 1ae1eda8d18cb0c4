//go:build !purego

package cpu

import "golang.org/x/sys/cpu"

// Go requires NEON on arm64.
func assemblyLevels() []Level { return []Level{NEON} }

func hasByteDots() bool { return cpu.ARM64.HasASIMDDP }

// describe knows no cache sizes, which only the operating system may read.
func describe() Core { return Core{Kind: Arm} }
