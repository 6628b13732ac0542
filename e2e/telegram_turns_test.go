package e2e

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"acpbot/internal/testkit/botapi"
)

// expectLast waits until a topic's last message matches.
func (p *phone) expectLast(prefix string) (last botapi.Message) {
	p.Helper()
	p.await(prefix+" at the bottom", func() bool {
		seen := p.Sees(p.topic)
		last = seen[len(seen)-1]
		return strings.HasPrefix(last.Text, prefix)
	})
	return last
}

func TestTheBubbleStaysLastAndGoes(t *testing.T) {
	p := inTopic(t, "", "")
	p.Say(p.topic, `tool {"toolCallId":"t","title":"Pondering <a>","kind":"think"}`+"\nuntil go\n"+`mcp acpbot/update {"text":"Half way"}`+"\n"+
		`mcp acpbot/telegram_send {"text":"**FYI**"}`+"\nuntil more\n"+askSteps("make it")+"text the end")
	first := p.expectLast("⏳ Pondering <a> · ")
	p.ask("/status", "running")
	p.expectLast("⏳ Pondering")
	p.expectDeleted(first)
	p.put("go", "")
	note := p.expect("^FYI$")
	p.expectLast("⏳ Half way")
	p.put("more", "")
	card := p.expect("make it")
	bubble := p.expectLast("❓ Waiting")
	p.tap(card, "Run")
	p.expect("the end")
	p.must(bubble.Silent && note.Silent, "a bubble or a note rang")
	p.expectNone("⏳|❓")
}

func TestQueuedMessagesCanBeEditedAndRemoved(t *testing.T) {
	p := inTopic(t, "", "")
	running := p.Say(p.topic, "until go\ntext zero")
	one := p.Say(p.topic, "text one")
	p.expect(`Queued \(1 in line\): text one`)
	two := p.ask("text two", `Queued \(2 in line\)`)
	p.ask("/queue text three", "Queued.*three")
	p.ask("text four", "Queued.*four")
	p.ask("text five", "Queued.*five")
	p.Edit(one, "text ONE")
	ack := p.expect(`Queued \(1 in line\): text ONE`)
	p.Edit(one, "/clear")
	p.expect("cannot be edited into a command")
	p.Edit(running, "text other")
	p.expect("no longer queued")
	p.tap(two, "Remove")
	p.expectDeleted(two)
	p.press(p.ask("/queue", "^1. text ONE\n2. text three\n3. text four\n4. text five$"), "Remove 2", "^1. text ONE\n2. text four")
	p.ask("/unqueue 9", "from 1 to 3")
	p.ask("/unqueue", "Dropped 1")
	p.put("go", "")
	for _, reply := range []string{"^zero", "^ONE", "^four"} {
		p.expect(reply)
	}
	p.expectDeleted(ack)
	p.must(p.prompts("text") == 3 && two.Silent, "a removed prompt ran")
}

func TestATapThatOvertakesTheReceiptEditsTheQueueInPlace(t *testing.T) {
	p := inTopic(t, "", "")
	p.Say(p.topic, "until go")
	p.ask("text one", "Queued.*one")
	p.ask("text two", "Queued.*two")
	p.telegram.Intercept(func(call botapi.Call) botapi.Fault {
		if strings.HasPrefix(call.Text, "1. text one") {
			return botapi.Late(300 * time.Millisecond)
		}
		return botapi.Fault{}
	})
	p.press(p.ask("/queue", "^1. text one\n2. text two$"), "Remove 1", "^1. text two$")
}

func TestRepliesOfEveryShape(t *testing.T) {
	p := inTopic(t, "", "")
	p.ask("burst 50000", "49998 49999$")
	file := p.expect("reply.md$")
	p.must(len(file.File.Data) == 300_000, "the file has %d bytes", len(file.File.Data))
	p.ask(`text "Fixed [main.go](/srv/demo/main.go#L8). Now a<b && my_var_name is List<T>."`, `main.go.*Now a<b && my_var_name is List<T>\.`)
	p.ask("sleep 1ms", "no reply")
	failed := p.ask(`text half`+"\n"+`error {"code":-32603,"message":"Internal error","data":{"details":"quota <used> up"}}`, "quota <used> up|quota \\\\u003c")
	p.must(!failed.Silent && p.count("^half") == 1, "a failure rings, after what was said")
	p.ask("text now\n"+`result {"stopReason":"end_turn"}`+"\nuntil go\ntext Background \ntext check finished.", "^now$")
	p.killBridge() // so that it sees no pause between the pieces
	p.put("go", "")
	lastPiece := regexp.MustCompile(`"text":"[\w ]*check finished`)
	p.eventually("the late text", func() bool { return lastPiece.MatchString(p.run("events", "--json")) })
	p.startBridge()
	p.expect("^Background check finished.$")
}

func TestReactionsBecomePrompts(t *testing.T) {
	p := inTopic(t, "", "")
	reply := p.ask("text The build is green. @secrets.txt", "^The build")
	p.awaitRecord()
	p.restartBridge()
	p.React(p.expectIn(0, "is open"), nil, []botapi.Reaction{botapi.Emoji("🔥")})
	p.React(reply, nil, []botapi.Reaction{botapi.Emoji("👍"), botapi.CustomEmoji("42"), botapi.Paid(), {Type: "future"}})
	p.expect(`\[telegram_reaction\]\nheard: added: 👍 custom_emoji:42 paid future\nheard: message: The build is green.`)
	p.must(p.prompts(`green. \\@secrets.txt`) == 1, "an agent could have a file read by naming it")
	p.React(reply, []botapi.Reaction{botapi.Emoji("👍"), botapi.Paid()}, []botapi.Reaction{botapi.Paid(), botapi.Emoji("👎")})
	p.expect(`added: 👎\nheard: removed: 👍\n`)
	p.must(p.prompts("🔥") == 0, "a reaction in the lobby became a prompt")
}

func TestPartsBecomeOnePrompt(t *testing.T) {
	p := inTopic(t, "", "")
	p.telegram.Together(func() {
		p.Say(p.topic, "text "+strings.Repeat("a", 4091))
		p.Say(p.topic, "text "+strings.Repeat("b", 595))
	})
	p.expect("b{595}")
	p.must(p.prompts("aaa") == 1 && p.prompts("text") == 1, "a paste became several prompts")

	slow := make(chan struct{})
	p.telegram.Together(func() {
		for i, gate := range []chan struct{}{nil, slow, nil} {
			p.SendPhoto(p.topic, botapi.Upload{Data: fmt.Append(nil, "photo ", i), Album: "g1", Gate: gate, Caption: []string{"text compare @a", "", ""}[i]})
		}
	})
	p.await("the slow download", func() bool { return p.calls(botapi.Download) == 2 })
	p.restartBridge()
	close(slow)
	reply := p.expect("^compare")
	p.must(p.prompts("photo.jpg") == 1 && strings.Count(p.content("received.log"), `"name":"photo.jpg"`) == 3, "%s", p.content("received.log"))

	p.Reply(reply, "why?")
	p.expect(`heard: In reply to:\nheard: > compare @a\nheard: why\?`)
	p.must(p.prompts(`compare \\@a`) == 1, "an agent could have a file read by naming it")
}

func TestFilesAreSavedSafelyOrRefusedClearly(t *testing.T) {
	p := inTopic(t, "", "")
	p.SendDocument(p.topic, botapi.Upload{Name: "../../.git/-rf $(x).sh", Data: []byte("hi")})
	p.expect("1 file attached")
	p.ask("/ping", "The host answered")
	saved, _ := filepath.Glob(p.dir + "/files/*/*/*")
	p.must(len(saved) == 1 && strings.HasSuffix(saved[0], "/rf___x_.sh") && strings.Contains(saved[0], "/fix/"), "%v", saved)
	p.SendDocument(p.topic, botapi.Upload{Name: "big.iso", Data: []byte("x"), Size: 20<<20 + 1})
	p.expect("big.iso is larger than 20 MiB")
	p.SendDocument(p.topic, botapi.Upload{Name: "most.bin", Data: make([]byte, 20<<20), Caption: "text it fits"})
	p.expect("^it fits")
	p.SendDocument(p.topic, botapi.Upload{Name: "a.txt", Data: []byte("x"), Caption: "/clear"})
	p.expect("cannot carry a file")
	p.SendVoice(p.topic, botapi.Upload{Data: []byte("OggS")})
	p.expect("not set up to transcribe")
	p.SendPhoto(0, botapi.Upload{Data: []byte("x"), Caption: "look"})
	p.expectIn(0, "needs a session")
}

func TestCancelDoesNotWaitBehindADownload(t *testing.T) {
	p := inTopic(t, "", "")
	p.ask("await session/cancel", "⏳")
	p.eventually("the prompt", func() bool { return p.prompts("await") == 1 })
	p.SendDocument(p.topic, botapi.Upload{Name: "a.txt", Data: []byte("x"), Gate: make(chan struct{})})
	p.await("the download", func() bool { return p.calls(botapi.Download) > 0 })
	p.ask("/cancel", "The turn was cancelled")
}

func TestAgentsSendPhotosAndFiles(t *testing.T) {
	p := inTopic(t, "", "")
	p.refusals = 1
	p.put("w/dot.gif", "GIF89a\x01\x00\x01\x00\x00\x00\x00;")
	p.put("w/thin.gif", "GIF89a\x01\x00\xff\x00\x00\x00\x00;")
	photo := p.ask(`mcp acpbot/telegram_send_photo {"path":"dot.gif","caption":"a <dot>"}`+"\n"+`mcp acpbot/telegram_send_photo {"path":"thin.gif"}`, "a <dot>")
	p.must(photo.File.Kind == botapi.Photo && !photo.Silent && p.expect("^thin.gif").File.Kind == botapi.Document, "a photo that Telegram refuses goes as a file")
}

func TestVoiceIsHeardAndRepliesAreSpoken(t *testing.T) {
	const speech = "[speech]\ntranscribe = 'command'\ntranscribe_command = ['cat', '{input}']\nspeak = 'command'\nspeak_command = ['sh', '-c', 'printf ID3; cat']\n"
	p := inTopic(t, speech, "")
	p.ask("/speak", "no reply to speak")
	p.SendVoice(p.topic, botapi.Upload{Data: []byte("text **Spoken** <words>")})
	echo := p.expect(`^🎙 text \*\*Spoken\*\* <words>$`)
	p.expect("^Spoken <words>$")
	voice := p.ask("/speak", `\.mp3$`)
	p.must(echo.Silent && voice.File.Kind == botapi.Voice && strings.HasPrefix(string(voice.File.Data), "ID3Spoken"), "%+v", voice)
	p.must(strings.Contains(string(p.ask(`mcp acpbot/speak {"text":"Listen"}`, `\.mp3$`).File.Data), "Listen"), "the agent's tool did not speak")
	p.expect("^speak: ")

	config := p.content("config.toml")
	p.put("config.toml", config+"replies = 'always'\n")
	p.must(strings.Contains(string(p.ask("text Unasked", `\.mp3$`).File.Data), "Unasked"), "the reply was not spoken")
	p.put("config.toml", config+"replies = 'off'\n")
	p.ask("/speak", "Spoken replies are off")
	p.ask(`mcp acpbot/speak {"text":"Read this"}`, "^Read this$")
}
