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
	// connectionVars are the variables that inventories commonly set. Only misspellings of these are reported.
	connectionVars = ansibleVars(`host port user password connection timeout python_interpreter private_key_file
		shell_type network_os
		become become_user become_method become_password become_pass become_flags become_exe group_priority
		ssh_host ssh_port ssh_user ssh_pass ssh_password ssh_private_key_file ssh_args ssh_common_args ssh_extra_args
		winrm_transport winrm_server_cert_validation`)
	// validSimilarVars are one edit away from a connection variable, but are valid.
	validSimilarVars = ansibleVars(`su_user su_pass su_flags su_exe
		cython_interpreter jython_interpreter ipython_interpreter`)
	// commonMistakes maps names that people often write by mistake to those that Ansible reads.
	commonMistakes = map[string]string{
		"pass": "password", "passwd": "password", "pwd": "password",
		"username": "user", "user_name": "user", "remote_user": "user",
		"ssh_username": "ssh_user", "ssh_passwd": "ssh_pass",
		"become_passwd": "become_password", "become_pwd": "become_password",
		"ssh_key": "ssh_private_key_file", "ssh_key_file": "ssh_private_key_file",
		"ssh_keyfile": "ssh_private_key_file", "ssh_private_key_path": "ssh_private_key_file",
		"private_key_path": "private_key_file", "key_file": "private_key_file",
		"interpreter_python": "python_interpreter", //nolint:misspell // The mistake is intended.
	}
	connectionVarsLike = sync.OnceValue(func() *similar.Index { return similar.NewIndex(connectionVars, nil) })

	// remoteConnections reach a machine by its address and port.
	remoteConnections = strings.Fields("ssh smart paramiko paramiko_ssh winrm psrp network_cli netconf httpapi libssh")
)

// MeantConnectionVar returns the connection variable that name is a misspelling of, or "".
func MeantConnectionVar(name string) string {
	if !startsLikeAnsible(name) || slices.Contains(connectionVars, name) || slices.Contains(validSimilarVars, name) {
		return ""
	}
	if rest, ok := strings.CutPrefix(name, "ansible_"); ok && commonMistakes[rest] != "" {
		return "ansible_" + commonMistakes[rest]
	}
	for _, match := range connectionVarsLike().Find(name) {
		if match.Likeness != similar.Plural { // ansible_users is a list of the project's own.
			return match.Name
		}
	}
	return ""
}

// startsLikeAnsible is a cheap filter before the search. After one typo, all but one of the letters of "ansible" are
// still at the start of the name.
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

// IsRemoteConnection reports whether a value of ansible_connection, or none, reaches a machine by its address.
func IsRemoteConnection(plugin string) bool {
	return plugin == "" || slices.Contains(remoteConnections, plugin[strings.LastIndexByte(plugin, '.')+1:])
}

// IsPlaceholderAddress reports whether an address is yet to be filled in, or is that of the machine that runs Ansible.
func IsPlaceholderAddress(address string) bool {
	address = strings.ToLower(address)
	return address == "" || address == "localhost" || address == "::1" || address == "0.0.0.0" ||
		strings.HasPrefix(address, "127.") ||
		strings.ContainsAny(address, "<{$_ ") || strings.Contains(address, "xx") || strings.Contains(address, "x.x")
}

// IsOwnAddressVar reports whether a project's own variable is named like a host's address, such as ip or private_ip.
func IsOwnAddressVar(name string) bool {
	otherMachines := strings.Fields("gateway dns server master proxy target peer")
	last := name[strings.LastIndexByte(name, '_')+1:]
	return slices.Contains([]string{"ip", "ip4", "ip6", "ipv4", "ipv6", "address", "addr", "fqdn"}, last) &&
		!slices.ContainsFunc(otherMachines, func(other string) bool { return strings.Contains(name, other) })
}

// IsAllInOne reports whether so many of an inventory's hosts are the same machine that it must be a sandbox. Just two
// may be a copied line.
func IsAllInOne(names, hosts int) bool { return names > 2 && 2*names > hosts }
