package inventory

import (
	"path/filepath"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/source"
)

func TestSniff(t *testing.T) {
	for _, c := range []struct {
		name, text string
		want       Shape
	}{
		{"prod", "; ours\n[web]\nw[1:3] a='b c'\n[web:vars]\nany thing = goes\n", Static},
		{"prod", "\ufeff[web]\r\nw1\r\n", Static},
		{"broken", "[web]\nw1 oops\n[site:children]\nweb\n", Static},
		{"hosts", "w1\nw2 a=1\n", HostList},
		{"a.yml", "---\nweb:\n  hosts:\n    w1:\nempty:\n", Static},
		{"a.ini", "all:\n  children:\n    web:\n", Static},
		{"a.yml", "all:\n  hosts:\n\tw1:\n", Static},
		{"hosts.yml", "web:\n  hosts:\n    - w1\n", Static},
		{"a.json", `{"web": {"hosts": {"w1": null}}}`, Static},
		{"a.toml", "[web.hosts]\nw1 = {}\n", Static},
		{"a.yml", "plugin: amazon.aws.aws_ec2\n", Plugin},
		{"a.tpl", "[web]\n${hosts}\n[site:children]\nweb\n", Template},
		{"a.yml.j2", "all:\n  hosts:\n{% for h in hosts %}\n    {{ h }}:\n{% endfor %}\n", Template},
		{"a.yml.sample", "all:\n  hosts:\n    w1:\n", Template},
		{"hosts", "$ANSIBLE_VAULT;1.1;AES256\n3030\n", Encrypted},

		{"site.yml", "- hosts: web\n  tasks: []\n", NotInventory},
		{"values.yml", "ingress:\n  hosts:\n    - example.com\n", NotInventory},
		{"vars.yml", "port: 80\nproxy:\n  hosts:\n    a:\n", NotInventory},
		{"cni.yml", "plugin: calico\n", UnknownPlugin},
		{"ansible.cfg", "[defaults]\ninventory = hosts\nforks=5\n", NotInventory},
		{"app.conf", "[main]\nport=80\n", NotInventory},
		{"hosts", "127.0.0.1 localhost\n", NotInventory},
		{"hosts.j2", "127.0.0.1 localhost\n{{ ip }} {{ name }}\n", NotInventory},
		{"my.cnf.j2", "[mysqld]\nskip-networking\n{{ extra }}\n", NotInventory},
		{"pyproject.toml", "[project]\nname = \"a\"\n", NotInventory},
		{".gitignore", "bin\n", NotInventory},
		{"empty", "", NotInventory},
	} {
		o := project(t, "-- "+c.name+" --\n"+c.text)
		expect(t, c.name+" with "+c.text, Sniff(o.Tree, filepath.Join(o.Dir, c.name)), c.want)
	}
}

func TestSniffScripts(t *testing.T) {
	for text, want := range map[string]Shape{
		"#!/bin/sh\n[ $1 = --list ] && echo '{\"web\": {\"hosts\": []}}'\n": Script,
		"#!/bin/sh\nansible all --list-hosts -e 'hosts'\n":                  NotInventory,
	} {
		o := project(t, "-- a.sh --\n"+text)
		makeExecutable(t, o, "a.sh")
		expect(t, text, Sniff(o.Tree, filepath.Join(o.Dir, "a.sh")), want)
	}
}

func TestLoadTemplate(t *testing.T) {
	for _, c := range []struct {
		text            string
		graph, findings []string
	}{{
		text: "[all]\n${lines}\n[control_plane]\n%{ for h in hosts ~}\n${h.name} ip=${h.ip}\n%{ endfor ~}\n" +
			"c1 ip=${ip}\n[site:children]\nmasters\n[site:vars]\n${extra}\n",
		graph:    []string{"all: c1", "ungrouped:", "control_plane: c1", "site: c1"},
		findings: []string{"9 error undeclared-group masters>control_plane"},
	}, {
		text:     "[app_{{ env }}]\nw1\n[site:children]\napp_prod\ndb\n{{ more }}\n",
		graph:    []string{"all:", "ungrouped:", "site:", "app_prod:", "db:"},
		findings: []string{"5 error undeclared-group db"},
	}, {
		text:  "{% for g in groups %}\n[{{ g }}]\n{% endfor %}\n[site:children]\ndb\n",
		graph: []string{"all:", "ungrouped:", "site:", "db:"},
	}, {
		text:  "[workers]\n[{{ kind }}er]\n[site:children]\nworker\n",
		graph: []string{"all:", "ungrouped:", "workers:", "site:", "worker:"},
	}, {
		text: "all:\n  children:\n    web:\n      hosts:\n{% for h in hosts %}\n        {{ h }}:\n" +
			"          ip: {{ ips[h] }}\n" +
			"{% endfor %}\n    db:\n      hosts: ${jsonencode({a = 1})}\n",
		graph: []string{"all:", "ungrouped:", "web:", "db:"},
	}} {
		f := source.NewFile("/inventory.tpl", c.text)
		inv := LoadTemplate(f, project(t, ""))
		expect(t, "graph", members(inv), c.graph)
		expect(t, "findings", summary(inv), c.findings)
		if at := inv.groups[2].Place(); at.File != f || at.Text() != inv.groups[2].Name {
			t.Errorf("the place of %s is %q, or not in the template", inv.groups[2].Name, at.Text())
		}
	}
}
