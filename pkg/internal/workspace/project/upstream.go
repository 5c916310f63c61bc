package project

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
	"github.com/invcheck/invcheck/pkg/internal/workspace/settings"
)

// upstreamPin is an entry of a Galaxy requirements file for the project that a profile describes.
type upstreamPin struct {
	span source.Span
	// release is valid only if isKnown. A commit or a custom branch names no release.
	release settings.Version
	isKnown bool
	// fault is set if the file names the project and does not parse.
	fault string
}

var galaxyRequirementFiles = []string{
	"requirements.yml", "requirements.yaml", "collections/requirements.yml", "collections/requirements.yaml",
}

// findUpstreamPin returns the nearest pin from an inventory's path up to the top of the repository, or nil.
func (l *Loader) findUpstreamPin(upstream settings.Upstream, dir string) *upstreamPin {
	if upstream.Collection == "" && upstream.Repository == "" {
		return nil
	}
	if !l.Tree.IsDir(dir) {
		dir = filepath.Dir(dir)
	}
	for top := cmp.Or(l.Upward(l.Root, ".git"), l.Root); ; dir = filepath.Dir(dir) {
		for _, name := range galaxyRequirementFiles {
			if pin := l.upstreamPinIn(filepath.Join(dir, name), upstream); pin != nil {
				return pin
			}
		}
		if dir == top || !source.Within(top, dir) {
			return nil
		}
	}
}

func (l *Loader) upstreamPinIn(path string, upstream settings.Upstream) *upstreamPin {
	if !l.Tree.IsFile(path) {
		return nil
	}
	file, err := l.Tree.Read(path)
	if err != nil {
		return nil
	}
	root, err := yamlsrc.ParseOnce(file)
	isNamed := func(name string) bool { return name != "" && strings.Contains(file.Text, name) }
	if syntax, ok := errors.AsType[*yamlsrc.Error](err); ok {
		if !isNamed(upstream.Collection) && !isNamed(upstream.Repository) {
			return nil
		}
		return &upstreamPin{fault: fmt.Sprintf("%s does not parse at line %d: %s",
			source.Rel(l.Dir, path), syntax.Span.From().Line, syntax.Message)}
	}
	entries := slices.Concat(root.Get("collections").Elements(), root.Get("roles").Elements(), root.Elements())
	for _, entry := range entries {
		for _, origin := range []*yamlsrc.Node{entry, entry.Get("name"), entry.Get("source"), entry.Get("src")} {
			if !origin.IsString() {
				continue
			}
			version, ok := cutUpstream(origin.Text, upstream)
			if !ok {
				continue
			}
			pin := &upstreamPin{span: origin.Span()}
			if stated := entry.Get("version"); !stated.IsNull() {
				version, pin.span = stated.Text, stated.Span()
			}
			pin.release, pin.isKnown = pinnedRelease(version, upstream.Newest)
			return pin
		}
	}
	return nil
}

var (
	addressSeparator = memo.Regexp(`[/:,#@]`)
	releaseInName    = memo.Regexp(`(?:^|[^\d.])(\d+\.\d+)(?:\D|$)`)
)

// cutUpstream reports whether a requirement names the project, as a collection, a git address or an archive.
// It returns what follows the name, which may hold a version.
func cutUpstream(requirement string, upstream settings.Upstream) (rest string, ok bool) {
	parts := addressSeparator().Split(requirement, -1)
	archive := strings.Replace(upstream.Collection, ".", "-", 1) + "-"
	for i, part := range slices.Backward(parts) {
		isRepository := i > 0 && strings.EqualFold(strings.TrimSuffix(part, ".git"), upstream.Repository)
		switch {
		case part == "":
		case strings.HasSuffix(part, ".git") && !isRepository: // The parts before it name the owner.
			return "", false
		case part == upstream.Collection || isRepository:
			return strings.Trim(strings.Join(parts[i+1:], ","), ","), true
		case upstream.Collection != "" && strings.HasPrefix(part, archive):
			return part[len(archive):], true
		}
	}
	return "", false
}

// pinnedRelease returns the release that ansible-galaxy would install for a version, a range, a tag or a branch.
func pinnedRelease(version string, newest settings.Version) (settings.Version, bool) {
	if slices.Contains([]string{"", "*", "HEAD", "main", "master"}, version) {
		return newest, true
	}
	chosen, isKnown := newest, false
	for clause := range strings.SplitSeq(strings.ReplaceAll(version, " ", ""), ",") {
		number := releaseInName().FindStringSubmatch(clause)
		if number == nil {
			continue
		}
		v, ok := settings.ParseVersion(number[1])
		_, patch, _ := strings.Cut(clause, number[1])
		switch {
		case !ok:
			continue
		case strings.HasPrefix(clause, ">"), strings.HasPrefix(clause, "!"):
		case !strings.HasPrefix(clause, "<"):
			return v, true
		default:
			if !strings.HasPrefix(clause, "<=") && strings.Trim(patch, ".0") == "" {
				v = v.Previous()
			}
			chosen = slices.MinFunc([]settings.Version{chosen, v}, settings.Version.Compare)
		}
		isKnown = true
	}
	return chosen, isKnown
}

// upstreamImport says whether a playbook imports those of the project that a profile describes.
type upstreamImport uint8

const (
	notImported upstreamImport = iota
	// importedButAbsent is an import of a collection that is not installed, or of a submodule that is not checked out.
	importedButAbsent
	importedAndPresent
)

func (p *Project) importOf(upstream settings.Upstream, program *playbook.Program) upstreamImport {
	installed := filepath.Join("ansible_collections", strings.Replace(upstream.Collection, ".", "/", 1), "playbooks")
	found := notImported
	for _, file := range program.Playbooks {
		if upstream.Collection != "" && strings.Contains(file.Path, installed) {
			return importedAndPresent
		}
		for _, play := range file.Plays {
			target, _ := play.Import.Literal()
			switch name := target.Source; {
			case name == "":
			case upstream.Collection != "" && strings.HasPrefix(name, upstream.Collection+"."):
				if p.loader.isInCollection(file.Path, upstream.Collection) {
					return importedAndPresent
				}
				found = importedButAbsent
			case upstream.Repository == "" || !strings.Contains("/"+name, "/"+upstream.Repository+"/"):
			case p.Tree().IsFile(source.Abs(source.Dir(file.Path), name)):
				return importedAndPresent
			default:
				found = importedButAbsent
			}
		}
	}
	return found
}

// isInCollection reports whether path is part of the source of a collection, as it is in a fork.
func (l *Loader) isInCollection(path, collection string) bool {
	dir := l.Upward(source.Dir(path), "galaxy.yml")
	if dir == "" {
		return false
	}
	file, err := l.Tree.Read(filepath.Join(dir, "galaxy.yml"))
	if err != nil {
		return false
	}
	root, _ := yamlsrc.ParseOnce(file) // A file that does not parse names no collection.
	namespace, name := root.Get("namespace"), root.Get("name")
	return namespace.IsString() && name.IsString() && namespace.Text+"."+name.Text == collection
}
