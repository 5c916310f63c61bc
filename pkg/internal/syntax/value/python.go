package value

// MaxDigits is the largest number of digits that Python parses as an integer.
const MaxDigits = 4300

// AsText returns the text of a string or an Unsafe.
func AsText(v any) (string, bool) {
	switch v := v.(type) {
	case string:
		return v, true
	case Unsafe:
		return string(v), true
	}
	return "", false
}

// IsTruthy returns the result of Python's bool(v).
func IsTruthy(v any) bool {
	switch v {
	case nil, false, "", Unsafe(""), int64(0), 0.0:
		return false
	}
	switch v := v.(type) {
	case []any:
		return len(v) > 0
	case *Map:
		return v.Len() > 0
	}
	return true
}
