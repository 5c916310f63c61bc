package flow

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// KeywordValue returns the value of one of the play's own keywords, which see no host's variables, if all of it is
// known. unset is the variable at which Ansible stops, or "".
func (p *Play) KeywordValue(keyword *playbook.Data) (v any, isKnown bool, unset string) {
	s := scope{evaluation: p.newEvaluation(nil), play: p}
	s.trace = new(trace)
	v = s.jinja.Force(s.data(keyword))
	if undefined, fails := v.(jinja.Undefined); fails && slices.Contains(s.trace.unset, undefined.Name) {
		return nil, false, undefined.Name
	}
	return v, isPlain(v), ""
}
