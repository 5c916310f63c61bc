package flow

// Uncached makes f evaluate every step for every host, and reuse nothing.
func (f *Follower) Uncached() *Follower {
	f.uncached = true
	return f
}
