package flow

import "github.com/invcheck/invcheck/pkg/internal/base/memo"

// remember returns the value that cache has for key, which must hold everything that compute depends on.
// A follower that is uncached always computes it, so that a test can find a key that is incomplete.
func remember[K comparable, V any](f *Follower, cache *memo.Map[K, V], key K, compute func() V) V {
	if f.uncached {
		return compute()
	}
	return cache.Get(key, compute)
}
