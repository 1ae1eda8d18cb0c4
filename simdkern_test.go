package simdkern_test

import (
	"go/build"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/cpu"

	"github.com/simdkern/simdkern"
)

// The back end must be the best that the features allow, as x/sys reports them, and must step down when told to.
func TestBackend(t *testing.T) {
	want, x := "purego", &cpu.X86
	switch avx2 := x.HasAVX2 && x.HasFMA; {
	case builtWith("purego"):
	case runtime.GOARCH == "arm64":
		want = "neon"
	case runtime.GOARCH == "amd64" && avx2 && x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512VL:
		want = "avx512"
	case runtime.GOARCH == "amd64" && avx2:
		want = "avx2"
	}
	t.Log("back end", simdkern.Backend())
	if got := simdkern.Backend(); got != want {
		t.Fatalf("Backend() = %q, want %q", got, want)
	}
	if !strings.HasPrefix(want, "avx") || testing.Short() {
		return
	}
	for setting, want := range map[string]string{"cpu.avx512f=off": "avx2", "cpu.avx2=off": "purego"} {
		child := exec.Command(os.Args[0], "-test.run=^TestBackend$", "-test.short", "-test.v")
		child.Env = append(os.Environ(), "GODEBUG="+setting)
		if out, err := child.CombinedOutput(); err != nil || !strings.Contains(string(out), "back end "+want+"\n") {
			t.Errorf("with %s, want %s: %v\n%s", setting, want, err, out)
		}
	}
}

func builtWith(tag string) bool {
	info, _ := debug.ReadBuildInfo()
	return slices.ContainsFunc(info.Settings, func(s debug.BuildSetting) bool { return s.Key == "-tags" && strings.Contains(s.Value, tag) })
}

func TestSetWorkers(t *testing.T) {
	if first, second := simdkern.SetWorkers(3), simdkern.SetWorkers(0); first != 0 || second != 3 {
		t.Errorf("the previous caps were %d and %d, want 0 and 3", first, second)
	}
}

// TestImports holds the layers apart, and keeps other modules out of what kern, f64 and f32 link.
func TestImports(t *testing.T) {
	const module = "github.com/simdkern/simdkern/"
	allowed := func(dir, imported string) bool {
		own, inModule := strings.CutPrefix(imported, module)
		usesGonum := dir == "nystrom" || dir == "gonumx"
		switch {
		case !strings.Contains(imported, "."):
			return true
		case dir == "purego":
			return false
		case dir == "asm":
			return own == "purego" || own == "internal/cpu"
		case inModule:
			return own == "asm" || strings.HasPrefix(own, "internal/") || own == "kern" && usesGonum
		}
		return imported == "golang.org/x/sys/cpu" && dir == "internal/cpu" || strings.HasPrefix(imported, "gonum.org/v1/gonum/") && usesGonum
	}
	everyFile := build.Default
	everyFile.UseAllFiles = true
	checked := 0
	err := filepath.WalkDir(".", func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if slices.Contains([]string{".git", "bench", "examples", "gen"}, dir) || strings.HasPrefix(dir, "_") {
			return fs.SkipDir
		}
		pkg, _ := everyFile.ImportDir(dir, 0) // a folder without Go files has no imports
		for _, imported := range pkg.Imports {
			if checked++; !allowed(filepath.ToSlash(dir), imported) {
				t.Errorf("%s imports %s", dir, imported)
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Errorf("checked %d imports: %v", checked, err)
	}
}
