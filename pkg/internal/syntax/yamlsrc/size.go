package yamlsrc

import (
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// A key, a scalar, a list and a mapping each count as a value. JSON has its own reader, which takes half the memory.
var (
	yamlValues = source.LimitCount(1_500_000, "keys and values in one YAML file")
	jsonValues = source.LimitCount(3_000_000, "keys and values in one JSON file")
)

// topKeys is for variables, each of which takes several times the memory of a value inside one.
var topKeys = source.LimitCount(250_000, "variables, or other keys at the top of one file")

// largeYAML is the size from which files take turns, since yaml.v3 holds some 50 times a file's size while it parses.
const largeYAML = 1 << 20

var largeTurn sync.Mutex

func tooLarge(f *source.File, limit source.SizeLimit) *Error {
	return &Error{Span: f.Span(0, 0), Message: "the file has more than " + limit.String(), Limit: true}
}

// parseYAMLWithinLimit refuses a file before yaml.v3 sees it, since that cannot be stopped at a number of nodes.
func parseYAMLWithinLimit(f *source.File) (*Node, *Error) {
	if len(f.Text) >= largeYAML {
		if !yamlValues.Allows(estimateValues(f.Text)) {
			return nil, tooLarge(f, yamlValues)
		}
		largeTurn.Lock()
		defer largeTurn.Unlock()
	}
	return parseYAML(f)
}

// estimateValues counts the marks that bring a value in. It is near for data, and too high for text that looks like data.
func estimateValues(text string) int {
	values := 1
	for i := range len(text) {
		standsAlone := i+1 == len(text) || isSpace(text[i+1])
		switch c := text[i]; {
		case c == '[', c == ',', c == '-' && standsAlone:
			values++
		case c == '?' && standsAlone, c == ':' && (standsAlone || i > 0 && text[i-1] == '"'):
			values += 2
		}
	}
	return values
}
