package plan

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/diag"
	"github.com/invcheck/invcheck/pkg/internal/lint/report"
)

const (
	// shownHosts is the most hosts and ranges on one line.
	shownHosts = 8
	// shownErrors is how many errors follow the plays.
	shownErrors = 5

	unnamed = "unnamed play"
)

// WriteText writes the plays as text, or the one host if the request named one.
func (plan *Plan) WriteText(w io.Writer) error {
	out := report.NewLines(w)
	if plan.Host != nil {
		plan.writeHost(out)
	} else {
		plan.writePlays(out)
	}
	if len(plan.Errors)+len(plan.Unchecked) > 0 {
		out.Say("")
	}
	for _, e := range plan.Errors[:min(len(plan.Errors), shownErrors)] {
		out.Say("%s", e)
	}
	if len(plan.Errors) > 0 {
		out.Say("%s in this run; run invcheck lint for details", diag.Count(len(plan.Errors), "error"))
	}
	out.NotChecked(plan.Unchecked)
	return out.Flush()
}

func (plan *Plan) writePlays(out report.Lines) {
	out.Say("%s on %s: %s", plan.Playbook, plan.Inventory, diag.Count(len(plan.Plays), "play"))
	out.Say("")
	indent := strings.Repeat(" ", len(plan.number(0))+2)
	for i, play := range plan.Plays {
		out.Say("%s  %s (%s)", plan.number(i), play.title(), play.Place)
		out.Say("%s%s → %s", indent, play.Pattern, play.outcome())
		if len(play.Hosts) > 0 && play.isUnsure() {
			out.Say("%sand maybe %s", indent, play.possible())
		}
		writeTasks(out, indent, play.Tasks)
	}
}

// WriteBrief writes one line for each play. It only counts the plays that are optional or excluded by --limit.
func (plan *Plan) WriteBrief(out report.Lines) {
	out.Say("%s on %s", plan.Playbook, plan.Inventory)
	var rows [][]string
	expectedKinds := []string{kindCompatibility, kindOptional, kindLimit}
	for i, play := range plan.Plays {
		if play.MayGetHosts() || !slices.Contains(expectedKinds, play.Reason.Kind) {
			outcome := play.outcome()
			if len(play.Hosts) > 0 && play.isUnsure() {
				outcome += ", and maybe " + play.possible()
			}
			rows = append(rows, []string{plan.number(i), cmp.Or(play.Name, play.Pattern), outcome})
		}
	}
	out.Table("  ", rows)
	if idle := len(plan.Plays) - len(rows); idle > 0 {
		out.Say("  no host for %s, whose groups are optional or outside the limit", diag.Count(idle, "play"))
	}
}

// number returns a play's number, padded to the width of the last one.
func (plan *Plan) number(i int) string {
	return fmt.Sprintf("%*d", len(strconv.Itoa(len(plan.Plays))), i+1)
}

func (p Play) title() string { return cmp.Or(p.Name, unnamed) }

func (p Play) isUnsure() bool { return len(p.Possible) > 0 || p.Open }

func (p Play) outcome() string {
	switch {
	case len(p.Hosts) > 0:
		return hostList(p.Hosts)
	case p.isUnsure():
		return "maybe " + p.possible() + ": " + p.Reason.Message
	}
	return "no host: " + p.Reason.Message
}

func (p Play) possible() string {
	switch {
	case len(p.Possible) == 0:
		return "unknown hosts"
	case p.Open:
		return hostList(p.Possible) + " and others"
	}
	return hostList(p.Possible)
}

// hostList formats hosts, and adds their number if there are more than a few.
func hostList(hosts []string) string {
	const few = 3
	if len(hosts) <= few {
		return report.FoldHosts(hosts, shownHosts)
	}
	return fmt.Sprintf("%s (%d hosts)", report.FoldHosts(hosts, shownHosts), len(hosts))
}

// writeTasks writes one heading for each sequence of tasks that run in the same place.
func writeTasks(out report.Lines, indent string, tasks []Task) {
	for i, task := range tasks {
		if i == 0 || task.heading() != tasks[i-1].heading() {
			out.Say("%s%s:", indent, task.heading())
		}
		how := strings.Join(task.Keywords, ", ")
		if !task.Certain {
			how += ", maybe"
		}
		out.Say("%s  %s (%s) [%s]", indent, task.Name, task.Place, how)
	}
}

func (t Task) heading() string {
	var places []string
	if t.Controller {
		places = append(places, "the controller")
	}
	if len(t.Hosts) > 0 {
		places = append(places, hostList(t.Hosts))
	}
	if t.Unknown {
		places = append(places, "a host that is chosen at run time")
	}
	return "on " + diag.List(places)
}

func (plan *Plan) writeHost(out report.Lines) {
	host := plan.Host
	out.Say("%s in %s on %s", host.Name, plan.Playbook, plan.Inventory)
	var groups, plays, files [][]string
	for _, m := range host.Groups {
		groups = append(groups, []string{m.Group, m.How(), fmt.Sprint(m.Place)})
	}
	var entered []int
	for i, verdict := range host.Plays {
		plays = append(plays, []string{plan.number(i), verdict.In, plan.Plays[i].title(), verdict.Reason})
		if verdict.In != "no" {
			entered = append(entered, i+1)
		}
	}
	for _, file := range host.VarsFiles {
		files = append(files, []string{fmt.Sprint(file.Place), file.about(entered)})
	}
	section := func(title string, rows [][]string) {
		if rows == nil {
			rows = [][]string{{"none"}}
		}
		out.Say("")
		out.Say("%s", title)
		out.Table("  ", rows)
	}
	section("Groups", groups)
	section("Plays", plays)
	section("Variables, lowest precedence first", files)
}

// How describes in a few words how the host joins the group.
func (m Membership) How() string {
	how := m.Source
	switch m.Source {
	case fromInventory:
		how = "listed"
	case fromParent:
		how = "parent of " + m.Child
	}
	if m.Play > 0 {
		how += fmt.Sprintf(" in play %d", m.Play)
	}
	if !m.Certain {
		how = "maybe, " + how
	}
	return how
}

// about describes whose variables the file holds. It lists the plays that read it, unless all the host's plays do.
func (f VarsFile) about(entered []int) string {
	text := strings.TrimSpace(f.Source + " " + f.Group)
	switch n := len(f.Plays); {
	case n == len(entered):
	case n == 0:
		text += ", in none of its plays"
	case n > 1 && slices.Equal(f.Plays, entered[len(entered)-n:]):
		text += fmt.Sprintf(", from play %d on", f.Plays[0])
	default:
		var numbers []string
		for _, play := range f.Plays {
			numbers = append(numbers, strconv.Itoa(play))
		}
		text += fmt.Sprintf(", in %s %s", diag.Agree(n, "play", "plays"), diag.List(numbers))
	}
	if !f.Readable {
		text += ", not readable"
	}
	return text
}
