package yamlsrc

import (
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

// Each key, scalar, list and mapping counts as a value. The JSON reader needs half as much memory for one.
var (
	yamlValues = source.LimitCount(1_500_000, "keys and values in one YAML file")
	jsonValues = source.LimitCount(3_000_000, "keys and values in one JSON file")
)

// topKeys limits variables, each of which needs several times as much memory as a nested value.
var topKeys = source.LimitCount(250_000, "variables, or other keys at the top of one file")

// largeYAML is the size from which files are parsed one at a time, because yaml.v3 needs about 50 times a file's size
// in memory.
const largeYAML = 1 << 20

var largeParse sync.Mutex

func tooLarge(f *source.File, limit source.SizeLimit) *Error {
	return &Error{Span: f.Span(0, 0), Message: "the file has more than " + limit.String(), Limit: true}
}

// parseYAMLWithinLimit checks the size before parsing, because yaml.v3 cannot be stopped after a number of nodes.
func parseYAMLWithinLimit(f *source.File) (*Node, *Error) {
	if len(f.Text) >= largeYAML {
		if !yamlValues.Allows(estimateValues(f.Text)) {
			return nil, tooLarge(f, yamlValues)
		}
		largeParse.Lock()
		defer largeParse.Unlock()
	}
	return parseYAML(f)
}

// estimateValues counts the punctuation that introduces a value. The estimate is close for data, and too high for
// strings that look like data.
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
