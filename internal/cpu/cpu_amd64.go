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

func hasByteDots() bool { return cpu.X86.HasAVX512VNNI }

// describe asks the CPU about itself.
func describe() Core {
	const (
		authenticAMD, genuineIntel = 0x68747541, 0x756e6547 // the first four letters
		zenFamily, zen5Family      = 0x17, 0x1a
		amdCaches, intelCaches     = 0x8000001d, 4
		hybridBit                  = 1 << 15
	)
	lastLeaf, maker, _, _ := cpuid(0, 0)
	signature, _, _, _ := cpuid(1, 0)
	switch family := signature>>8&0xf + signature>>20&0xff; {
	case maker == authenticAMD && family >= zen5Family:
		return withCaches(Zen5, amdCaches)
	case maker == authenticAMD && family >= zenFamily:
		return withCaches(Zen, amdCaches)
	case maker != genuineIntel || lastLeaf < 7:
		return Core{}
	}
	// On a CPU with two kinds of core the answer would vary from run to run, and with it the last bits of sums.
	if _, _, _, features := cpuid(7, 0); features&hybridBit != 0 {
		return Core{Kind: Intel}
	}
	return withCaches(Intel, intelCaches)
}

// withCaches reads a leaf that lists the caches, which both makers lay out alike.
func withCaches(kind Kind, leaf uint32) Core {
	const dataCache, unifiedCache, listed = 1, 3, 4
	core := Core{Kind: kind}
	for i := range uint32(listed) {
		about, shape, sets, _ := cpuid(leaf, i)
		bytes := int(shape>>22+1) * int(shape>>12&0x3ff+1) * int(shape&0xfff+1) * int(sets+1)
		switch contents, level := about&0x1f, about>>5&7; {
		case level == 1 && contents == dataCache:
			core.L1 = bytes
		case level == 2 && contents == unifiedCache:
			core.L2 = bytes
		}
	}
	return core
}

func cpuid(leaf, subleaf uint32) (eax, ebx, ecx, edx uint32)
