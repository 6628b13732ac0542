package setup

import (
	"context"
	"os"
	"strings"

	"charm.land/huh/v2"

	"acpbot/internal/config"
	"acpbot/internal/view"
)

const botFatherSteps = `1. In Telegram, open @BotFather and send /newbot.
2. Give the bot a name and a username.
3. Paste the token here, or leave this empty to go on without.`

// Wizard fills in a plan by asking on the terminal. Each question starts at the plan's value.
type Wizard struct {
	*Plan
	// OfferService is set if services could be installed.
	OfferService bool
}

// Run asks every question, and returns nil only if the user then confirms the plan.
func (w Wizard) Run(ctx context.Context) error {
	steps := []func(context.Context) error{
		w.askAgent, w.askRepos, w.askMode, w.askBeyondMode, w.askPackageHosts,
		w.askTelegram, w.askSpeech, w.askMachines, w.askLastSteps, w.askToSave,
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (w Wizard) askAgent(ctx context.Context) error {
	var options []huh.Option[string]
	for _, agent := range w.agents {
		label := view.Line(agent.Name) + " (" + availability[agent.Source] + ")\n  unasked: " + agent.Unasked
		options = append(options, huh.NewOption(label, agent.Name))
	}
	return ask(ctx, huh.NewSelect[string]().Title("Default agent").
		Description(`"unasked" is what an agent can still do without acpbot hearing first.`).Options(options...).Value(&w.Agent))
}

func (w Wizard) askRepos(ctx context.Context) error {
	for {
		lines := []string{"A directory to reach by name, as PATH or NAME=PATH. Leave this empty to go on."}
		for _, repo := range w.allRepos() {
			lines = append(lines, view.Line(repo.Name+" = "+config.ShortenHome(repo.Path)))
		}
		var typed string
		field := huh.NewInput().Title("Add a repo").Description(strings.Join(lines, "\n  ")).Value(&typed)
		err := ask(ctx, field.Validate(func(typed string) (err error) {
			if strings.TrimSpace(typed) != "" {
				_, _, err = w.readRepo(typed)
			}
			return err
		}))
		if err != nil || strings.TrimSpace(typed) == "" {
			return err
		}
		if err := w.AddRepo(typed); err != nil {
			return err
		}
	}
}

func (w Wizard) askTelegram(ctx context.Context) error {
	title := "Answer approvals from Telegram?"
	description := "You need a bot of your own. Its token is kept in a file that only you can read."
	if _, err := os.Stat(w.before.TokenFile(w.paths)); err == nil {
		title = "Replace the saved Telegram bot token?"
	}
	var wanted bool
	if err := ask(ctx, confirm(title, description, &wanted)); err != nil || !wanted {
		return err
	}

	for description = botFatherSteps; ; {
		var typed string
		err := ask(ctx, huh.NewInput().Title("Bot token").Description(description).EchoMode(huh.EchoModePassword).Value(&typed))
		if err != nil || strings.TrimSpace(typed) == "" {
			return err
		}
		err = w.UseToken(ctx, strings.NewReader(typed))
		if err == nil || ctx.Err() != nil {
			return context.Cause(ctx)
		}
		description = botFatherSteps + "\n\nNot saved: " + view.Line(err.Error())
	}
}

func (w Wizard) askLastSteps(ctx context.Context) error {
	var fields []huh.Field
	if w.OfferService {
		fields = append(fields, confirm("Keep acpbot running as a service?",
			"The host, and the Telegram bridge if there is a token, then start at login.\n"+
				"Otherwise any command starts the host, and you run the bridge yourself.", &w.Service))
	}

	agent := w.chosenAgent()
	w.TestTurn = w.AgentReady()
	if agent.Source == "path" || agent.Source == "npx" {
		fields = append(fields, confirm("End with a test turn?",
			"One short prompt to "+view.Line(agent.Name)+" ("+availability[agent.Source]+").", &w.TestTurn))
	}
	return ask(ctx, fields...)
}

func (w Wizard) askToSave(ctx context.Context) error {
	save := true
	if err := ask(ctx, confirm("Save this?", strings.TrimSpace(w.Summary()), &save)); err != nil || save {
		return err
	}
	return errLeft
}
