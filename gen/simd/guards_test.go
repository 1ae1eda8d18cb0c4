package simd

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	inst "github.com/mmcloughlin/avo/x86"
)

func variant(name string) Variant {
	return Variant{Targets[slices.IndexFunc(Targets, func(t Target) bool { return t.Name == name })], 64, 64}
}

// refusal returns why a routine does not compile, or "".
func refusal(target string, body func(*Func)) (reason string) {
	const signature = "Test(x []T, n int, set bool) T"
	whole := func(f *Func) {
		_, _, _ = f.Array("x"), f.Arg("n"), f.Arg("set")
		body(f)
	}
	return refusalOf(target, Routine{Signature: signature, Body: whole})
}

func refusalOf(target string, r Routine) (reason string) {
	defer func() {
		if value := recover(); value != nil {
			reason = fmt.Sprint(value)
		}
	}()
	if _, _, err := r.compile(variant(target), newConstants()); err != nil {
		return err.Error()
	}
	return ""
}

func expect(t *testing.T, what, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) || want == "" && got != "" {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func TestOneLiveValueTooManyIsRefused(t *testing.T) {
	vectors := func(n int) func(*Func) {
		return func(f *Func) {
			at := At(f.Array("x").Start())
			f.Store(at, f.Load(at, n, nil), nil)
		}
	}
	integers := func(n int) func(*Func) {
		return func(f *Func) {
			size, live := f.Arg("n"), make([]Int, n)
			for i := range live {
				live[i] = size.Load()
			}
			for _, v := range live {
				f.Advance(live[0], v)
			}
		}
	}
	for target, limits := range map[string][2]int{"AVX2": {16, 14}, "AVX512": {32, 14}, "NEON": {32, 23}} {
		for i, body := range []func(int) func(*Func){vectors, integers} {
			expect(t, target, refusal(target, body(limits[i])), "")
			expect(t, target, refusal(target, body(limits[i]+1)), "out of registers")
		}
	}
}

func TestABodyMustMatchItsSignature(t *testing.T) {
	for want, r := range map[string]Routine{
		"never uses [y]":         {Signature: "Test(x, y []T)", Body: func(f *Func) { f.Array("x") }},
		"x is not among []":      {Signature: "Test(x []T)", Body: func(f *Func) { f.Arg("x") }},
		"not of the accumulator": {Signature: "Test(x float32)", Body: func(f *Func) { f.Splat("x") }},
		"after the routine has":  {Signature: "Test(x T) T", Body: func(f *Func) { f.Return(f.Splat("x")); f.Derived("late", "true") }},
		"array meets a mask":     {Signature: "Test(x []float32, n int)", Body: func(f *Func) { f.ForEach(f.Arg("n"), func(at Lanes) { at.Load(f.Array("x")) }) }},
	} {
		expect(t, r.Signature, refusalOf("AVX2", r), want)
	}
}

func TestAnOptionalFeatureIsCheckedAndStoodInFor(t *testing.T) {
	body := func(f *Func) {
		at := At(f.Array("x").Start())
		v := f.Load(at, 1, nil)
		if !f.BytePairs {
			f.AddByteProducts(v, v, v)
		}
		f.Store(at, v, nil)
	}
	files, err := Group{Name: "test", Routines: []Routine{{Signature: "Test(x []int32)", Accumulator: 32, Body: body}}}.Files()
	if err != nil {
		t.Fatal(err)
	}
	expect(t, "AVX-512", string(files["test_amd64.go"]), "case (runs(avx512)) && hasVNNI():")
	expect(t, "AVX2", string(files["test_amd64.go"]), "case runs(avx2) || runs(avx512):")
	expect(t, "NEON", string(files["test_arm64.go"]), "case (runs(neon)) && hasSDOT():")
}

func TestARegisterLiveAtEntryIsRefused(t *testing.T) {
	for _, target := range Targets {
		expect(t, target.Name, refusal(target.Name, func(f *Func) {
			v := Vec{f.isa.newVector()}
			f.If(f.Arg("set").IsSet(), func() { f.Set(v, f.Const(1)) })
			f.Return(v)
		}), "read before it is written")
	}
	expect(t, "merge masking", refusal("AVX512", func(f *Func) {
		x := f.isa.(*avx512)
		x.fresh(inst.VMOVUPD, f.Const(1)[0], f.Part(f.Int(Imm(8))).r)
	}), "read before it is written")
}

func TestAnInstructionBeyondTheLevelIsRefused(t *testing.T) {
	expect(t, "VSCALEFPD", refusal("AVX2", func(f *Func) {
		f.isa.(*avx2).fresh(inst.VSCALEFPD, f.Const(1)[0], f.Const(2)[0])
	}), "needs AVX512")
	expect(t, "VPADDB", refusal("AVX512", func(f *Func) {
		f.isa.(*avx512).fresh(inst.VPADDB, f.Const(1)[0], f.Const(2)[0])
	}), "needs AVX512BW")
}

func TestAWrongWordIsRefused(t *testing.T) {
	flipping := func(bits uint32) func(*Func) {
		return func(f *Func) {
			e := neonArith[opAdd]
			e.word ^= bits
			f.Return(Vec{f.isa.(*neon).operate(e, f.Const(1)[0], f.Const(2)[0])})
		}
	}
	expect(t, "fadd", refusal("NEON", flipping(0)), "")
	for _, bit := range []int{4, 10, 13, 20, 23, 29, 30} {
		expect(t, fmt.Sprint("bit ", bit), refusal("NEON", flipping(1<<bit)), "was meant to be")
	}
}

// Package cpu of x/sys has no flag for what every amd64 has.
func TestEachLevelChecksTheFeaturesThatItMayUse(t *testing.T) {
	source, err := os.ReadFile("../../internal/cpu/cpu_amd64.go")
	if err != nil {
		t.Fatal(err)
	}
	cases := strings.Split(string(source), "\tcase ")
	for level, features := range [][]string{avx2Features, avx512Features} {
		checks := strings.Join(cases[1:level+2], "")
		for _, feature := range features {
			flag := regexp.MustCompile(`!x\.Has` + strings.TrimSuffix(feature, "3") + `\b`)
			if !slices.Contains([]string{"MMX+", "SSE", "SSE2"}, feature) && !flag.MatchString(checks) {
				t.Errorf("level %d does not check %s", level+1, feature)
			}
		}
	}
}

// The rules of Go's ABI, on the text that is assembled. Profilers and the
// tracer can unwind any routine that leaves the stack and frame pointers alone.
func TestAssemblyKeepsToItsRegisters(t *testing.T) {
	forbidden := map[string]*regexp.Regexp{
		"avx2":   regexp.MustCompile(`\bBP\b|[^(]\bSP\b|\b(CALL|PUSH|POP|ADJSP)|\b([XY](1[6-9]|[23]\d)|[ZK]\d+)\b`),
		"avx512": regexp.MustCompile(`\bBP\b|[^(]\bSP\b|\b(CALL|PUSH|POP|ADJSP)`),
		"neon":   regexp.MustCompile(`\b(R1[678]|R18_PLATFORM|R2[789]|R30|RSP|g|BL|CALL)\b`),
	}
	// R26 holds the address of the constants. A global symbol would cost R15 under -dynlink.
	shared := regexp.MustCompile(`\t.*[^>\d]\(SB\)|\t.*[^>]\+\d+\(SB\)|[^)], R26\n`)
	comment, bareReturn := regexp.MustCompile(`//.*`), regexp.MustCompile(`(VZEROUPPER\n)?\tRET`)
	for level, pattern := range forbidden {
		names, _ := filepath.Glob("../../asm/*_" + level + "_*.s")
		if len(names) == 0 {
			t.Fatal("no assembly for", level)
		}
		for _, name := range names {
			source, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			text := comment.ReplaceAllString(string(source), "")
			if found := pattern.FindString(text) + shared.FindString(text); found != "" {
				t.Errorf("%s has %q", name, found)
			}
			if level != "neon" && slices.Contains(bareReturn.FindAllString(text, -1), "\tRET") {
				t.Errorf("%s returns without VZEROUPPER, which slows the caller's SSE code", name)
			}
		}
	}
}

// Neither of these shows in a result, except by rare chance.
func TestStreamsAreFencedAndCallsCanBePreempted(t *testing.T) {
	files, err := Group{Name: "test", Routines: []Routine{{Signature: "Fence()", Body: (*Func).Fence}}}.Files()
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"test_avx2_amd64.s": "SFENCE", "test_avx512_amd64.s": "SFENCE",
		"test_amd64.go": "//go:noinline\nfunc Fence", "test_arm64.go": "//go:noinline\nfunc Fence",
	} {
		expect(t, name, string(files[name]), want)
	}
}
