package flow

import (
	"path/filepath"
	"slices"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/value"
)

// Origin is a kind of place that sets variables. A greater one wins, but for a host's files, which beat AddHost.
type Origin uint8

const (
	RoleDefaults Origin = iota
	OfGroup
	OfHost
	AddHost
	PlayVars
	VarsFiles
	RoleVars
	TaskVars
	IncludeVars
	// SetFact includes register.
	SetFact
	// Parameters are those of a role's entry or of an include.
	Parameters
	ExtraVars
)

// Definition is one place that gives a variable a value.
type Definition struct {
	Name   string
	Origin Origin
	// Owner is the group, or the role's folder. Where no host is given, it is the host too.
	Owner string
	// Doubtful is set when it is not known before the run whether the host gets this value.
	Doubtful bool
	// IsFile is set when it has no Name, and stands for a whole file or for all that the sources give to a group or a
	// host.
	IsFile bool
	// Unreadable is set for a file that is encrypted or broken, and so may set any variable.
	Unreadable bool

	// An inventory's definition has layer and listed. Any other has code, or file if it is a whole file.
	layer  *inventory.Layer
	listed *inventory.Var
	code   *playbook.Var
	file   *playbook.File
	// header is the play or the import that holds it. play and step are the task that holds or loads it.
	header *playbook.Play
	play   *Play
	step   *playbook.Step
	// given is the value that add_host computed.
	given any
}

// Source describes the origin, as in "group web".
func (d Definition) Source() string {
	switch d.Origin {
	case OfGroup:
		return "group " + d.Owner
	case OfHost:
		return "host"
	case RoleDefaults:
		return "defaults of role " + filepath.Base(d.Owner)
	case RoleVars:
		return "vars of role " + filepath.Base(d.Owner)
	case SetFact:
		if d.code.Data == nil {
			if name, _ := d.step.Task.Args.Get("name").Literal(); d.step.Task.Kind == playbook.IncludeVars &&
				name.Source == d.Name {
				return originWords[IncludeVars]
			}
			return "register"
		}
	}
	return originWords[d.Origin]
}

var originWords = map[Origin]string{
	AddHost: "add_host", PlayVars: "play vars", VarsFiles: "vars_files", TaskVars: "task vars",
	IncludeVars: "include_vars", SetFact: "set_fact", Parameters: "parameter", ExtraVars: "extra vars",
}

// Span returns the variable's key, or the nearest place that is known. For a file it is the name, and for the sources
// their first key.
func (d Definition) Span() source.Span {
	switch {
	case d.listed != nil:
		return d.listed.Key
	case d.layer != nil && d.layer.Inline:
		return d.layer.Vars[0].Key
	case d.layer != nil:
		return source.NameOf(d.layer.Path)
	case d.file != nil:
		return source.NameOf(d.file.Path)
	}
	switch at := d.code.Span(); {
	case at.File == nil && d.step != nil:
		return d.step.Task.Span
	case at.File == nil && d.header != nil:
		return d.header.Span
	default:
		return at
	}
}

// Written returns the value with its templates as text. It is not known for a registered result or the answer to a
// prompt.
func (d Definition) Written() (v any, isKnown bool) {
	switch {
	case d.listed != nil:
		return d.listed.Value, true
	case d.code == nil || d.code.Data == nil:
		return nil, false
	}
	return d.code.Data.Written(), true
}

// merge returns the value that definitions, strongest first, give under hash_behaviour = merge.
func merge(definitions []Definition, valueOf func(Definition) any) any {
	var all, stage, part any
	var ordered []Definition
	for i, d := range definitions {
		// One fact replaces another, and the vars of an import replace those of its plays.
		if d.Origin != SetFact && d.Origin != PlayVars || i == 0 || definitions[i-1].Origin != d.Origin {
			ordered = append(ordered, d)
		}
	}
	slices.Reverse(ordered)
	for i, d := range ordered {
		part = value.Merge(part, valueOf(d))
		sameStage, samePart := false, false
		if i+1 < len(ordered) {
			sameStage, samePart = d.batchedWith(ordered[i+1])
		}
		if !samePart {
			stage, part = value.Merge(stage, part), nil
		}
		if !sameStage {
			all, stage = value.Merge(all, stage), nil
		}
	}
	return all
}

// batchedWith reports whether two definitions are merged with each other first, as inventory.Batch describes.
func (d Definition) batchedWith(other Definition) (sameStage, samePart bool) {
	if d.Origin != other.Origin || d.layer == nil {
		isCombined := slices.Contains([]Origin{RoleDefaults, RoleVars, IncludeVars, ExtraVars}, d.Origin)
		sameStage = isCombined && d.Origin == other.Origin && d.Owner == other.Owner
		return sameStage, sameStage
	}
	return d.layer.Stage == other.layer.Stage, d.layer.Batch == other.layer.Batch
}
