package flow

import (
	"slices"
	"strings"

	"github.com/invcheck/invcheck/pkg/internal/syntax/jinja"
)

// contextVariables are rendered by PlayContext.post_validate for every task, whatever its connection.
// Of each row, only the first that is defined counts.
var contextVariables = [][]string{
	{"ansible_connection"},
	{"ansible_shell_type"},
	{"ansible_shell_executable"},
	{"ansible_network_os"},
	{"ansible_ssh_host", "ansible_host"},
	{"ansible_ssh_user", "ansible_user"},
	{"ansible_ssh_port", "ansible_port"},
	{"ansible_ssh_pass", "ansible_password"},
	{"ansible_ssh_private_key_file", "ansible_private_key_file"},
	{
		"ansible_ssh_pipelining",
		"ansible_pipelining",
	},
	{"ansible_ssh_timeout", "ansible_timeout"},
	{"ansible_docker_extra_args"},
	{
		"ansible_become",
	},
	{"ansible_become_method"},
	{"ansible_become_user"},
	{"ansible_become_password", "ansible_become_pass"},
	{"ansible_become_exe"},
	{"ansible_become_flags"},
}

// sshVariables are all rendered when the ssh plugin is set up for a task, even for one that never connects.
var sshVariables = strings.Fields(`
	ansible_host ansible_ssh_host ansible_user ansible_ssh_user ansible_port ansible_ssh_port ansible_password
	ansible_ssh_pass ansible_ssh_password ansible_private_key_file ansible_ssh_private_key_file ansible_ssh_args
	ansible_ssh_common_args ansible_ssh_extra_args ansible_scp_extra_args ansible_sftp_extra_args
	ansible_ssh_executable ansible_control_path ansible_control_path_dir ansible_host_key_checking
	ansible_ssh_host_key_checking`)

// interpreterVariable is rendered only for a task that sends a module.
const interpreterVariable = "ansible_python_interpreter"

var connectionVariables = slices.Compact(slices.Sorted(slices.Values(
	slices.Concat(slices.Concat(contextVariables...), sshVariables, []string{interpreterVariable}))))

// checkConnection evaluates those of the named connection variables that Ansible reads for the scope's task.
func (s scope) checkConnection(names []string, level Level) {
	if len(names) == 0 {
		return
	}
	isDelegated := false
	if s.step != nil {
		r := s.play.routing(s.step)
		if r.localAction {
			return
		}
		// The variables are the delegate's, and only its plugin insists on them.
		if isDelegated = r.delegateTo != nil; isDelegated {
			was := s.setTextOnly(false)
			h, isKnown := s.state().anyHostID(s.renderName(r.delegateTo))
			if s.setTextOnly(was); !isKnown {
				return
			}
			s.host = &class{host: h, alone: true}
		}
	}
	connects := s.step == nil || !s.step.Task.IsDynamic()
	for _, name := range names {
		switch {
		case !isDelegated && s.isInContext(name), connects && slices.Contains(sshVariables, name) && s.usesSSH():
			s.recordFailures(s.jinja.Force(s.Lookup(name)), level)
		case name == interpreterVariable && (s.step == nil || runsOnMachine(s.step.Task)):
			s.recordFailures(s.jinja.Force(s.Lookup(name)), min(level, Possible))
		}
	}
}

func (s scope) isInContext(name string) bool {
	for _, row := range contextVariables {
		if i := slices.Index(row, name); i >= 0 {
			return !slices.ContainsFunc(row[:i], s.isDefined)
		}
	}
	return false
}

func (s scope) isDefined(name string) bool {
	return !s.definitions(name, func(Definition) bool { return false })
}

// usesSSH reports whether the connection is known to be ssh: by the variable, else by the keyword, else by default.
func (s scope) usesSSH() bool {
	defer s.setTextOnly(s.setTextOnly(false))
	keywords := s.play.Play.Keywords
	if s.step != nil {
		keywords = s.step.Keywords
	}
	var connection any = "ssh"
	if local, _ := s.state().anyHostID("localhost"); s.isDefined("ansible_connection") {
		connection = s.Lookup("ansible_connection")
	} else if s.host.is(local) {
		return false
	} else if keywords.Connection != nil {
		connection = s.data(keywords.Connection)
	}
	name, _ := jinja.Str(s.jinja.Force(connection))
	return jinja.ShortName(name) == "ssh" || name == "smart"
}
