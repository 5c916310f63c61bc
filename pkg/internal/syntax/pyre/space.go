package pyre

import "unicode"

// IsSpace reports whether r is white space for Python's \s and str.isspace.
func IsSpace(r rune) bool { return unicode.IsSpace(r) || '\x1c' <= r && r <= '\x1f' }
