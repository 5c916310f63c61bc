package convention

import (
	"slices"
	"strings"
	"sync"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
	"github.com/invcheck/invcheck/pkg/internal/base/similar"
)

func ansibleVars(names string) []string {
	return lists.Map(strings.Fields(names), func(name string) string { return "ansible_" + name })
}

var (
	// connectionVars are those that inventories commonly set. Only a near miss of one of these is judged.
	connectionVars = ansibleVars(`host port user password connection timeout python_interpreter private_key_file shell_type network_os
		become become_user become_method become_password become_pass become_flags become_exe group_priority
		ssh_host ssh_port ssh_user ssh_pass ssh_password ssh_private_key_file ssh_args ssh_common_args ssh_extra_args
		winrm_transport winrm_server_cert_validation`)
	// nearConnectionVars are one slip away from those, and Ansible reads them too.
	nearConnectionVars = ansibleVars("su_user su_pass su_flags su_exe cython_interpreter jython_interpreter ipython_interpreter")
	// guessedConnectionVars are what people write from memory, each with what Ansible reads.
	guessedConnectionVars = map[string]string{
		"pass": "password", "passwd": "password", "pwd": "password", "username": "user", "user_name": "user", "remote_user": "user",
		"ssh_username": "ssh_user", "ssh_passwd": "ssh_pass", "become_passwd": "become_password", "become_pwd": "become_password",
		"ssh_key": "ssh_private_key_file", "ssh_key_file": "ssh_private_key_file", "ssh_keyfile": "ssh_private_key_file",
		"ssh_private_key_path": "ssh_private_key_file", "private_key_path": "private_key_file", "key_file": "private_key_file",
		"interpreter_python": "python_interpreter", //nolint:misspell // That is the slip.
	}
	connectionVarsLike = sync.OnceValue(func() *similar.Index { return similar.NewIndex(connectionVars, nil) })

	// remoteConnections reach a machine by its address and port.
	remoteConnections = strings.Fields("ssh smart paramiko paramiko_ssh winrm psrp network_cli netconf httpapi libssh")
)

// MeantConnectionVar returns the connection variable of which name is a near miss, or "".
func MeantConnectionVar(name string) string {
	if !startsLikeAnsible(name) || slices.Contains(connectionVars, name) || slices.Contains(nearConnectionVars, name) {
		return ""
	}
	if rest, ok := strings.CutPrefix(name, "ansible_"); ok && guessedConnectionVars[rest] != "" {
		return "ansible_" + guessedConnectionVars[rest]
	}
	for _, match := range connectionVarsLike().Find(name) {
		if match.Likeness != similar.Plural { // ansible_users is a list of the project's own.
			return match.Name
		}
	}
	return ""
}

// startsLikeAnsible spares most names the search: after one slip, all but one of the word's letters are still at the start.
func startsLikeAnsible(name string) bool {
	const word = "ansible"
	start, missing := strings.ToLower(name[:min(len(name), len(word)+1)]), 0
	for _, letter := range word {
		if !strings.ContainsRune(start, letter) {
			missing++
		}
	}
	return missing <= 1
}

// IsRemoteConnection tells whether a value of ansible_connection, or none, reaches a machine by its address.
func IsRemoteConnection(plugin string) bool {
	return plugin == "" || slices.Contains(remoteConnections, plugin[strings.LastIndexByte(plugin, '.')+1:])
}

// IsPlaceholderAddress tells whether an address stands for one that is yet to be filled in, or for the machine that runs Ansible.
func IsPlaceholderAddress(address string) bool {
	address = strings.ToLower(address)
	return address == "" || address == "localhost" || address == "::1" || address == "0.0.0.0" || strings.HasPrefix(address, "127.") ||
		strings.ContainsAny(address, "<{$_ ") || strings.Contains(address, "xx") || strings.Contains(address, "x.x")
}

// IsOwnAddressVar tells whether a variable of a project's own is named as a host's address, as ip and private_ip are.
func IsOwnAddressVar(name string) bool {
	last := name[strings.LastIndexByte(name, '_')+1:]
	return slices.Contains([]string{"ip", "ip4", "ip6", "ipv4", "ipv6", "address", "addr", "fqdn"}, last) &&
		!slices.ContainsFunc(strings.Fields("gateway dns server master proxy target peer"), func(other string) bool { return strings.Contains(name, other) })
}

// IsAllInOne tells whether so many of an inventory's hosts are one machine that it is a sandbox. Two may be a copied line.
func IsAllInOne(names, hosts int) bool { return names > 2 && 2*names > hosts }
