//go:build !purego

package cpu

import "golang.org/x/sys/cpu"

// GODEBUG turns features off one at a time, so a level requires those below it too.
func assemblyLevels() []Level {
	x := &cpu.X86
	switch {
	case !x.HasAVX || !x.HasAVX2 || !x.HasFMA:
		return nil
	case !x.HasBMI2 || !x.HasAVX512 || !x.HasAVX512F || !x.HasAVX512DQ || !x.HasAVX512VL:
		return []Level{AVX2}
	}
	return []Level{AVX2, AVX512}
}

// hasSeparateAdders recognises AMD's Zen cores.
func hasSeparateAdders() bool {
	const auth, zen = 0x68747541, 0x17 // the start of "AuthenticAMD", and Zen's first family
	_, maker := cpuid(0)
	signature, _ := cpuid(1)
	return maker == auth && signature>>8&0xf+signature>>20&0xff >= zen
}

func cpuid(leaf uint32) (eax, ebx uint32)
