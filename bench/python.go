package main

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

//go:embed peers.py
var peersScript string

// python is the process that runs peers.py, which describes what passes between the two.
type python struct {
	process  *exec.Cmd
	requests io.WriteCloser
	replies  *json.Decoder
	versions string
}

type request struct {
	Do, Op, Precision, Peer string
	Inputs                  []array
	Budget                  float64
}

type reply struct {
	Versions string
	Peers    []string
	Result   []float64
	Seconds  float64
}

func startPython(interpreter string) (*python, error) {
	cmd := exec.Command(interpreter, "-c", peersScript)
	cmd.Stderr = os.Stderr
	// These two would hold OpenBLAS to another CPU's kernels and block sizes.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "OPENBLAS_CORETYPE=") || strings.HasPrefix(v, "OPENBLAS_L2_SIZE=")
	})
	cmd.Env = append(cmd.Env,
		// glibc then reuses large blocks, as Go does. Faulting in fresh pages would cost XLA most of its time.
		"MALLOC_MMAP_MAX_=0", "MALLOC_TRIM_THRESHOLD_=17179869184", "MALLOC_ARENA_MAX=1",
		// OpenMP's threads spin between calls, which helps the peers; the default 200 ms would only slow the run.
		"KMP_BLOCKTIME=20")
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := cmp.Or(inErr, outErr, cmd.Start()); err != nil {
		return nil, err
	}
	py := &python{process: cmd, requests: in, replies: json.NewDecoder(out)}
	hello, err := py.ask(request{Do: "versions"})
	py.versions = hello.Versions
	return py, err
}

func (py *python) stop() {
	py.requests.Close()
	_ = py.process.Wait() // a failure has already ended a request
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
		return r, fmt.Errorf("peers.py stopped (environment.yml lists what it needs): %w", err)
	}
	return r, nil
}

// load hands Python a job's inputs, and returns the peers that it has for them.
func (py *python) load(j *job) (peers []entry, err error) {
	r, err := py.ask(request{Do: "load", Op: j.op, Precision: j.precision, Inputs: j.inputs})
	for _, name := range r.Peers {
		peers = append(peers, entry{name: name, contender: remote{py, name}})
	}
	return peers, err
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
