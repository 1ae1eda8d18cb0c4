package pool

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const idleLife = 50 * time.Millisecond

// crew is the helpers of the process and the batches that they may join.
var crew = helpers{wake: make(chan struct{}, maxWorkers)}

type helpers struct {
	sync.Mutex
	open    []*batch
	running int
	posts   atomic.Uint64 // what spinning helpers watch
	parked  atomic.Int32
	wake    chan struct{}
}

// post offers a batch. The caller never waits for a helper to take it up.
func (h *helpers) post(b *batch) {
	wanted, allowed := b.seats, Workers()-1
	h.Lock()
	h.open = append(h.open, b)
	seats := 0
	for _, open := range h.open {
		seats += open.seats + int(open.working.Load())
	}
	starting := max(0, min(seats, allowed)-h.running)
	h.running += starting
	h.Unlock()
	h.posts.Add(1)

	for range min(wanted-starting, int(h.parked.Load())) {
		select {
		case h.wake <- struct{}{}:
		default:
		}
	}
	for range starting {
		go h.serve()
	}
}

func (h *helpers) withdraw(b *batch) {
	h.Lock()
	defer h.Unlock()
	h.open = slices.DeleteFunc(h.open, func(open *batch) bool { return open == b })
}

// join returns a batch that has a seat and a task left, if there is one. It
// retires the helper instead if it has idled too long or the cap has dropped.
func (h *helpers) join(expired bool) (b *batch, retired bool) {
	allowed := Workers() - 1
	h.Lock()
	defer h.Unlock()
	i := slices.IndexFunc(h.open, func(b *batch) bool { return b.seats > 0 && b.next.Load() < b.tasks })
	if h.running > allowed || i < 0 && expired {
		h.running--
		return nil, true
	}
	if i >= 0 {
		b = h.open[i]
		b.seats--
		b.working.Add(1)
		b.done.Add(1)
	}
	return b, false
}

func (h *helpers) serve() {
	retired := false
	defer func() {
		if !retired { // a callback called runtime.Goexit
			h.Lock()
			h.running--
			h.Unlock()
		}
	}()
	for expired := false; !retired; {
		seen := h.posts.Load()
		var b *batch
		if b, retired = h.join(expired); b != nil {
			b.help()
			expired = false
		} else if !retired {
			expired = !h.await(seen)
		}
	}
}

// await reports whether a batch may have been posted since seen, within the idle life.
func (h *helpers) await(seen uint64) bool {
	posted := func() bool { return h.posts.Load() != seen }
	if spinUntil(posted) {
		return true
	}
	h.parked.Add(1)
	defer h.parked.Add(-1)
	if posted() {
		return true
	}
	select {
	case <-h.wake:
		return true
	case <-time.After(idleLife):
		return false
	}
}
