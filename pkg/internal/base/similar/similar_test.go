package similar

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func likeness(name, other string) Likeness {
	for _, m := range NewIndex([]string{other}, []Rename{{"kube-master", "kube_control_plane"}}).Find(name) {
		return m.Likeness
	}
	return None
}

func TestLikeness(t *testing.T) {
	for want, pairs := range map[Likeness]string{
		Twin: "kube-node/kube_node webservers/web_servers DB/db k8s.cluster/K8sCluster web-1/web1 " +
			"rack1-2/rack1_2 Äpfel/äpfel",
		Renamed: "kube-master/kube_control_plane kube_master/kube-control-plane KubeMaster/kube_control_plane",
		Plural:  "db/dbs proxy/proxies box/boxes web-server/web_servers switch/switches",
		OneEdit: "web/wbe k8s_cluster/k8_cluster ectd/etcd etc/etcd master/mastre worker/warker worker/workker " +
			"kube-nod/kube_node café/caffé k8s_cluster/kBs_cluster servers/serverz",
		None: "web/web web1/web2 node12/node21 node/node1 node1/node10 rack1_12/rack11_2 rack1_2/rack12 db/lb " +
			"zone_a/zone_b pool6/pool_a6 east_1a/east_1b prod/prog db-server1/db_servers " +
			"db/dbx worker/wirkar a/as _/- kube-masters/kube_control_plane",
	} {
		for pair := range strings.FieldsSeq(pairs) {
			a, b, _ := strings.Cut(pair, "/")
			if got, back := likeness(a, b), likeness(b, a); got != want || back != want {
				t.Errorf("%s: %d and back %d, want %d", pair, got, back, want)
			}
			index := NewIndex([]string{b}, []Rename{{"kube-master", "kube_control_plane"}})
			if got := index.HasCertain(a); got != (want >= Renamed) {
				t.Errorf("%s: HasCertain is %v", pair, got)
			}
		}
	}
}

func TestFindOrdersByStrengthThenName(t *testing.T) {
	x := NewIndex([]string{"workers", "warker", "minion", "worker", "Worker", "WORKER", "Worker", "db"},
		[]Rename{{"minion", "worker"}})
	want := []Match{{"WORKER", Twin}, {"Worker", Twin}, {"minion", Renamed}, {"workers", Plural}, {"warker", OneEdit}}
	if diff := cmp.Diff(want, x.Find("worker")); diff != "" {
		t.Error(diff)
	}
}

func TestFindTakesBrokenUTF8(t *testing.T) {
	if got := likeness("caf\xe9s1", "cafes1"); got != OneEdit {
		t.Errorf("got %d", got)
	}
}

func TestOneEditAgreesWithDistance(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		word := rapid.StringMatching(`[aé]{5,7}`)
		a, b := word.Draw(t, "a"), word.Draw(t, "b")
		if got, d := likeness(a, b), distance([]rune(a), []rune(b)); (got == OneEdit) != (d == 1) {
			t.Errorf("likeness %d at distance %d", got, d)
		}
	})
}

func TestClosest(t *testing.T) {
	choices := []string{"hosts", "children", "vars", "hosts.yml"}
	for word, want := range map[string]string{
		"host": "hosts", "var": "vars", "Vars": "vars", "childs": "children", "child": "children",
		"childern": "children", "chldrn": "children",
		"hosts.yaml": "hosts.yml", "web": "", "": "", "vars": "",
	} {
		if got, ok := Closest(word, choices); got != want || ok != (want != "") {
			t.Errorf("Closest(%q) = %q, %v; want %q", word, got, ok, want)
		}
	}
}

func BenchmarkFind(b *testing.B) {
	for _, count := range []int{1000, 100_000} {
		names := make([]string, count)
		for i := range names {
			names[i] = fmt.Sprintf("service-%06d.example.com", i)
		}
		x := NewIndex(names, nil)
		x.Find("first")
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				x.Find("servce-000500.example.com")
			}
		})
	}
}
