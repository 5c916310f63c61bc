package playbook

import (
	"fmt"
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/syntax/yamlsrc"
)

var (
	playKeywords = strings.Fields(`any_errors_fatal become become_exe become_flags become_method become_user check_mode
		collections connection debugger diff environment fact_path force_handlers gather_facts gather_subset
		gather_timeout handlers hosts ignore_errors ignore_unreachable max_fail_percentage module_defaults name no_log
		order port post_tasks pre_tasks remote_user roles run_once serial strategy tags tasks throttle timeout user
		validate_argspec vars vars_files vars_prompt`)
	playLists = strings.Fields("pre_tasks roles tasks post_tasks handlers")
)

// Refusals returns the plays whose form Ansible rejects when it loads the program.
func (p *Program) Refusals() []Refusal {
	var found []Refusal
	for _, file := range p.Playbooks {
		if file.Source == nil || file.Problem != "" {
			continue
		}
		root, _ := yamlsrc.ParseOnce(file.Source)
		for _, play := range root.Elements() {
			if play.IsMap() && importOf(play) == nil {
				found = append(found, playRefusals(play)...)
			}
		}
	}
	return found
}

func playRefusals(play *yamlsrc.Node) (found []Refusal) {
	refuse := func(at *yamlsrc.Node, format string, args ...any) {
		found = append(found, Refusal{Span: at.Span(), Message: fmt.Sprintf(format, args...)})
	}
	hosts := play.Get("hosts")
	if hosts.IsNull() || hosts.IsString() && hosts.Text == "" || hosts.IsList() && len(hosts.Items) == 0 {
		refuse(play, "the play has no hosts")
	}
	for _, pair := range play.Pairs {
		switch key := pair.Key.Text; {
		case !slices.Contains(playKeywords, key):
			refuse(pair.Key, "%q is not a keyword of a play", key)
		case slices.Contains(playLists, key) && !pair.Value.IsNull() && !pair.Value.IsList():
			refuse(pair.Key, "%s must be a list", key)
		}
	}
	return found
}

// actionFault returns why Ansible cannot tell which module a task runs, or "". Any key that is not a keyword counts
// as a module.
func (t *Task) actionFault() string {
	var actions []string
	for _, pair := range t.node.Entries() {
		key := pair.Key.Text
		if key == "action" || key == "local_action" ||
			!slices.Contains(keywords, key) && !strings.HasPrefix(key, "with_") {
			actions = append(actions, key)
		}
	}
	switch actions = lists.Unique(actions); {
	case t.node == nil || t.Kind == Block || t.Module == "include" || len(actions) == 1:
		return ""
	case len(actions) == 0:
		return "the task has no module"
	}
	return fmt.Sprintf("a task has one module, and neither %q nor %q is a keyword", actions[0], actions[1])
}
