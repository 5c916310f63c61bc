package flow

import (
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
)

func (s scope) ofVarsFiles(name string, yield visitor) bool {
	choices := s.play.Body.VarsFiles
	if s.naming > 0 {
		choices = choices[:s.naming-1]
	}
	for i := len(choices) - 1; i >= 0 && !s.hostOnly; i-- {
		choice := choices[i]
		if !choice.Certain && s.evaluation != nil {
			choice = s.chooseVarsFile(i, name)
		}
		if !inChoice(choice, name, Definition{Origin: VarsFiles}, yield) {
			return false
		}
	}
	return true
}

// chooseVarsFile narrows an entry of vars_files with a templated name to the file that it means, if that is known.
func (s scope) chooseVarsFile(entry int, variable string) playbook.VarsChoice {
	choice := s.play.Body.VarsFiles[entry]
	defines := func(file *playbook.File) bool {
		return file != nil && (variable == everyName || file.Vars[variable] != nil)
	}
	file := s.play.commonVarsFile(entry)
	if !defines(file) && !slices.ContainsFunc(choice.Files, defines) {
		return choice // Asking further would tell hosts apart for nothing.
	}
	if s.sawSwitch = true; s.variesSwitches { // With other values, the name means another file.
		return choice
	}
	if file == nil && s.host != nil {
		traced := s.trace
		s.trace = nil // What picks the file is no part of the value.
		file, s.trace = s.varsFile(entry), traced
	}
	if file == nil {
		return choice
	}
	return playbook.VarsChoice{Files: []*playbook.File{file}, Certain: true}
}

// commonVarsFile returns the file that an entry of vars_files means for every host, or nil.
func (p *Play) commonVarsFile(entry int) *playbook.File {
	return remember(p.run.follower, &p.caches().varsFiles, entry, func() *playbook.File {
		s := scope{evaluation: p.newEvaluation(nil), play: p}
		s.trace = new(trace)
		file := s.varsFile(entry)
		if len(s.trace.unset) > 0 ||
			slices.ContainsFunc(s.trace.read, func(d Definition) bool { return d.Origin == RoleDefaults }) {
			return nil // The inventory may set that variable.
		}
		return file
	})
}

// varsFile returns the first file that exists among the names of an entry of vars_files, or nil.
func (s scope) varsFile(entry int) *playbook.File {
	defer s.setTextOnly(s.setTextOnly(false))
	risks := len(s.jinja.Risks)
	defer func() { s.jinja.Risks = s.jinja.Risks[:min(risks, len(s.jinja.Risks))] }()
	s.naming, s.items = entry+1, nil
	for _, name := range s.play.Body.VarsFiles[entry].Names {
		path, isKnown := s.jinja.Force(s.data(name)).(string)
		if !isKnown {
			return nil
		}
		if file := s.play.Body.VarsFile(path); file != nil {
			return file
		}
	}
	return nil
}
