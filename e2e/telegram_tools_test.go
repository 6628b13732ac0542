package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"acpbot/internal/testkit/mcpserver"
)

func (m machine) git(args ...string) {
	m.Helper()
	git := exec.CommandContext(m.Context(), "git", args...)
	git.Dir, git.Env = m.dir+"/w", m.env
	if output, err := git.CombinedOutput(); err != nil {
		m.Fatalf("git %v: %v\n%s", args, err, output)
	}
}

func TestChildrenGetATopicOrVisitTheirParents(t *testing.T) {
	p := inTopic(t, "", "")
	p.git("init", "-q")
	p.git("commit", "-q", "--allow-empty", "-m", "first")
	task := strconv.Quote(askSteps("make part") + "text part made")

	p.tap(p.ask(`mcp acpbot/agent_spawn {"name":"seen","prompt":`+task+`}`, "Tool: acpbot/agent_spawn"), "Approve")
	own := p.expectIn(anywhere, "A child of fix, on the branch acpbot/").Thread
	p.tap(p.expectIn(own, "^❓ mock wants to run a command\nmake part"), "Run")
	p.expectIn(own, "^heard(?s:.*)part made")
	p.must(strings.Contains(p.expect(`(?s)child fix.seen.*finished.*part made`).HTML, "<blockquote"), "a child's words pass for acpbot's")

	p.tap(p.ask(`mcp acpbot/agent_spawn {"name":"unseen","headless":true,"prompt":`+task+`}`, "Tool: acpbot/agent_spawn"), "Approve")
	p.tap(p.expect(`^\S*unseen\n❓ mock wants to run a command\nmake part`), "Run")
	p.expect(`(?s)child fix.unseen.*finished.*part made`)
	p.expectIn(own, "^▶️ From the agent of fix:\nperm ")
	p.must(p.count(`From the agent of fix\.`) == 0, "a child's summary was shown twice")
	p.must(len(p.Topics()) == 2 && own != p.topic, "%+v", p.Topics())
}

func TestSchedulesFromThePhone(t *testing.T) {
	p := inTopic(t, "", "")
	p.ask("/schedules", "Nothing is scheduled")
	p.tap(p.ask(`mcp acpbot/schedule_create {"cron":"0 3 1 1 *","prompt":"text the report","fresh":true}`, `(?s)schedule_create.*the report`), "Approve")
	p.expect("schedule_create: ")
	list := p.ask("/schedules", `text the report\n0 3 1 1 \*`)
	list = p.press(list, "Run 1 now", "Last run")
	p.must(!p.expect(`^\S+\nthe report$`).Silent, "a run's reply rings")
	p.press(list, "Cancel 1", "Nothing is scheduled")
	p.must(len(p.Topics()) == 1, "a run got a topic")

	var job string
	for wait, inTime := time.Second, false; !inTime; wait *= 2 { // the folder must go before the job is due
		p.put("gone/file", "")
		began := time.Now()
		job = gjson.Get(p.run("schedule", "create", "--cwd", p.dir+"/gone", "--in", wait.String(), "--json", "hello"), "id").Str
		p.must(os.RemoveAll(p.dir+"/gone") == nil, "the folder is still there")
		inTime = time.Since(began) < wait
	}
	p.expectIn(0, job+".*no directory")
}

func TestAnMCPLoginFromThePhone(t *testing.T) {
	lab := httptest.NewServer(mcpserver.New())
	t.Cleanup(lab.Close)
	p := inTopic(t, "[mcp.tracker]\nurl = '"+lab.URL+"/mcp'\n", "")
	p.ask("mcp-tools tracker", `tracker tools: \[\]`)
	login := p.press(p.ask("/mcp", "tracker · needs login"), "Log in to tracker", "Open this to log in")

	browser := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, regexp.MustCompile(`http\S+`).FindString(login.Text), nil)
	page, err := browser.Do(request)
	p.must(err == nil, "%v", err)
	page.Body.Close()
	p.ask("here: "+strings.TrimPrefix(page.Header.Get("Location"), "http://"), "Logged in to tracker. Agents")
	p.ask("mcp-changed tracker\nmcp-tools tracker", `tracker tools: \[echo`)
	p.must(p.prompts("callback") == 0, "the login's code reached the agent")
	p.ask("why does /oauth/callback?state=x&code=y fail", "heard: why does")
}
