package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/pattern"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/eval/flow"
	"github.com/invcheck/invcheck/pkg/internal/lint/names"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// checkScenarioVars reports the keys in a Molecule scenario's group_vars and host_vars that match no group or host.
func (p *pass) checkScenarioVars() {
	for _, s := range p.Scopes {
		if s.Generated == nil || len(s.Runs) == 0 {
			continue
		}
		for _, pair := range s.Generated.GroupVars {
			p.checkScenarioKey(s, pair.Key, "group", `add it to the "groups" of a platform`)
		}
		for _, pair := range s.Generated.HostVars {
			p.checkScenarioKey(s, pair.Key, "host", `hosts come from "platforms"`)
		}
	}
}

func (p *pass) checkScenarioKey(s *names.Scope, key *yamlsrc.Node, kind, advice string) {
	name := key.Text
	term := pattern.Term{Text: name, Name: name}
	mayHave := func(run *flow.Run) bool {
		miss := p.Miss(run, term)
		return miss == nil || miss.Doubt != ""
	}
	if key.Span().Path() != s.Generated.File || strings.Contains(name, "$") || slices.ContainsFunc(s.Runs, mayHave) {
		return
	}
	f := about(s, diag.Likely)
	f.Span, f.Name = key.Span(), name
	if near := p.Miss(s.Runs[0], term).Suggestion; s.HasHost(near) == (kind == "host") {
		f.Suggestion = near
	}
	f.Message = fmt.Sprintf("the scenario has no %s %q, so these variables are never loaded", kind, name)
	f.Details = lines("%s_vars does not create a %[1]s; %s", kind, advice)
	switch {
	case p.IsDefined(name) && s.Code.Groups.Of(name) == nil:
		f.Suggestion = ""
		f.Doubt = diag.DefinedElsewhere.Because("another scenario or inventory has it, and this one does not use it")
	case f.Suggestion != "":
		f.Message += fmt.Sprintf("; did you mean %q?", f.Suggestion)
	}
	p.reportMissing(name, weightScenarioKey, f)
}
