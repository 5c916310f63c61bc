package inventory

import (
	"slices"
	"strings"
)

func hasHeader(text string) bool {
	for line := range lines(text, bomLength(text)) {
		name, _, ok := parseHeader(line)
		if !ok || name.text[0] == '"' {
			continue
		}
		// In YAML, an indented [word] is a list.
		isIndented := line.start != bomLength(text) && text[line.start-1] == ' '
		if !isIndented || !startsLikeYAML(text) {
			return true
		}
	}
	return false
}

// isTOMLShaped reports whether text has a table of hosts, or a list of children.
func isTOMLShaped(text string) bool {
	if !strings.Contains(text, ".hosts") && !strings.Contains(text, "children") {
		return false
	}
	inTable := false
	for line := range lines(text, 0) {
		name, suffix, isHeader := parseHeader(line)
		key, rest, _ := strings.Cut(line.text, "=")
		rest = strings.TrimSpace(rest)
		switch {
		case suffix.text != "":
			return false
		case isHeader && strings.Count(name.text, ".") > 1 && strings.Split(name.text, ".")[1] == hostsKey:
			return true
		case isHeader:
			inTable = strings.HasSuffix(name.text, ".hosts") && strings.Count(name.text, ".") == 1
		case inTable && strings.HasPrefix(rest, "{"),
			strings.TrimSpace(key) == childrenKey && strings.HasPrefix(rest, "["):
			return true
		}
	}
	return false
}

// sampledLines is how many lines are read to decide whether a file is an INI inventory.
const sampledLines = 200

// isINIShaped reports whether each line outside :vars is a header, or a name followed only by assignments.
// A few bad lines are allowed if the file has syntax that only inventories have.
func isINIShaped(text string) bool {
	var words []piece
	var good, bad, names int
	var marked, inVars bool
	for line := range lines(text, bomLength(text)) {
		if isComment(line) {
			continue
		}
		if _, suffix, ok := parseHeader(line); ok {
			inVars = suffix.text == varsKey
			marked = marked || inVars || suffix.text == childrenKey
			good++
		} else if !inVars {
			var err error
			words, err = appendWords(words[:0], line)
			isHost := isHostLike(words[0].text)
			marked = marked || isHost && setsConnection(line, words)
			isNotAssignment := func(w piece) bool { return strings.IndexByte(w.text, '=') <= 0 }
			if err == nil && isHost && !slices.ContainsFunc(words[1:], isNotAssignment) {
				good++
				names++
			} else {
				bad++
			}
		}
		if bad > good+2 || good+bad >= sampledLines {
			break
		}
	}
	if marked {
		return bad <= good
	}
	return bad == 0 && (names > 0 || good > 1)
}

// setsConnection reports whether a host's line has an ansible_ variable, and ends in an assignment.
func setsConnection(line piece, words []piece) bool {
	return len(words) > 1 && strings.Contains(line.text, " "+connectionPrefix) &&
		strings.Contains(words[len(words)-1].text, "=")
}

// isHostLike reports whether word could name a machine.
func isHostLike(word string) bool {
	return word != "" && word[0] != '-' && word[0] != '.' && !strings.HasSuffix(word, ":") &&
		!strings.ContainsFunc(word, func(r rune) bool { return !isWordChar(r) && !strings.ContainsRune(".-:[]@%", r) })
}
