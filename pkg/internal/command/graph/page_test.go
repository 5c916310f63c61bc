package graph

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/invcheck/invcheck/pkg/internal/base/lists"
)

func TestPageShowsAGroupOnAClick(t *testing.T) {
	wantSame(t, []string{
		"8 groups, 21 hosts",
		"cache",
		"debian",
		"db-main",
		"0",
		"db-main",
		"pg1|app",
		"all|prod|eu|app|db-main",
		"Hosts · 20|Parents · 1",
		"app",
		"Hosts · 21|Parents · 2|Children · 2",
	}, browse(t, shop(), `
		see(texts("#status"), texts(".empty .name"), texts(".run-time .name"), texts(".mismatched .name"), overlaps());
		click(box("db-main"));
		see(texts("h2"), texts(".chip"), texts(".related .name"));
		click(box("web"));
		see(texts("h3"));
		click(link("app"));
		see(texts("[aria-current] .name"), texts("h3"));`))
}

func TestPageSearchesAndWorksByKeyboard(t *testing.T) {
	wantSame(t, []string{
		"search", "db-main", "db-main|app|prod|eu|all", "db-main", "db-main",
		"Search", "DB_M", "app", "DB_M",
		"0 groups, 0 hosts and 0 plays found", "Overview", "web", "db-main", "web|app|prod|eu|all", "8", "1",
	}, browse(t, shop(), `
		const query = () => all("input")[0].value;
		press("/");
		see(focused());
		type("DB_M");
		see(texts(".match .name"), texts(".name"));
		press("Enter");
		see(focused(), texts("h2"));
		press("Escape", "ArrowLeft");
		see(texts("h2"), query(), focused());
		press("/", "Escape", "Escape");
		see(query());
		type("nothing");
		see(texts("#status"));
		click(all("#reset")[0]);
		see(texts("h2"));
		box("db-main").focus();
		for (const key of ["ArrowUp", "ArrowDown"]) press(key), see(focused());
		press("ArrowUp", "i");
		see(texts(".name"));
		press("Escape");
		see(all(".group").length, all("#canvas [tabindex='0']").length);`))
}

func TestPageShowsWhatAMisnamedGroupCosts(t *testing.T) {
	wantSame(t, []string{
		"1 error", "work-nodes|work_nodes", "should be work_nodes|misspelt as work-nodes",
		"true", `"Install"`, `yes Sort allin all|no Install clusternot in cluster: "work-nodes" should be "work_nodes"`,
		"1", "Install", "Findings · 1|Groups in the pattern · 1|Hosts · 1",
	}, browse(t, checked(t, halfTranslated, "site.yml"), `
		see(texts("#tally .error"), texts(".mismatched .name"), texts(".mismatched .hosts"));
		click(box("work-nodes"));
		see(/w1.*cluster/.test(texts(".finding p")), texts(".related-places a"), rows("Plays"));
		click(box("work_nodes"));
		see(all(".finding.error").length);
		click(link('"Install"'));
		see(texts("h2"), texts("h3"));`))
}

func TestPageKeepsFindingsAboutGroupsThatAreNotThere(t *testing.T) {
	wantSame(t, []string{
		"1", "true", "balancers", "balancers", "nothing in the project defines it", "1", "no Balance balancers",
	}, browse(t, checked(t, site, "site.yml"), `
		see(all("#tally button").length, texts(".finding").includes("[unmatched-pattern]"), rows("Named in the code"));
		click(link("balancers"));
		see(texts("h2"), texts(".why"), all(".finding").length, rows("Plays").slice(0, 20));`))
}

func TestPageDoesNotMarkEveryGroupOfAFlood(t *testing.T) {
	wantSame(t, []string{"4 warnings", "a-1", "1"}, browse(t, checked(t, manyDashes), `
		see(texts("#tally"), texts(".group.warning .name"));
		click(box("a-4"));
		see(all(".finding").length);`))
}

func TestPageShowsAHost(t *testing.T) {
	wantSame(t, []string{
		"web1|web10", "web|canaries", "web1", "web|canaries",
		"web listed|prod parent of web|canaries group_by in play 1 of site.yml site.yml:4|" +
			"big maybe, group_by in play 1 of site.yml site.yml:6",
		"yes Sort prodin prod|yes Patch all:!dbin all|no Deploy web:!canariesexcluded, since it is in canaries|" +
			"no Warm cachenot in cache|no Balance balancersnot in balancers|maybe Tune bigmay be in big",
		"fresh", "db add_host in play 1 of site.yml site.yml:8|prod parent of db in play 1 of site.yml hosts:11",
	}, browse(t, checked(t, site, "site.yml"), `
		type("web1");
		see(rows("Hosts"), texts(".match .name"));
		press("Enter");
		see(texts("h2"), texts("[aria-current] .name"), rows("Groups"), rows("Plays"));
		type("fres");
		press("Enter");
		see(texts("h2"), rows("Groups"));`))
}

func TestPageShowsAHostsPlaysWithoutAGivenPlaybook(t *testing.T) {
	wantSame(t, []string{"db1", "site.yml 1 of 6, maybe 1 more", "yes|no|no|no|no|maybe"},
		browseFrom(t, checked(t, site), "#host=db1", `see(texts("h2"), texts("summary"), texts(".share > b"));`))
}

func TestPageSortsManyPlaybooksByWhetherTheyGetAHost(t *testing.T) {
	graph := checked(t, `
-- hosts --
[web]
w1
[db]
d1
-- a.yml --
- hosts: db
-- b.yml --
- hosts: "{{ target }}"
-- c.yml --
- hosts: web
-- d.yml --
- hosts: all:!web
`, "a.yml", "b.yml", "c.yml", "d.yml")
	wantSame(t, []string{"c.yml 1 of 1|b.yml maybe 1 of 1|Left out of 2 playbooks", "yes|maybe|no|no"},
		browseFrom(t, graph, "#host=w1", `
		see(texts("summary"));
		click(link("Left out"));
		see(texts(".share > b"));`))
}

func TestPageSaysWhetherAGroupsHostsGetEachPlay(t *testing.T) {
	wantSame(t, []string{
		"yes Sort prodin prod|no Patch all:!dbexcluded, since it is in db|maybe Tune bigmay be in big",
		"Deploy|Sort|Patch|Tune", "1 of 2|yes|yes|maybe",
		`no Warm cachethe play gets no host: group "cache" is empty`,
		"Deploy", "Deploy", "Deploy", "web2", "web|canaries",
	}, browse(t, checked(t, site, "site.yml"), `
		click(box("old_db"));
		see(rows("Plays"));
		click(box("web"));
		see(texts(".share a"), texts(".share > b"));
		click(box("cache"));
		see(rows("Plays"));
		type("!canar");
		see(texts(".play a"));
		type("deploy");
		see(texts(".play a"));
		press("Enter");
		see(texts("h2"), rows("Hosts"), texts("[aria-current] .name").split("|").sort().reverse().join("|"));`))
}

func TestPageKeepsTheSelectionInTheAddress(t *testing.T) {
	graph := checked(t, site, "site.yml")
	wantSame(t, []string{
		"#group=web", "#host=web2", "#search=depl", "#play=site.yml%3ADeploy&search=depl",
		"Search", "web2", "", "web", "Overview", "Overview", "", "Overview",
	}, browse(t, graph, `
		click(box("web"));
		see(location.hash);
		click(link("web2"));
		see(location.hash);
		for (const text of ["d", "de", "depl"]) type(text);
		see(location.hash);
		press("Enter");
		see(location.hash);
		await back();
		see(texts("h2"));
		await back();
		see(texts("h2"), all("input")[0].value);
		await back();
		see(texts("[aria-current] .name"));
		await back();
		see(texts("h2"));
		click(box("web"));
		click(link("×"));
		see(texts("h2"), location.hash);
		click(box("web"));
		clickAt(5, 200);
		see(texts("h2"));`))
	wantSame(t, []string{"Deploy", "depl"},
		browseFrom(t, graph, "#play=site.yml%3ADeploy&search=depl", `see(texts("h2"), all("input")[0].value);`))
	wantSame(t, []string{"Overview"}, browseFrom(t, graph, "#group=gone&view=%", `see(texts("h2"));`))
}

func TestPageUntanglesEdges(t *testing.T) {
	// A path of parents and children, listed out of order, can be drawn with no crossing.
	all, leaves := parent("all", 0), lists.Map(numbered("leaf%d", 0, 7), func(name string) *Group { return leaf(name) })
	for _, i := range []int{0, 4, 2, 6, 1, 5, 3} {
		all.Children = append(all.Children, parent(fmt.Sprint("parent", i), 0, leaves[i], leaves[i+1]))
	}
	wantSame(t, []string{"21", "0", "0"}, browse(t, graphOf(all), `see(all("path").length, crossings(), overlaps());`))
}

func TestPageOpensAFleetOnItsTopGroupsAndStillReachesEveryGroup(t *testing.T) {
	graph := fleet()
	long := graph.Groups[1].Children[0]
	long.Name = strings.Repeat("a_long_name_", 8) + "production"
	wantSame(t, []string{
		"21", "5000 hosts", "▸", "true", "0",
		"67", "35 more", "true", "0", "0", "102", "rack_65", "0",
		"102", "21", "rack_1234|site_12|all", "Hosts · 100,000|Children · 20", "20",
	}, browse(t, graph, `
		see(all(".group").length, box("site_0").lastChild.textContent, box("site_0").children[1].textContent.trim());
		see(smallestText() > 10.5, overlaps());
		click(box("site_0"));
		see(all(".group").length, texts(".more"), smallestText() > 10.5, overlaps(), cutNames());
		click(all(".more")[0]);
		see(all(".group").length, focused(), overlaps());
		click(box("rack_70"));
		see(all(".group").length);
		click(link("×"));
		see(all(".group").length);
		type("node61700");
		see(texts(".name"));
		click(box("all"));
		see(texts("h3"));
		click(all("#draw-all")[0]);
		see(all(".block").length);`))
}

func TestPagePutsOnlyGroupsWithTheSameParentsAndChildrenInOneBlock(t *testing.T) {
	all, control, compute := parent("all", 2), leaf("control", "c1"), leaf("compute", "n1")
	for i := range 10 {
		all.Children = append(all.Children, parent(fmt.Sprint("api", i), 1, control),
			parent(fmt.Sprint("agent", i), 1, compute), parent(fmt.Sprint("log", i), 2, control, compute))
	}
	wantSame(t, []string{"33", "3", "7", "0", "all|agent3|compute", "2"}, browseFrom(t, graphOf(all), "#view=all", `
		see(all(".group").length, all(".block").length, all("path").length, overlaps());
		click(box("agent3"));
		see(texts(".related .name"), all("path.related").length);`))
}

func TestPageSaysWhenItDrawsOnlyAPart(t *testing.T) {
	wantSame(t, []string{
		"20,002 groups, 1 host; 24 groups drawn",
		"20,002 groups, 1 host; only 300 groups are drawn, so search or isolate one to see more", "bottom", "h1|g20000",
	}, browse(t, chain(20_000), `
		see(texts("#status"));
		click(all("#draw-all")[0]);
		see(texts("#status"));
		type("bottom");
		press("Enter");
		see(focused(), texts(".chip"));`))
}

func TestPageKeepsNamesAsText(t *testing.T) {
	name := visibleOddName
	host := strings.Replace(name, "=x><!--", "=***", 1) // A host's name is masked from its equals sign on.
	finding := "note " + name + name + " []" + name + name + name + ":2"
	wantSame(t, []string{"</title>" + name, name, host + "|all", finding, host, "host", "0"},
		browse(t, oddGraph(), `
			click(all(".group")[1]);
			see(texts("h1"), texts("h2"), texts(".chip"), texts(".finding"));
			click(all(".chip")[0]);
			see(texts("h2"), texts("h2 + p"), all("img").length);`))
}

func TestPageNeedsNoNetwork(t *testing.T) {
	page := strings.ReplaceAll(render(t, "html", shop()), "http://www.w3.org/2000/svg", "")
	if found := regexp.MustCompile(`https?:|\b(src|href)=|url\(|@import`).FindString(page); found != "" {
		t.Errorf("the page holds %q", found)
	}
}
