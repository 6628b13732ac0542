package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"acpbot/internal/testkit/botapi"
)

var longModel = strings.Repeat("m", 80)

// choosyAgent has models, modes and 120 commands.
func choosyAgent() string {
	var commands []string
	for i := range 120 {
		commands = append(commands, fmt.Sprintf(`{"name":"tidy-%d","description":"Tidy <up>"}`, i))
	}
	return `== session/new
update {"sessionUpdate":"available_commands_update","availableCommands":[` + strings.Join(commands, ",") + `]}
update {"sessionUpdate":"usage_update","used":25,"size":100}
result {"sessionId":"s1","models":{"currentModelId":"small","availableModels":[{"modelId":"small","name":"Small"},{"modelId":"` + longModel + `","name":"Large"}]},` +
		`"modes":{"currentModeId":"default","availableModes":[{"id":"default","name":"Ask"},{"id":"yolo","name":"Yolo"}]}}
== session/set_model
result {}
== session/set_mode
result {}
`
}

func TestTheMenuIsEditedInPlace(t *testing.T) {
	p := inTopic(t, "", choosyAgent())
	menu := p.ask("/acp", "demo/fix · idle")
	back := func(m botapi.Message) { menu = p.press(m, "‹ Menu", "^demo/fix · ") }
	back(p.press(menu, "Status", "Permissions: approve-reads"))
	back(p.press(p.press(menu, "Model", "model is small"), "Large", "model is "+longModel))
	back(p.press(p.press(menu, "Permissions", "approve-reads"), "deny-all", "mode is deny-all"))
	list := p.press(menu, "Sessions", `demo/fix · idle\nmock · m+ · \w+ \d+ \d\d:\d\d · 25% of context`)
	back(p.press(list, "Close", "Closed fix"))
	p.check(0, "session show fix", "state +closed")
	back(p.press(menu, "Start", "is open"))
	back(p.press(menu, "Stop", "Closed fix"))

	p.ask("await session/cancel", "⏳")
	p.eventually("the prompt", func() bool { return p.prompts("await") == 1 })
	p.tap(menu, "Steer")
	p.expect("next message steers")
	p.ask("text new course", "^new course")

	p.tap(p.press(menu, "CWD", "works in"), "Another path")
	p.expect("Send the directory")
	confirm := p.ask("~", "is not one of your repos")
	p.check(0, "session show fix", "directory .*/w\n")
	p.press(confirm, "Move there", "works in .*/home")
	p.ask("/cwd Demo", "works in .*/w")
	p.must(len(p.Topics()) == 1 && strings.HasPrefix(p.Topics()[0].Name, "fix: "), "the topic has lost its name")
}

func TestCommandsNeverReachTheAgentAsText(t *testing.T) {
	p := inTopic(t, "", choosyAgent())
	for typed, answer := range map[string]string{
		"/stauts": `no command /stauts(?s:.*)Did you mean "/status"`, " /tidy-3 now": "no command /tidy-3", "/approve": "no command /approve",
		"/STATUS@fake_bot": "demo/fix · ", "/queue /tidy-3": "cannot be sent as text", "/steer /tidy-3": "cannot be sent as text", "/effort": "no choice of effort", "/model nosuch": "nosuch",
		"/commands nosuch": "no command", "/cwd nowhere": "no repo named", "/agent nosuch": "no agent named", "/permissions Approve reads": "is approve-reads",
		"/diff": "git repository", "/fresh": "forgotten", "/unqueue": "is empty", "/cancel": "Nothing is running", "/agent": "Which agent",
	} {
		p.must(p.ask(typed, answer).Silent, "%s rang", typed)
	}
	p.must(p.prompts("") == 0, "a command became a prompt")
	p.ask("/etc/hosts is broken", "heard: /etc/hosts is broken")
	p.tap(p.press(p.ask("/commands", "tidy-0 · Tidy <up>"), "More", "tidy-8"), "tidy-9")
	p.expect("heard: /tidy-9$")
	p.ask("/commands /Tidy-3 the docs", "heard: /tidy-3 the docs")
	p.press(p.ask("/mode yolo", "(?s)may act without asking.*approve-edits"), "Choose it", "mode is yolo")

	help := p.ask("/help", "/steer")
	for name := range strings.FieldsSeq("acp new sessions permissions ping help status cancel steer queue unqueue fresh model effort mode agent cwd diff undo close commands " +
		"history search audit rules show usage rename merge stop clear compact live mute") {
		p.must(strings.Contains(help.Text, "/"+name+" "), "/%s is not offered", name)
	}
	menu := p.telegram.Commands()
	p.must(len(menu) <= 10 && strings.Contains(fmt.Sprint(menu), "{help "), "the menu is %v", menu)
}

func TestTheLobbyStartsSessions(t *testing.T) {
	p := pairedPhone(t, "[agents.other]\ncommand = ['scripted-agent']\n")
	p.ask("/status", "works in a session(?s:.*)There are no sessions")
	p.ask("/new dmeo", `did you mean "demo"`)
	p.ask("/new --worktree", "needs a repo")
	p.ask("/new demo <b>", `"<b>" cannot be a session's name`)
	p.ask("/new —cwd Demo dashed —Agent other", "demo/dashed is open")
	p.ask("/new demo dashed", "already a session named dashed")
	p.press(p.ask("/new “~” homely", "not one of your repos"), "Start there", "home/homely is open")
	p.press(p.press(p.ask("/new", "Where should"), "demo", "Which agent"), "other", `demo/chat-\d+ is open`)
	p.check(0, "session list", `dashed +other`, `homely +mock`, `chat-\d+ +other`)
	p.ask("/permissions deny-all", "default mode.* is deny-all")
	p.check(0, "permissions get", "deny-all")

	// Text outside any topic is kept for the session that it starts, in the topic that Telegram made for it.
	p.topic = p.StartTopic("text first words").Thread
	p.tap(p.expect("No session is open here"), "demo")
	p.expect("^first words")
	p.expectTopicName("text first words")
	p.must(len(p.Topics()) == 4, "%+v", p.Topics())
	p.run("session", "rm", gjson.Get(p.run("session", "list", "--json"), `#(title=="text first words").name`).Str)
	p.expect("has been removed")
	p.ask("hello", "No session is open here")
}

func TestWithTopicsOffTheChatDrivesOneSession(t *testing.T) {
	t.Parallel()
	p := newPhone(t, "")
	p.telegram.SetTopics(false)
	p.pair()
	p.ask("/new demo one", "Write here(?s:.*)turn on Threaded Mode")
	p.ask("until go\ntext from one", "⏳")
	p.ask("/new demo two", "demo/two")
	p.ask("text from two", "^from two")
	p.put("go", "")
	p.Reply(p.expect("^one\nfrom one"), "text back to one")
	p.expect("(?s)^one\n.*back to one")
	p.press(p.ask("/sessions", "demo/one"), "▶ one", "is open")
	p.ask("/status", "demo/one · idle")

	p.telegram.SetTopics(true)
	p.ask("/ping", "waiting.$")
	p.run("run", "--session", "one", "text in a topic")
	p.must(p.expectIn(anywhere, "^in a topic").Thread != 0, "topics were not taken up")
}

func TestDiffAndUndoFromThePhone(t *testing.T) {
	p := inTopic(t, "", "")
	p.git("init", "-q")
	p.ask("/diff", "Nothing has changed")
	p.ask("sh seq 2000 > long.txt; echo made", "^made")
	p.ask("sh echo '<hi>' > short.txt; echo made", "^made")
	p.ask("/diff", "2 files changed, as the file above")
	p.must(strings.Contains(string(p.expect("fix.diff").File.Data), "+2000\n"), "the file lacks the diff")
	p.ask("/diff last", `1 file changed:(?s:.*)\+<hi>`)
	confirm := p.ask("/undo", `\+<hi>`)
	p.must(p.content("w/short.txt") != "", "it did not wait for a yes")
	p.press(confirm, "Revert it", "Reverted 1 file")
	p.must(p.content("w/short.txt") == "" && p.content("w/long.txt") != "", "the wrong change was reverted")
}

func TestADoubleTapActsOnce(t *testing.T) {
	p := pairedPhone(t, "")
	picker := p.ask("text deploy it", "No session is open here")
	p.tap(picker, "demo")
	p.must(strings.Contains(p.toast(p.tap(picker, "demo")), "expired"), "the second tap was taken")
	p.expectIn(anywhere, "^deploy it")
	p.must(len(p.Topics()) == 1 && p.prompts("deploy it") == 1, "it ran twice")
}

func TestATopicThatIsRefusedCostsOnlyItsOwnSession(t *testing.T) {
	p := inTopic(t, "", "")
	refusal := botapi.Refuse(400, "Bad Request: TOPICS_TOO_MUCH")
	p.telegram.Intercept(botapi.Script("createForumTopic", refusal, refusal))
	p.Say(0, "/new demo other")
	p.expectIn(0, "demo/other is open")
	p.expectIn(0, "^other\ndemo/other")
	p.ask("text still here", "^still here")
}

func TestAYesToARemovalIsForOneSessionOnly(t *testing.T) {
	p := pairedPhone(t, "")
	p.run("run", "--session", "job", "text old")
	p.run("session", "close", "job")
	question := p.press(p.ask("/sessions", "closed"), "Remove", "deleted for good")
	p.run("session", "rm", "job")
	p.run("run", "--session", "job", "text precious")
	question = p.press(question, "Remove it", "(?s)nothing was removed.*precious")
	p.check(0, "session log job", "precious")
	p.press(question, "Remove it", "Removed job")
}
