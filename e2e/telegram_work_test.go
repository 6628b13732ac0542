package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"acpbot/internal/testkit/botapi"
)

const tinyGIF = "GIF89a\x01\x00\x01\x00\x00\x00\x00;"

// inWorktree is a phone in the topic of a session named job, whose first turn has written a.txt in a worktree.
func inWorktree(t *testing.T) (_ *phone, changed botapi.Message) {
	t.Helper()
	p := pairedPhone(t, "")
	p.git("init", "-q", "-b", "main")
	p.git("config", "user.name", "Test")
	p.git("config", "user.email", "test@example.com")
	p.git("commit", "-q", "--allow-empty", "-m", "first")
	p.Say(0, "/new demo job —worktree\nsh echo '<one>' > a.txt; echo made")
	p.enter("job")
	p.expect("^made")
	return p, p.expect(`^📝 1 file changed, \+1 −0\na.txt \+1 −0$`)
}

func TestAFinishedTurnOffersDiffUndoAndMerge(t *testing.T) {
	p, first := inWorktree(t)
	second := p.ask("sh echo two > b.txt; echo made", "^📝 .*\nb.txt")
	p.tap(first, "Diff")
	p.must(!strings.Contains(p.expect(`\+<one>`).Text, "two") && first.Silent, "the diff is not that of its turn")

	p.tap(first, "Merge")
	stale := p.expect(`(?s)^Merge acpbot/job into main\?.*2 files changed.*\+<one>.*\+two`)
	p.tap(second, "Undo")
	p.press(p.expect(`^1 file changed:(?s:.*)\+two\nThat is what turn 2 changed`), "Revert it", "Reverted 1 file")
	p.tap(stale, "Merge into main")
	preview := p.expect(`(?s)has changed since you saw it.*1 file changed`)
	p.must(p.content("w/a.txt") == "", "it merged what was not shown")
	p.press(preview, "Merge into main", "Merged acpbot/job into main")
	p.must(p.content("w/a.txt") == "<one>\n" && p.content("w/b.txt") == "", "the wrong work was merged")
	p.tap(first, "Merge")
	p.must(len(p.expect("nothing to merge: main has all of acpbot/job").Buttons) == 0, "an empty merge is offered")
}

func TestChangesThatAreSlowToCountFollowTheReply(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.put("slow/git", `#!/bin/sh
case "$*" in *--numstat*) while [ -e '`+m.dir+`/held' ]; do sleep 0.1; done; esac
PATH=${PATH#*:} exec git "$@"
`)
	m.put("held", "")
	p := m.with("PATH=" + m.dir + "/slow:" + strings.TrimPrefix(m.env[0], "PATH=")).addPhone("")
	p.git("init", "-q")
	p.put("w/dot.gif", tinyGIF)
	p.pair()
	p.open("fix")
	p.ask("sh echo one > a.txt\ntext See ![it](dot.gif)", "See")
	p.restartBridge()
	p.ask("/ping", "answered")
	p.must(p.count("📝") == 0 && os.Remove(p.dir+"/held") == nil, "the changes were not held up")
	p.expect("^dot.gif")
	p.tap(p.expect(`^📝 1 file changed, \+1 −0\na.txt`), "Undo")
	p.press(p.expect(`\+one`), "Revert it", "Reverted 1 file")
}

func TestAConflictIsHandedToTheAgent(t *testing.T) {
	p, _ := inWorktree(t)
	p.put("w/a.txt", "mine\n")
	p.ask("/merge", "overwrite uncommitted work")
	p.git("add", ".")
	p.git("commit", "-q", "-m", "mine")
	p.press(p.ask("/merge", "these files conflict with main: a.txt"), "Have the agent", "is resolving")
	p.expect("heard: .*(?s:.*)a.txt")
	p.open("plain")
	p.ask("/merge", "/new REPO --worktree")
}

func TestLookingBack(t *testing.T) {
	p := inTopic(t, "", "")
	p.ask("/history", "no turn yet")
	p.ask("text The <quince> is ripe.", "^The <quince>")
	p.tap(p.ask(askSteps("make jam"), "make jam"), "Deny")
	p.expect("^no$")
	p.ask("/history", `(?s)^Turn 2 · .*make jam.*\nno\n\nTurn 1 · .*\nThe <quince> is ripe\.$`)
	p.ask("/audit Denied", `^🚫 execute make jam\n.* · denied by telegram:100$`)
	p.ask("/audit allowed", "No such decision")
	p.ask("/usage", "^This session\n2 turns")
	p.ask("/compact", "no command that compacts")
	p.ask("/stop", "Nothing is running")
	p.ask("/clear", "forgotten")

	p.topic = 0
	p.ask("/usage", "(?s)last 7 days.*fix: 2 turns")
	p.ask("/search pear", "No turn has")
	p.ask("/search", "Send the words")
	p.tap(p.ask("quince", `(?s)^1\. fix, turn 1 .*<quince>`), "Open 1")
	p.expect("demo/fix is open")
}

func TestCompactRunsTheAgentsOwnCommand(t *testing.T) {
	p := inTopic(t, "", strings.Replace(choosyAgent(), "tidy-7", "compress", 1))
	p.ask("/compact keep the plan", "heard: /compress keep the plan$")
}

func TestShowKeepsToTheReadPolicy(t *testing.T) {
	p := inTopic(t, "", "")
	p.put("w/my notes.md", "\ufeffa <b>\r\nc\r\n")
	p.put("w/long.txt", strings.Repeat("line\n", 2000))
	p.put("w/dot.gif", tinyGIF)
	p.put("w/.env", "KEY=quince")
	p.put("elsewhere.txt", "quince")
	p.ask("/show “my notes.md”", "^my notes.md\na <b>\nc$")
	p.must(len(p.ask("/show long.txt", "^long.txt").File.Data) == 10_000, "a long file is not whole")
	p.must(p.ask("/show dot.gif", "^dot.gif").File.Kind == botapi.Photo, "an image is no photo")
	for _, path := range []string{".env", "../elsewhere.txt", "missing", "."} {
		p.ask("/show "+path, "^⚠️")
	}
	p.must(p.count("quince") == 0, "a secret was shown")
}

func TestImagesInAReplyArriveAsPhotos(t *testing.T) {
	p := inTopic(t, "", "")
	p.put("w/chart one.gif", tinyGIF)
	p.put("w/notes.txt", "no image")
	p.put("outside.gif", tinyGIF)
	p.ask("text See ![a](../outside.gif) ![b](notes.txt) ![the chart](chart%20one.gif)", "^See")
	p.must(p.expect("^chart_one.gif").File.Kind == botapi.Photo, "it is no photo")
	inline := `update {"sessionUpdate":"agent_message_chunk","content":{"type":"image","mimeType":"image/gif","data":"R0lGODlhAQABAAAAADs="}}`
	p.must(p.ask(inline, "^image.gif").File.Kind == botapi.Photo, "it is no photo")
	p.must(p.calls("sendPhoto") == 2 && p.calls("sendDocument") == 0, "something else was sent")
}

func TestALongTurnShowsItsConclusion(t *testing.T) {
	p := inTopic(t, "", "")
	var steps string
	for i := range 12 {
		steps += fmt.Sprintf("text Step %d. %s\n", i, strings.Repeat("Looking. ", 110))
		steps += fmt.Sprintf(`tool {"toolCallId":"t%d","title":"Think","kind":"think","status":"completed"}`+"\n", i)
	}
	p.put("job", steps+"text The cause is the cache.")
	reply := p.ask("@job", `The cause is the cache\.$`)
	whole := string(p.expect("reply.md$").File.Data)
	p.must(!reply.Silent && p.count("Looking") == 1 && strings.HasPrefix(whole, "Step 0.") && strings.HasSuffix(whole, "cache."), "%+v", reply)
}

func TestAPhotoAndTheTextAfterItAreOnePrompt(t *testing.T) {
	p := inTopic(t, "", "")
	p.telegram.Together(func() {
		p.SendPhoto(p.topic, botapi.Upload{Data: []byte("a")})
		p.SendPhoto(p.topic, botapi.Upload{Data: []byte("b")})
	})
	p.await("the photos to be stored", func() bool { return p.telegram.Confirmed() == p.telegram.LastUpdate() })
	p.ask("text what differs?", "^what differs")
	p.must(p.prompts("") == 1 && strings.Count(p.content("received.log"), `"name":"photo.jpg"`) == 2, "%s", p.content("received.log"))

	p.SendPhoto(p.topic, botapi.Upload{Data: []byte("c")})
	p.ask("/status", "demo/fix")
	p.expect("1 file attached")
}

func TestASteerCarriesTheFileThatItRepliesTo(t *testing.T) {
	p := inTopic(t, "", "")
	spec := p.SendDocument(p.topic, botapi.Upload{Name: "spec.txt", Data: []byte("x"), Caption: "await session/cancel"})
	p.eventually("the prompt", func() bool { return p.prompts("spec.txt") == 1 })
	p.Reply(spec, "/steer follow this")
	p.expect("heard: follow this")
	p.SendDocument(p.topic, botapi.Upload{Name: "more.txt", Data: []byte("x"), Caption: "/queue text and this"})
	p.expect("^and this")
	p.must(p.prompts(`"name":"spec.txt"`) == 2 && p.prompts(`"name":"more.txt"`) == 1, "%s", p.content("received.log"))
}

func TestRichMessagesAndALocalServersFiles(t *testing.T) {
	p := inTopic(t, "", "")
	p.telegram.KeepFilesIn(t.TempDir())
	id := p.telegram.Keep(botapi.Upload{Name: "a.jpg", Data: []byte("pixels")})
	p.With(`"rich_message":{"blocks":[{"type":"paragraph","text":"why?"},{"type":"pre","language":"go","text":"x := 1"},{"type":"newer","text":"kept"},`+
		`{"type":"photo","photo":[{"file_id":"thumbnail"},{"file_id":"`+id+`"}]}]}`).Say(p.topic, "")
	p.expect("(?s)heard: why\\?.*x := 1.*kept")
	p.must(p.prompts(`"name":"photo.jpg"`) == 1 && p.prompts("```go") == 1 && p.calls(botapi.Download) == 0, "%s", p.content("received.log"))
	p.With(`"rich_message":{"blocks":[{"type":"paragraph","text":"/status"}]}`).Say(p.topic, "")
	p.expect("demo/fix · ")
}

func TestTopicsCarryTitlesAndKeepChosenNames(t *testing.T) {
	p := inTopic(t, "", "")
	link := fmt.Sprintf(`<a href="https://t.me/fake_bot/%d">`, p.topic)
	p.must(strings.Contains(p.expectIn(0, "in its own topic").HTML, link), "the lobby has no link to the new topic")
	p.telegram.Intercept(botapi.Script("editForumTopic", botapi.BadGateway()))
	p.ask("text Speed up the build", "^Speed")
	p.expectTopicName("fix: text Speed up the build")
	p.RenameTopic(p.topic, "Mine")
	p.ask("/ping", "answered")
	p.run("session", "rename", "fix", "From the desk")
	p.ask("text again", "^again")
	p.expectTopicName("Mine")
	p.ask("/rename <Faster> builds", "title is now <Faster> builds")
	p.expectTopicName("fix: <Faster> builds")
	list := p.ask("/sessions", "<Faster> builds")
	p.must(strings.Contains(list.HTML, link), "no link in %s", list.HTML)

	p.topic = p.MakeTopic("Chosen")
	p.tap(p.ask("text first words", "No session is open"), "demo")
	p.expect("^first words")
	p.ask("/close", "Closed")
	p.expectTopicName("Chosen")
	p.Say(0, "/sessions")
	p.press(p.press(p.expectIn(0, "closed"), "Remove", "deleted for good"), "Remove it", "Removed")
	p.tap(p.expect("has been removed"), "Delete this topic")
	p.await("the topic to go", func() bool { return p.Topics()[1].Deleted })
}

func TestATopicThatTelegramWillNotRenameOrDeleteGoesOnWorking(t *testing.T) {
	p := inTopic(t, "", "")
	p.telegram.Lack(botapi.TopicRenaming, botapi.TopicDeletion)
	p.ask("text Speed up the build", "^Speed")
	p.eventually("the new name to be tried", func() bool { return p.calls("editForumTopic") > 0 })
	p.run("session", "rm", "fix")
	p.tap(p.expect("has been removed"), "Delete this topic")
	p.expect("did not let the bot delete")
	p.must(p.calls("editForumTopic") == 1 && p.calls("deleteForumTopic") == 1, "a refused call was made again")
}

func TestTheLinkToANewTopicOutlastsAWait(t *testing.T) {
	p := pairedPhone(t, "")
	p.telegram.Intercept(botapi.Script("createForumTopic", botapi.TooManyRequests(2)))
	p.open("fix")
	opened := p.expectIn(0, "in its own topic")
	p.must(strings.Contains(opened.HTML, fmt.Sprintf(`/%d">`, p.topic)), "there is no link in %s", opened.HTML)
}
