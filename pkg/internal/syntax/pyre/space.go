package pyre

import "unicode"

// IsSpace is Python's \s, which is also its str.isspace.
func IsSpace(r rune) bool { return unicode.IsSpace(r) || '\x1c' <= r && r <= '\x1f' }
