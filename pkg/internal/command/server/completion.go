package server

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/ansible/inventory"
	"github.com/invcheck/invcheck/pkg/internal/ansible/playbook"
	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/base/memo"
	"github.com/invcheck/invcheck/pkg/internal/base/source"
	"github.com/invcheck/invcheck/pkg/internal/lint/names"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

// maxCompletions keeps the answer small on a large fleet. The editor asks again as more is typed.
const maxCompletions = 1000

var identifierForm = memo.Regexp(`^[\pL_][\pL\pN_]*$`)

func (q *query) complete(params positionParams) (*completionList, error) {
	if q.buffer == nil {
		return nil, nil
	}
	offset := offsetOf(q.buffer.File, params.Position)
	if slot, ok := variableSlotAt(q.buffer.File, offset); ok {
		a, err := q.current()
		if err != nil {
			return nil, err
		}
		return a.completeVariable(slot), q.ctx.Err()
	}
	slot, ok := slotAt(q.buffer.File, offset)
	if !ok {
		return nil, nil
	}
	// Names do not depend on positions, so an analysis from after a later edit is fine.
	a, err := q.current()
	if err != nil {
		return nil, err
	}
	if text, ok := q.parsableText(offset); ok {
		open := a.buffers.with(q.path, &buffer{File: source.NewFile(q.path, text)})
		a = q.analyse(q.ctx, q.checker, checkRequest{open, a.only, true})
	}
	offers := offers{slot: slot, found: map[offer]*origin{}}
	for _, p := range a.projectsOf(q.path) {
		offers.addProject(a, p)
	}
	maps.DeleteFunc(offers.found, func(o offer, _ *origin) bool { return a.secretNames().Mask(o.name) != o.name })
	replaced := textRange{positionOf(q.buffer.File, slot.name.Start), positionOf(q.buffer.File, slot.name.End)}
	return offers.list(replaced), q.ctx.Err()
}

// parsableText returns a replacement for a YAML buffer that does not parse, so that its groups are still known.
// That is the buffer without the text being typed, or else the saved file.
func (q *query) parsableText(offset int) (string, bool) {
	parses := func(text string) bool {
		_, err := yamlsrc.Parse(source.NewFile(q.path, text))
		return err == nil
	}
	file := q.buffer.File
	here := cursor{file: file, line: file.Position(offset).Line}
	if !isYAML(q.path) && here.lineAbove(yamlKey()) == "" || parses(file.Text) {
		return "", false
	}
	line := file.Line(here.line)
	value := line.End - len(yamlLine().FindStringSubmatch(line.Text())[3])
	saved, _ := q.Disk.ReadFile(q.path) // A new file has no text to fall back on.
	texts := []string{file.Text[:value] + inventory.All + file.Text[line.End:],
		file.Text[:line.Start] + file.Text[line.End:], string(saved)}
	if strings.TrimSpace(file.Text[line.Start:value]) == "" {
		texts = texts[1:]
	}
	if i := slices.IndexFunc(texts, parses); i >= 0 {
		return texts[i], true
	}
	return "", false
}

var yamlKey = memo.Regexp(`^\s*(?:hosts|children):`)

type offer struct {
	name   string
	isHost bool
}

// origin says where a name comes from. If there is no inventory, a run creates it.
type origin struct{ inventories []string }

// offers gathers the names for one slot.
type offers struct {
	slot
	found map[offer]*origin
}

func (o *offers) add(name string, isHost bool, inventory string) {
	isWanted := isHost && o.hosts || !isHost && o.groups
	if !isWanted || o.isStatic && inventory == "" || name == "" ||
		o.isAttribute && !identifierForm().MatchString(name) {
		return
	}
	key := offer{name, isHost}
	if o.found[key] == nil {
		o.found[key] = new(origin)
	}
	if inventory != "" {
		o.found[key].inventories = append(o.found[key].inventories, inventory)
	}
}

// isTyped reports whether a place is the name that is being typed, which must not offer itself.
func (o *offers) isTyped(at source.Span) bool {
	return at.Path() == o.name.Path() && at.Start == o.name.Start
}

func (o *offers) addProject(a *analysis, p *names.Project) {
	for _, inv := range slices.Concat(p.Inventories, p.Siblings()) {
		label := source.Rel(a.root, inv.Name)
		for _, g := range inv.Groups() {
			if len(g.Mentions) != 1 || !o.isTyped(g.Mentions[0].Span) {
				o.add(g.Name, false, label)
			}
		}
		for h := range inventory.HostID(inv.HostCount()) {
			if o.hosts && !o.isTyped(inv.HostPlace(h)) {
				o.add(inv.HostName(h), true, label)
			}
		}
	}
	o.add(inventory.All, false, "")
	o.add(localhost, true, "")
	// A playbook that no inventory is paired with is not among the project's files.
	for _, file := range append(slices.Clip(p.Files), a.workspace.Library.Playbook(o.name.Path())) {
		for _, use := range file.Uses {
			if (use.Kind == playbook.Made || use.Kind == playbook.HostMade) && !o.isTyped(use.Span) {
				o.add(use.Name, use.Kind == playbook.HostMade, "")
			}
		}
	}
	for _, run := range p.Runs {
		for _, name := range run.Made() {
			if name != o.name.Text() && !strings.Contains(name, "*") {
				o.add(name, false, "")
			}
		}
		for _, name := range run.AddedHosts() {
			o.add(name, true, "")
		}
	}
}

const localhost = "localhost"

// list puts groups before hosts. Over the limit, it keeps the names that contain the typed text.
func (o *offers) list(replaced textRange) *completionList {
	list := &completionList{Items: []completionItem{}, IsIncomplete: len(o.found) > maxCompletions}
	if list.IsIncomplete {
		maps.DeleteFunc(o.found, func(offer offer, _ *origin) bool { return !strings.Contains(offer.name, o.typed) })
	}
	compare := func(a, b offer) int { return cmp.Or(cmp.Compare(a.noun(), b.noun()), cmp.Compare(a.name, b.name)) }
	for _, offer := range slices.SortedFunc(maps.Keys(o.found), compare) {
		if len(list.Items) == maxCompletions {
			break
		}
		// Ansible takes a stray assignment, even of a password, for a host.
		if report.Safe(report.MaskHost(offer.name)) != offer.name {
			continue
		}
		item := completionItem{Label: offer.name, Kind: kindModule, Detail: o.found[offer].describe(offer),
			SortText: offer.noun() + offer.name}
		if item.TextEdit = (textEdit{replaced, o.quote + offer.name + o.quote}); offer.isHost {
			item.Kind = kindValue
		}
		list.Items = append(list.Items, item)
	}
	return list
}

func (o offer) noun() string {
	if o.isHost {
		return "host"
	}
	return "group"
}

func (from *origin) describe(o offer) string {
	switch n := len(from.inventories); {
	case o == offer{inventory.All, false} || o == offer{localhost, true} && n == 0:
		return o.noun() + ", built in"
	case n == 0:
		return o.noun() + ", made by a run"
	case n == 1:
		return o.noun() + " in " + shown(from.inventories[0])
	default:
		return o.noun() + " in " + diag.Count(n, "inventory")
	}
}
