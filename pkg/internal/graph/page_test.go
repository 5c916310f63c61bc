package graph

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/invcheck/invcheck/pkg/internal/lists"
)

//go:embed testdata/driver.js
var driver string

// browse runs steps on the graph's page in headless Chromium, and returns all that they pass to see.
func browse(t *testing.T, graph *Graph, steps string) []string {
	t.Helper()
	if _, err := exec.LookPath("chromium"); err != nil {
		t.Skip(err)
	}
	dir := t.TempDir()
	page := filepath.Join(dir, "page.html")
	script := fmt.Sprintf("<script>{%s\ndrive(() => {%s})}</script>", driver, steps)
	if err := os.WriteFile(page, []byte(render(t, "html", graph)+script), 0o600); err != nil {
		t.Fatal(err)
	}
	args := strings.Fields(`--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
		--disable-component-update --disable-sync --window-size=1280,800 --dump-dom`)
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // Chromium will not start as root otherwise.
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	out, err := exec.CommandContext(ctx, "chromium", append(args, "--user-data-dir="+filepath.Join(dir, "profile"), page)...).Output()
	found := regexp.MustCompile(`seen=([^;$]*);`).FindSubmatch(out)
	if err != nil || found == nil {
		t.Fatalf("the steps did not run: %v\n%.500s", err, out)
	}
	text, _ := url.PathUnescape(string(found[1]))
	var seen []string
	if err := json.Unmarshal([]byte(text), &seen); err != nil {
		t.Fatal(err)
	}
	return seen
}

func TestPageShowsAGroupOnAClick(t *testing.T) {
	wantSame(t, []string{
		"8 groups, 21 hosts", "cache", "debian", "db-main", "0",
		"db-main", `error group "db-main" should be "db_main"hosts.ini:7`, "pg1|app", "all|prod|eu|app|db-main",
		"Hosts · 20|Parents · 1|Plays · 2", "Deploysite.yml:3|site.yml:9",
		"app", "Hosts · 21|Parents · 2|Children · 2",
	}, browse(t, shop(), `
		see(texts("#status"), texts(".empty .name"), texts(".run-time .name"), texts(".mismatched .name"), overlaps());
		click(box("db-main"));
		see(texts("h2"), texts(".finding"), texts(".chip"), texts(".related .name"));
		click(box("web"));
		see(texts("h3"), texts(".notes li"));
		click(all("button.chip")[0]);
		see(texts("[aria-current] .name"), texts("h3"));`))
}

func TestPageSearchesAndWorksByKeyboard(t *testing.T) {
	wantSame(t, []string{
		"search", "db-main", "db-main|app|prod|eu|all", "db-main", "db-main",
		"app", "web", "db-main", "web|app|prod|eu|all", "8",
		"web", "0 groups of 8 found", "", "8", "1",
	}, browse(t, shop(), `
		press("/");
		see(focused());
		type("DB_M");
		see(texts(".match .name"), texts(".name"));
		press("Enter");
		see(focused(), texts("h2"));
		press("Escape", "ArrowLeft");
		see(focused());
		box("db-main").focus();
		for (const key of ["ArrowUp", "ArrowDown"]) press(key), see(focused());
		press("ArrowUp", "i");
		see(texts(".name"));
		press("Escape");
		see(all(".group").length);
		type("web17");
		see(texts(".match .name"));
		type("nothing");
		see(texts("#status"), texts(".name"));
		click(all("#reset")[0]);
		see(all(".group").length, all("#canvas [tabindex='0']").length);`))
}

func TestPageUntanglesEdges(t *testing.T) {
	// A path of parents and children, listed out of order, can be drawn with no crossing.
	all, leaves := parent("all", 0), lists.Map(numbered("leaf%d", 0, 7), func(name string) *Group { return leaf(name) })
	for _, i := range []int{0, 4, 2, 6, 1, 5, 3} {
		all.Children = append(all.Children, parent(fmt.Sprint("parent", i), 0, leaves[i], leaves[i+1]))
	}
	wantSame(t, []string{"21", "0", "0"}, browse(t, graphOf(all), `see(all("path").length, crossings(), overlaps());`))
}

func TestPageFoldsAFleetAndStillReachesEveryGroup(t *testing.T) {
	graph := fleet()
	graph.Groups[len(graph.Groups)-1].Mismatched = true
	wantSame(t, []string{
		"242", "rack_1999", "0", "89 more", "331", "rack_11", "0", "rack_1234|site_12|all", "Hosts · 100,000|Children · 20", "40",
	}, browse(t, graph, `
		see(all(".group").length, texts(".mismatched .name"), overlaps(), all(".more")[0].textContent);
		click(all(".more")[0]);
		see(all(".group").length, focused(), overlaps());
		type("node61700");
		see(texts(".name"));
		click(box("all"));
		see(texts("h3"), all("span.chip").length);`))
}

func TestPagePutsOnlyGroupsWithTheSameParentsAndChildrenInOneBlock(t *testing.T) {
	all, control, compute := parent("all", 2), leaf("control", "c1"), leaf("compute", "n1")
	for i := range 10 {
		all.Children = append(all.Children, parent(fmt.Sprint("api", i), 1, control),
			parent(fmt.Sprint("agent", i), 1, compute), parent(fmt.Sprint("log", i), 2, control, compute))
	}
	wantSame(t, []string{"33", "3", "7", "0", "all|agent3|compute", "2"}, browse(t, graphOf(all), `
		see(all(".group").length, all(".block").length, all("path").length, overlaps());
		click(box("agent3"));
		see(texts(".related .name"), all("path.related").length);`))
}

func TestPageSaysWhenItDrawsOnlyAPart(t *testing.T) {
	wantSame(t, []string{"20,002 groups, 1 host; only 300 groups are drawn, so search or isolate one to see more", "bottom", "h1|g20000"},
		browse(t, chain(20_000), `
			see(texts("#status"));
			type("bottom");
			press("Enter");
			see(focused(), texts(".chip"));`))
}

func TestPageKeepsNamesAsText(t *testing.T) {
	name := visibleOddName
	wantSame(t, []string{"</title>" + name, name, name + "|all", "note " + name + name + "|" + name + name + ":1", "0"},
		browse(t, oddGraph(), `
			click(all(".group")[1]);
			see(texts("h1"), texts("h2"), texts(".chip"), texts(".notes li"), all("img").length);`))
}

func TestPageNeedsNoNetwork(t *testing.T) {
	page := strings.ReplaceAll(render(t, "html", shop()), "http://www.w3.org/2000/svg", "")
	if found := regexp.MustCompile(`https?:|\b(src|href)=|url\(|@import`).FindString(page); found != "" {
		t.Errorf("the page holds %q", found)
	}
}
