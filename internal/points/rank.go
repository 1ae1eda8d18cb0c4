package points

import (
	"context"
	"slices"
)

// splitAtRank moves the key of a rank to its place, with the lesser keys before
// it. The keys are distinct and below 2⁶³. It may leave off once ctx ends.
func splitAtRank(ctx context.Context, keys []uint64, rank int) {
	// Only keys that were laid out against the choice of pivots take so many rounds.
	const patience = 48
	for round := 0; len(keys) > 2 && round < patience; round++ {
		if len(keys) > pointsPerTask && ctx.Err() != nil {
			return
		}
		if below := partition(keys, pivotFor(keys, rank)); rank < below {
			keys = keys[:below]
		} else {
			keys, rank = keys[below:], rank-below
		}
	}
	slices.Sort(keys)
}

// pivotFor returns a key that is not the least, and that most likely leaves the rank just inside the shorter part.
func pivotFor(keys []uint64, rank int) uint64 {
	if n := len(keys); n < 256 {
		a, b, c := keys[0], keys[n/2], keys[n-1]
		return max(min(a, b), min(max(a, b), c))
	}
	var room [127]uint64
	sample := room[:min(5+len(keys)/64, len(room))]
	step := len(keys) / len(sample)
	for i := range sample {
		sample[i] = keys[i*step+i*i%step]
	}
	slices.Sort(sample)
	at := rank / step
	if margin := 1 + len(sample)/32; at < len(sample)/3 {
		at += margin
	} else if at > 2*len(sample)/3 {
		at -= margin
	}
	return sample[min(at, len(sample)-1)]
}

// partition moves the keys that are below a pivot to the front, in their order, and returns their number.
// It has no branch to mispredict.
func partition(keys []uint64, pivot uint64) (below int) {
	for i, key := range keys {
		keys[i] = keys[below]
		keys[below] = key
		below += int((key - pivot) >> 63)
	}
	return below
}
