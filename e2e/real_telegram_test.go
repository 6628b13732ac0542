//go:build realagents

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"acpbot/internal/testkit/modelapi"
)

// checkTelegram works from a phone: a config edit and a restart, a file, and a child's write. With -v it prints the chat.
func checkTelegram(r *rig) {
	r.put("w/app.conf", "port = 80\n")
	r.put("w/restart.sh", "#!/bin/sh\necho \"restarted with $(cat app.conf)\" | tee -a restarts\n")
	p := r.addPhone("")
	p.pair()
	p.open("fix")

	conf := r.path("w/app.conf")
	edit := p.ask(r.model.Script("Move the app to port 8080 and restart it.",
		modelapi.Read(conf), modelapi.Write(conf, "port = 8080"), modelapi.Run("./restart.sh"), modelapi.Say("The app is on port **8080**."),
	), `(?s)wants to change files.*-port = 80\n\+port = 8080`)
	r.holds(r.content("w/app.conf"), `^port = 80\n$`)
	p.tap(edit, "Approve")
	restart := p.expect(`wants to run a command\n\./restart\.sh\n`)
	r.require(!r.exists("w/restarts"), "the command ran before the answer")
	r.run("approve", r.card())
	p.expect(`The app is on port 8080\.$`)
	p.expect(`restart\.sh: exit 0\nrestarted with port = 8080`)
	p.expectDeleted(edit)
	p.expectDeleted(restart)
	r.holds(r.content("w/restarts"), `^restarted with port = 8080\n$`)
	r.holds(r.query(`#(approval!="")#.by`, "audit").Raw, `^\["telegram:100","cli:\w+"\]$`)

	sent := p.ask(r.model.Script("Send me the config.",
		modelapi.MCP("acpbot", "telegram_send_file", `{"path":"app.conf","caption":"The new config"}`), modelapi.Say("There it is."),
	), "^The new config")
	r.require(sent.File.Name == "app.conf" && string(sent.File.Data) == "port = 8080\n", "the file arrived as %+v", sent.File)
	p.expect("There it is")

	spawn, file := r.spawnWriter("fix", "Please")
	r.model.Script("summary of your child", modelapi.Say("The helper has finished."))
	p.tap(p.ask(r.model.Script("Get a helper to greet me.", spawn, modelapi.Say("A helper is on it.")), "Start the child agent"), "Approve")
	childTopic := p.expectIn(anywhere, "A child of fix").Thread
	write := p.expectIn(childTopic, `(?s)wants to change files.*\+hi`)
	r.require(!r.exists(file), "the child wrote before the answer")
	p.tap(write, "Approve")
	p.expectIn(childTopic, `I wrote kid\.txt`)
	p.expect("The helper has finished")
	r.holds(r.content(file), `^hi\n$`)
	r.Logf("the chat:\n%s", p.chat())
}

// checkPhoneOnly does a task from start to merge in the chat, at Telegram's own pace. With -v it prints the chat.
func checkPhoneOnly(r *rig) {
	serve := func(text string) string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, text) }))
		r.Cleanup(server.Close)
		return server.Listener.Addr().String()
	}
	rates, metrics := serve("rate = 21"), serve("quince")
	r.put("w/tax.conf", "rate = 19\n")
	r.shell("git add . && git commit -qm 'Add the tax rate'")
	p := r.addPhone("pace = '1s'")
	p.telegram.LimitRate(900*time.Millisecond, 4)
	p.pair()

	get := func(address string) string { return "curl -fsS http://" + address }
	task := r.model.Script("Update the tax rate from the rates service",
		modelapi.Run("cat tax.conf"),
		modelapi.Run(get(rates)+"/vat -o tax.conf").Saying("The file says 19. I will fetch the current rate."),
		modelapi.Run(get(metrics)+"/ping").Saying("Now I will report the change to the metrics service."),
		modelapi.Say("The rate is now **21**."))
	r.model.Script("no telemetry", modelapi.Say("The rate in `tax.conf` is now **21**. I did not report it, as you asked."))
	p.Say(0, "/new demo --worktree --permissions approve-sandboxed "+task)
	p.enter(`chat-\d+`)

	port := func(address string) string { return address[strings.LastIndex(address, ":"):] }
	p.tap(p.expect(`(?s)wants to connect.*`+port(rates)+`.*fetch the current rate`), "Approve")
	p.Reply(p.expect(`(?s)wants to connect.*`+port(metrics)), "no telemetry, please")
	p.expect("I did not report it")
	r.require(!r.model.Heard("quince"), "the denied connection was made")
	r.holds(r.query(`#(kind=="network")#.decision`, "audit").Raw, `^\["allow","deny"\]$`)

	changed := p.expect(`1 file changed, \+1 −1\ntax.conf`)
	p.tap(changed, "Diff")
	p.expect(`(?s)-rate = 19.*\+rate = 21`)
	p.tap(changed, "Merge")
	preview := p.expect(`(?s)^Merge acpbot/chat-\d+ into .*\+rate = 21`)
	r.holds(r.content("w/tax.conf"), "19")
	p.press(preview, "Merge into", "Merged")
	r.same(r.content("w/tax.conf"), "rate = 21")
	r.Logf("the topic %q, and the chat:\n%s", p.Topics()[0].Name, p.chat())
}
