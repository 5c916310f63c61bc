// Package pyre compiles Python's regular expressions. It accepts, rejects and matches the same input as Python.
package pyre

import (
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/dlclark/regexp2/v2"

	"github.com/invcheck/invcheck/pkg/internal/base/memo"
)

const (
	// TimeLimit is how long one match may take.
	TimeLimit = time.Second
	maxLength = 100_000
	maxDepth  = 200
)

// ErrUnsupported is for an expression that Python accepts, but that cannot be evaluated exactly or within the limits.
var ErrUnsupported = errors.New("not supported")

// ErrTimeLimit is an ErrUnsupported for a match that takes too long.
var ErrTimeLimit = fmt.Errorf("a regex that takes more than the limit of %v is %w", TimeLimit, ErrUnsupported)

// Regexp is a compiled expression. It is safe for concurrent use.
type Regexp struct {
	re *regexp2.Regexp
	// slow is set once a match has timed out, so that later matches fail at once.
	slow atomic.Bool
}

// Anchor says where in a text a match may start.
type Anchor uint8

const (
	// Anywhere is Python's re.search.
	Anywhere Anchor = iota
	// AtStart is Python's re.match.
	AtStart
)

type request struct {
	expr   string
	anchor Anchor
}

type outcome struct {
	re  *Regexp
	err error
}

var compiled memo.Map[request, outcome]

// Compile compiles expr and caches the result. An error other than ErrUnsupported means that Python rejects it too.
func Compile(expr string, anchor Anchor) (*Regexp, error) {
	done := compiled.Get(request{expr, anchor}, func() outcome {
		translated, err := translate(expr)
		if err != nil {
			return outcome{err: err}
		}
		if anchor == AtStart {
			translated = `\A(?:` + translated + `)`
		}
		re, err := regexp2.Compile(translated)
		if err != nil {
			return outcome{err: fmt.Errorf("this regex is %w", ErrUnsupported)}
		}
		re.MatchTimeout = TimeLimit
		return outcome{re: &Regexp{re: re}}
	})
	return done.re, done.err
}

// Match reports whether text matches. The only error is ErrTimeLimit.
func (r *Regexp) Match(text string) (bool, error) {
	if !r.slow.Load() {
		if matched, err := r.re.MatchString(text); err == nil {
			return matched, nil
		}
		r.slow.Store(true)
	}
	return false, ErrTimeLimit
}
