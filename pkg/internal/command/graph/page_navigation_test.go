package graph

import (
	"strings"
	"testing"
)

func TestPageIsolatesAFoldedGroupOnADoubleClick(t *testing.T) {
	wantSame(t, []string{"site_7", "#group=site_7&view=near"}, browse(t, fleet(), `
		doubleClick(box("site_7"));
		see(texts("h2"), location.hash);`))
}

func TestPageSelectsNothingOnADragFromABox(t *testing.T) {
	wantSame(t, []string{"Overview", "web"}, browse(t, shop(), `
		drag(box("web"), 30);
		see(texts("h2"));
		box("web").click(); // Enter does this, with no mouse button.
		see(texts("h2"));`))
}

const withDefaults = `
-- hosts --
[web]
w1
[db]
d1
-- a.yml --
- {name: Patch, hosts: "{{ target | default('db') }}"}
-- b.yml --
- {name: Fixed, hosts: "{{ target | default('db') }}", vars: {target: db}}
-- c.yml --
- hosts: db
-- d.yml --
- hosts: web
`

func TestPageSaysThatADefaultWasAssumed(t *testing.T) {
	graph := checked(t, withDefaults, "a.yml", "b.yml", "c.yml", "d.yml")
	wantSame(t, []string{
		"d.yml 1 of 1|Left out of 3 playbooks, assuming a variable's default in 1",
		"in web|not in db, assuming the default of target|not in db|not in db",
	}, browseFrom(t, graph, "#host=w1", `
		see(texts("summary"));
		click(link("Left out"));
		see(texts(".share .quiet"));`))
}

func TestTreeSaysThatADefaultWasAssumed(t *testing.T) {
	graph := checked(
		t,
		"-- hosts --\n[db]\nd1\n-- a.yml --\n- {name: Patch, hosts: \"all:!{{ skip | d('db') }}\"}\n",
		"a.yml",
	)
	if tree := render(t, "tree", graph); !strings.Contains(tree, `left out of "Patch", assuming the default of skip`) {
		t.Errorf("the tree is\n%s", tree)
	}
}

func TestPageShowsThePlaysOfAnEmptyGroupsParents(t *testing.T) {
	graph := checked(t, `
-- hosts --
[web]
w1
[cache]
[prod:children]
web
cache
-- site.yml --
- {name: Patch, hosts: prod}
- {name: Deploy, hosts: web}
`, "site.yml")
	wantSame(t, []string{"no Patch prodcache has no known hosts; it is under prod"},
		browseFrom(t, graph, "#group=cache", `see(rows("Plays"));`))
}

func TestPageShowsThePlayThatMissesAGroupByATypo(t *testing.T) {
	for _, typo := range []string{"web-servers", "web_servres"} {
		graph := checked(
			t,
			"-- hosts --\n[web_servers]\nw1\n-- site.yml --\n- {name: Deploy, hosts: "+typo+"}\n",
			"site.yml",
		)
		wantSame(t, []string{"no", "Deploy"},
			browseFrom(t, graph, "#group=web_servers", `see(texts(".share > b"), texts(".share a"));`))
	}
}

func TestPageExplainsAHostAndAGroupOfOneName(t *testing.T) {
	graph := checked(t, "-- hosts --\n[db]\ndb\ndb2\n-- site.yml --\n- hosts: db\n", "site.yml")
	wantSame(t, []string{"in group db, but the pattern selects the host of that name instead"},
		browseFrom(t, graph, "#host=db2", `see(texts(".share .quiet"));`))
}

func TestPageSaysThatALinkLeadsNowhere(t *testing.T) {
	wantSame(t, []string{
		"The link is to the host “gone”, which is not on this page. It may have been renamed or removed.", "", "1",
	}, browseFrom(t, shop(), "#host=gone", `
		see(texts("[role=alert]"));
		click(box("web"));
		see(texts("[role=alert]"));
		await back();
		see(all("[role=alert]").length);`))
}

func TestLinkToAPlaySurvivesANewPlayBeforeIt(t *testing.T) {
	const hosts = "-- hosts --\n[web]\nw1\n[db]\nd1\n-- site.yml --\n"
	const plays = "- {name: Deploy, hosts: web}\n- hosts: db\n"
	links := browse(t, checked(t, hosts+plays, "site.yml"), `
		type("site.yml");
		see(...all(".play a").map((a) => a.hash));`)
	later := checked(t, hosts+"- hosts: all\n"+plays, "site.yml")
	wantSame(t, 2, len(links))
	for i, pattern := range []string{"web", "db"} {
		wantSame(t, []string{pattern}, browseFrom(t, later, links[i], `see(texts(".outcome code"));`))
	}
}

func TestPageFindsThePlaysOfAnImportedPlaybook(t *testing.T) {
	graph := checked(t, `
-- hosts --
w1
-- site.yml --
- {name: First, hosts: all}
- import_playbook: middle.yml
-- middle.yml --
- import_playbook: inner.yml
-- inner.yml --
- {name: Second, hosts: all}
`, "site.yml")
	wantSame(t, []string{"Second", "Second"}, browse(t, graph, `
		for (const name of ["inner.yml", "middle"]) type(name), see(texts(".play a"));`))
}

func TestPageListsThePlaysThatNameAGroupFirst(t *testing.T) {
	wantSame(t, []string{
		"Plays that name it · 1|Hosts · 2|Parents · 1|Other plays · 2, maybe 1 more", "Deploy|Sort|Patch|Tune",
	}, browseFrom(t, checked(t, site, "site.yml"), "#group=web", `see(texts("h3"), texts(".share a"));`))
}

func TestArrowKeysEnterTheSearchResults(t *testing.T) {
	wantSame(t, []string{"web", "web01", "web", "search", "web01", "web01"}, browse(t, shop(), `
		const at = () => document.activeElement.id || document.activeElement.textContent;
		type("web");
		for (const key of ["ArrowDown", "ArrowDown", "ArrowUp", "ArrowUp"]) press(key), see(at());
		press("ArrowDown", "ArrowRight");
		document.activeElement.click();
		see(texts("h2"));
		press("Escape");
		see(at());`))
}

func TestBackKeepsThePlaceInAList(t *testing.T) {
	graph := graphOf(parent("all", 900, leaf("web", numbered("web%03d", 1, 900)...)))
	wantSame(t, []string{"web800", "web", "true", "web800"}, browseFrom(t, graph, "#group=web", `
		const [panel] = all("#panel");
		while (all("#panel button.chip").length > 0) click(all("#panel button.chip")[0]);
		middleOf(link("web800"));
		const place = panel.scrollTop;
		click(link("web800"));
		see(texts("h2"));
		await back();
		see(texts("h2"), place > 0 && panel.scrollTop === place, document.activeElement.textContent);`))
}

func TestDetailsCanBeEnlargedOnAPhone(t *testing.T) {
	const share = `const share = () => Math.floor((all("#panel")[0].offsetHeight / innerHeight) * 4);`
	wantSame(t, []string{"1", "3", "app", "1", "web"}, browseOn(t, phone, shop(), "#group=web", share+`
		see(share());
		click(all("#enlarge")[0]);
		see(share());
		click(link("app"));
		see(texts("h2"));
		click(all("#enlarge")[0]);
		see(share());
		click(box("web"));
		see(texts("h2"));`))
	wantSame(t, []string{"0"}, browse(t, shop(), `see(all("#enlarge")[0].offsetWidth);`))
}
