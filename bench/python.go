package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/simdkern/simdkern/internal/cpu"
)

// pythons are the processes that hold the peers outside Go.
type pythons []*python

// A python runs peers/serve.py, which describes what passes between the two.
type python struct {
	process  *exec.Cmd
	requests io.WriteCloser
	replies  *json.Decoder
	about    reply
}

type request struct {
	Do, Op, Precision, Peer string
	Inputs                  []array
	Budget                  float64
}

type reply struct {
	Libraries         string
	Operations, Peers []string
	Result            []float64
	Seconds           float64
}

// The modules in peers/ that each interpreter loads. Several may have peers for one operation.
var (
	scientificModules = []string{"scientific", "decompositions", "trees", "embeddings", "gradients"}
	faissModules      = []string{"with_faiss", "embeddings_faiss"}
)

// startPeers starts those whose interpreters the flags name.
func startPeers() (all pythons, err error) {
	for _, set := range []struct {
		interpreter string
		modules     []string
	}{{*scientificPython, scientificModules}, {*faissPython, faissModules}} {
		if set.interpreter == "" {
			continue
		}
		py, err := startPython(set.interpreter, set.modules)
		if err != nil {
			all.stop()
			return nil, err
		}
		all = append(all, py)
	}
	return all, nil
}

// peersEnvironment lets each peer run at its best, on no wider registers than this library's.
func peersEnvironment() []string {
	// These two would hold OpenBLAS to another CPU's kernels and block sizes.
	env := slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "OPENBLAS_CORETYPE=") || strings.HasPrefix(v, "OPENBLAS_L2_SIZE=")
	})
	env = append(env, "PYTHONDONTWRITEBYTECODE=1",
		// glibc then reuses large blocks, as Go does. Faulting in fresh pages would cost XLA most of its time.
		"MALLOC_MMAP_MAX_=0", "MALLOC_TRIM_THRESHOLD_=17179869184", "MALLOC_ARENA_MAX=1",
		// OpenMP's threads spin between calls, which helps the peers; the default 200 ms would only slow the run.
		"KMP_BLOCKTIME=20")
	switch {
	case *holdToAVX2:
		// OpenBLAS's Haswell kernels crash on the blocks that it derives from a larger cache.
		return append(env, "OPENBLAS_CORETYPE=Haswell", "OPENBLAS_L2_SIZE=512",
			"ATEN_CPU_CAPABILITY=avx2", "ONEDNN_MAX_CPU_ISA=AVX2", "XLA_FLAGS=--xla_cpu_max_isa=AVX2",
			"NPY_DISABLE_CPU_FEATURES=X86_V4 AVX512_ICL AVX512_SPR", "CXXFLAGS=-mno-avx512f")
	case cpu.Active == cpu.AVX512:
		return append(env, "CXXFLAGS=-mprefer-vector-width=512")
	}
	return env
}

func startPython(interpreter string, modules []string) (*python, error) {
	cmd := exec.Command(interpreter, append([]string{"peers/serve.py"}, modules...)...)
	cmd.Stderr, cmd.Env = os.Stderr, peersEnvironment()
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	err := cmp.Or(inErr, outErr, cmd.Start())
	if err != nil {
		return nil, err
	}
	py := &python{process: cmd, requests: in, replies: json.NewDecoder(out)}
	py.about, err = py.ask(request{Do: "describe"})
	return py, err
}

func (all pythons) stop() {
	for _, py := range all {
		py.requests.Close()
		_ = py.process.Wait() // a failure has already ended a request
	}
}

func (py *python) ask(q request) (r reply, err error) {
	err = json.NewEncoder(py.requests).Encode(q)
	for _, a := range q.Inputs {
		if err == nil {
			_, err = py.requests.Write(a.data)
		}
	}
	if err == nil {
		err = py.replies.Decode(&r)
	}
	if err != nil {
		return r, fmt.Errorf("the peers stopped (the .yml files in peers/ list what it needs): %w", err)
	}
	return r, nil
}

// load hands Python a job's inputs, and returns the peers that it has for them.
func (all pythons) load(j *job) (peers []entry, err error) {
	for _, py := range all {
		if !slices.Contains(py.about.Operations, j.op) {
			continue
		}
		r, err := py.ask(request{Do: "load", Op: j.op, Precision: j.precision, Inputs: j.inputs})
		if err != nil {
			return nil, err
		}
		for _, name := range r.Peers {
			peers = append(peers, entry{name: name, contender: remote{py, name}})
		}
	}
	return peers, nil
}

// A remote contender runs in Python.
type remote struct {
	*python
	name string
}

// once reports no time, because a first call may compile.
func (p remote) once() ([]float64, float64, error) {
	r, err := p.ask(request{Do: "once", Peer: p.name})
	return r.Result, 0, err
}

func (p remote) best(budget time.Duration) (float64, error) {
	r, err := p.ask(request{Do: "best", Peer: p.name, Budget: budget.Seconds()})
	return r.Seconds, err
}
