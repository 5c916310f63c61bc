package convention

import "testing"

func TestMeantConnectionVar(t *testing.T) {
	for name, want := range map[string]string{
		"ansible_hots": "ansible_host", "ansiblehost": "ansible_host",
		"ansible-user": "ansible_user", "ANSIBLE_PORT": "ansible_port",
		"nsible_user": "ansible_user", "ansibble_host": "ansible_host",
		"ansible_ssh_key": "ansible_ssh_private_key_file",
		"ansible_host":    "", "ansible_su_pass": "", "ansible_hosts": "", "ansible_hostname": "",
		"ansible_ssh_private_key": "", "host": "", "": "",
	} {
		if got := MeantConnectionVar(name); got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
}
