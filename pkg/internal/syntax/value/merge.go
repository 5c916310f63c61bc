package value

// Merge returns what high makes of low under hash_behaviour = merge: two mappings merge at every depth, and anything else replaces.
func Merge(low, high any) any {
	lowMap, lowIsMap := low.(*Map)
	highMap, highIsMap := high.(*Map)
	if !lowIsMap || !highIsMap {
		return high
	}
	merged := new(Map)
	for key, v := range lowMap.All() {
		merged.Set(key, v)
	}
	for key, v := range highMap.All() {
		old, _ := merged.Get(key)
		merged.Set(key, Merge(old, v))
	}
	return merged
}
