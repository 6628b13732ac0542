package e2e

import "testing"

func TestThePromptTakesAWiderRule(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	s := m.onTerminal("run", askSteps("make it")+askSteps("npm run build")+askSteps("npm run lint"))
	s.expect(`Allow\? y = once, t / s / r = remember for the turn / session / repo, n = no`)
	s.press("wr\n")
	s.expect(`Allow\?`) // this card has no wider rule
	s.press("y\n")
	s.expect("(?s)wider .*`npm run`, `npm test`.*wt / ws /")
	s.press("WR\n")
	s.exits(0)
	m.check(0, "permissions rules list", "`npm run` .*/w ", "`npm test` .*/w ")
}

func TestTheTUITakesAWiderRule(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	d := m.openTUI()
	d.shows("Write a prompt below")
	m.run("run", "--session", "a", "--detach", askSteps("npm run build")+askSteps("npm run lint"))
	d.shows("wider +commands that start with `npm run`, `npm test`.*w remember wider")
	d.answers("w")
	m.run("session", "wait", "a")
	m.check(0, "permissions rules list", "`npm run` +session a +tui:")
}

func TestTelegramTakesAWiderRule(t *testing.T) {
	p := inTopic(t, "", "")
	card := p.ask(askSteps("npm run build")+askSteps("npm run lint"), "Wider would allow commands that start with npm run, npm test")
	p.tap(card, "Wider, in this repo")
	p.expect("^once\n+once$")
	p.check(0, "permissions rules list", "`npm run` .*/w +telegram:100")
}
