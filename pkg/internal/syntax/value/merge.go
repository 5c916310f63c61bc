package value

// Merge combines two values as hash_behaviour = merge does. Two mappings are merged recursively; otherwise high
// replaces low.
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
