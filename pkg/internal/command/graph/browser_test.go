package graph

import (
	"bufio"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

//go:embed testdata/driver.js
var driver string

// browser is headless Chromium, driven over the pipe of its DevTools protocol. All tests share one, since it is slow to
// start.
type browser struct {
	process           *exec.Cmd
	commands, answers *os.File
	reader            *bufio.Reader
	profile           string
	lastID            int
}

var chromium *browser

func TestMain(m *testing.M) {
	m.Run()
	if chromium != nil {
		_ = chromium.commands.Close() // Chromium ends with its pipe.
		_ = chromium.process.Wait()
		_ = os.RemoveAll(chromium.profile)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startBrowser(t *testing.T) *browser {
	if _, err := exec.LookPath("chromium"); err != nil || runtime.GOOS == "windows" {
		t.Skip("needs chromium on PATH, and pipes that it can inherit")
	}
	profile, err := os.MkdirTemp("", "invcheck-chromium") //nolint:usetesting // It outlives the test that starts it.
	must(t, err)
	args := append(strings.Fields(`--headless --disable-gpu --disable-quic --no-first-run
		--disable-background-networking --disable-component-update --disable-sync --remote-debugging-pipe`),
		"--user-data-dir="+profile, "about:blank")
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // Chromium will not start as root otherwise.
	}
	itsInput, commands, err := os.Pipe()
	must(t, err)
	answers, itsOutput, err := os.Pipe()
	must(t, err)
	process := exec.Command("chromium", args...)
	process.ExtraFiles = []*os.File{itsInput, itsOutput}
	must(t, process.Start())
	must(t, itsInput.Close())
	must(t, itsOutput.Close())
	return &browser{
		process:  process,
		commands: commands,
		answers:  answers,
		reader:   bufio.NewReader(answers),
		profile:  profile,
	}
}

type params = map[string]any

type answer struct {
	ID                int
	Method, SessionID string
	Error             json.RawMessage
	Result            struct {
		TargetID, SessionID string
		Result              struct{ Value []string }
		ExceptionDetails    json.RawMessage
	}
}

func (b *browser) send(t *testing.T, session, method string, arguments params) {
	t.Helper()
	b.lastID++
	command, err := json.Marshal(params{"id": b.lastID, "sessionId": session, "method": method, "params": arguments})
	must(t, err)
	_, err = b.commands.Write(append(command, 0))
	must(t, err)
}

func (b *browser) await(t *testing.T, isAwaited func(answer) bool) answer {
	t.Helper()
	must(t, b.answers.SetReadDeadline(time.Now().Add(2*time.Minute)))
	for {
		message, err := b.reader.ReadBytes(0)
		must(t, err)
		var got answer
		must(t, json.Unmarshal(message[:len(message)-1], &got))
		if got.Error != nil || got.Result.ExceptionDetails != nil {
			t.Fatalf("%s", message)
		}
		if isAwaited(got) {
			return got
		}
	}
}

func (b *browser) call(t *testing.T, session, method string, arguments params) answer {
	t.Helper()
	b.send(t, session, method, arguments)
	return b.await(t, func(a answer) bool { return a.ID == b.lastID })
}

func browse(t *testing.T, graph *Graph, steps string) []string {
	t.Helper()
	return browseFrom(t, graph, "", steps)
}

func browseFrom(t *testing.T, graph *Graph, fragment, steps string) []string {
	t.Helper()
	return browseOn(t, desktop, graph, fragment, steps)
}

type screen struct{ width, height int }

var desktop, phone = screen{1280, 800}, screen{390, 760}

// browseOn opens the graph's page at an address, runs steps, and returns all that they pass to see.
func browseOn(t *testing.T, size screen, graph *Graph, fragment, steps string) []string {
	t.Helper()
	if chromium == nil {
		chromium = startBrowser(t)
	}
	page := filepath.Join(t.TempDir(), "page.html")
	must(t, os.WriteFile(page, []byte(render(t, "html", graph)), 0o600))

	tab := params{"targetId": chromium.call(t, "", "Target.createTarget", params{"url": "about:blank"}).Result.TargetID}
	defer chromium.call(t, "", "Target.closeTarget", tab)
	attach := params{"targetId": tab["targetId"], "flatten": true}
	session := chromium.call(t, "", "Target.attachToTarget", attach).Result.SessionID
	chromium.call(t, session, "Emulation.setDeviceMetricsOverride", params{
		"width": size.width, "height": size.height, "deviceScaleFactor": 1, "mobile": false,
	})
	chromium.call(t, session, "Page.enable", params{})
	chromium.send(t, session, "Page.navigate", params{"url": "file://" + page + fragment})
	for _, event := range []string{"Page.frameNavigated", "Page.loadEventFired"} {
		chromium.await(t, func(a answer) bool { return a.SessionID == session && a.Method == event })
	}
	script := fmt.Sprintf("(() => {%s\nreturn drive(async () => {%s})})()", driver, steps)
	return chromium.call(t, session, "Runtime.evaluate", params{
		"expression": script, "awaitPromise": true, "returnByValue": true, "userGesture": true,
	}).Result.Result.Value
}
