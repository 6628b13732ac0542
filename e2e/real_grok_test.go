//go:build realagents

package e2e

import (
	"path/filepath"

	"acpbot/internal/testkit/modelapi"
)

// checkGrokQuestions answers with a choice, and with words of one's own.
func checkGrokQuestions(r *rig) {
	ask := modelapi.Call("ask_user_question", `{"questions":[
		{"question":"Which fruit?","options":[{"label":"Quince","description":"hard"},{"label":"Medlar","description":"soft"}]},
		{"question":"Which nut?","options":[{"label":"Pecan","description":"sweet"},{"label":"Almond","description":"bitter"}]}]}`)
	finish := r.start("--session", "s", r.script(ask))
	r.run("answer", r.card(), "2", "pistachio")
	finish(0)
	r.holds(r.said(), `(?s)Which fruit\?.*Medlar.*Which nut\?.*pistachio`)
	r.same(r.cards("s"), 1)
}

// checkGrokPlan sends a plan back with a reason, and then accepts it.
func checkGrokPlan(r *rig) {
	r.turn(0, "--session", "s", "--on-ask", "deny", r.script(modelapi.Call("enter_plan_mode", `{}`)))
	folders, _ := filepath.Glob(r.path("home/.grok/sessions/*/*/chat_history.jsonl"))
	r.require(len(folders) == 1, "Grok's conversations are %v", folders)
	write := modelapi.Write(filepath.Join(filepath.Dir(folders[0]), "plan.md"), "- **peel** the quinces")
	offer := modelapi.Call("exit_plan_mode", `{}`)

	finish := r.start("--session", "s", r.script(write, offer))
	card := r.card()
	r.holds(r.run("approvals", "show", card), "• peel the quinces")
	r.run("deny", card, "--reason", "try pistachio")
	finish(anyStatus)
	r.require(r.model.Heard("try pistachio"), "the model was not given the reason")

	finish = r.start("--session", "s", r.script(offer))
	r.run("approve", r.card())
	finish(0)
	r.same(r.cards("s"), 2)
	r.approveWrite("planned.txt", "--session", "s")
}

// checkGrokModels lists Grok's models and levels of effort, and has the next request go to another model.
func checkGrokModels(r *rig) {
	r.turn(0, "--session", "s", "hello")
	r.holds(r.run("session", "set", "s"), `(?s)first.*second`)
	r.run("session", "set", "s", "--model", "second")
	r.model.Forget()
	r.turn(0, "--session", "s", "hello")
	r.require(r.model.Heard(`"model":"second"`), "the request went to another model")

	r.run("session", "set", "s", "--model", "grok-4.6")
	r.run("session", "set", "s", "--effort", "low")
	r.same(r.query("effort", "session", "show", "s").Str, "low")
}
