package server

import (
	"fmt"
	"strings"
	"testing"
)

func TestASecretThatBecomesANameIsNotShown(t *testing.T) {
	e := edit(t, `-- hosts --
[web]
w1
-- group_vars/all.yml --
db_password: LEAKgroup
api_token: LEAKhost
-- site.yml --
- hosts: web
  tasks:
    - group_by: key="g_{{ db_password }}"
    - add_host: name="{{ api_token }}"
- hosts: "all:g_*"
  tasks:
    - debug: msg="{{ groups[api_token] }}"
`)
	var offered completionList
	e.must(&offered, "textDocument/completion", e.at("site.yml", "hosts: ‸web"))
	play, actions := e.hoverText("site.yml", "all:g‸_*"), e.actions(e.at("site.yml", "groups[api‸_token]"))
	shown := fmt.Sprint(offered, play, actions, e.hoverText("site.yml", "groups[api‸_token]"))
	if strings.Contains(shown, "LEAK") || !strings.Contains(play, "w1, ***") || len(offered.Items) == 0 {
		t.Errorf("the editor is shown %s", shown)
	}
}
