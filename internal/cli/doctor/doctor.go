// Package doctor checks an installation, and names the fix for what is wrong.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"

	"acpbot/internal/cli/cmdutil"
	"acpbot/internal/cli/disk"
	"acpbot/internal/cli/service"
	"acpbot/internal/model"
	"acpbot/internal/sys/sandbox"
)

// TestPrompt is a turn that needs a login and no tool.
const TestPrompt = "Use no tools. Reply with the one word: ready"

// Status is how a check came out.
type Status string

// The statuses. Skipped is for what is not in use.
const (
	OK      Status = "ok"
	Skipped Status = "skipped"
	Warning Status = "warning"
	Failed  Status = "failed"
)

// Check is one finding.
type Check struct {
	Name    string `json:"name"`
	Status  Status `json:"status"`
	Message string `json:"message"`
	// Detail is evidence from elsewhere, such as the end of an agent's stderr.
	Detail string `json:"detail,omitempty"`
	Fix    string `json:"fix,omitempty"`
	// Unasked says what an agent can still do without asking.
	Unasked string `json:"unasked,omitempty"`
}

func passed(name, message string) Check { return Check{Name: name, Status: OK, Message: message} }

func skipped(name, message string) Check { return Check{Name: name, Status: Skipped, Message: message} }

func warning(name, message, fix string) Check {
	return Check{Name: name, Status: Warning, Message: message, Fix: fix}
}

// failure is the check for an error; fix serves if the error brings none.
func failure(name string, err error, fix string) Check {
	cause := model.AsError(err)
	return Check{Name: name, Status: Failed, Message: cause.Message, Detail: cause.Detail, Fix: cmp.Or(cause.Hint, fix)}
}

// Doctor examines one installation.
type Doctor struct {
	cmdutil.Installation
	Services *service.Manager
	// Download lets agents be downloaded, and TestTurn sends each TestPrompt.
	Download, TestTurn bool
}

// Examine hands report each check as it is made.
func (d Doctor) Examine(ctx context.Context, report func(Check)) {
	if d.ConfigErr != nil { // every other check would be of settings that are not the user's
		_, err := d.client().WithoutAutostart(d.ConfigErr).Status(ctx)
		report(d.configFailure(d.ConfigErr, err == nil))
		return
	}

	fleet := d.client()
	host, err := fleet.Status(ctx)
	if host.ConfigError != nil {
		report(d.configFailure(host.ConfigError, true))
		return
	}

	report(d.checkConfig())
	d.checkRepos(report)
	report(d.checkSandbox())
	d.checkDatabases(report)
	report(passed("disk", disk.Measure(ctx, d.Paths).String()+"; `acpbot gc` frees what is old"))

	check := d.checkHost(host, err)
	report(check)
	d.checkServices(ctx, host, report)
	if check.Status != Failed {
		d.checkAgents(ctx, fleet, report)
		d.checkMCP(ctx, fleet, report)
		d.checkListener(ctx, fleet, report)
	}

	d.checkRemotes(ctx, fleet, report)
	d.checkTelegram(ctx, fleet, check.Status != Failed, report)
	d.checkSpeech(ctx, report)
}

func (d Doctor) configFailure(mistake error, hostRuns bool) Check {
	check := failure("config", mistake, "correct "+d.Paths.Config)
	if hostRuns {
		check.Message += "; the running host keeps its last good config"
	}
	return check
}

func (d Doctor) checkConfig() Check {
	if _, err := os.Stat(d.Paths.Config); err != nil {
		return passed("config", "no file, so the defaults apply; `acpbot setup` writes "+d.Paths.Config)
	}
	return passed("config", d.Paths.Config)
}

func (d Doctor) checkRepos(report func(Check)) {
	for _, name := range slices.Sorted(maps.Keys(d.Config.Repos)) {
		repo := d.Config.Repos[name]
		if info, err := os.Stat(repo.Path); repo.Host == "" && (err != nil || !info.IsDir()) {
			report(warning("repo "+name, "there is no directory "+repo.Path,
				"correct its path in the config file, or remove it with `acpbot repo rm`"))
		}
	}
}

func (d Doctor) checkSandbox() Check {
	support := sandbox.ProbeHere()
	if support.Best == model.ConfinedFully {
		return passed("sandbox", "it can confine writes, secrets and the network")
	}

	permissions, effect := d.Config.Permissions, "nothing can be confined"
	if support.Best == model.ConfinedWrites {
		effect = "only writes can be confined"
	}
	if err := support.Err(); err != nil && permissions.Sandbox {
		return failure("sandbox", err, "")
	}
	found := fmt.Sprintf("%s, so %s, and approve-sandboxed acts as approve-edits", support.Why.Message, effect)
	if runtime.GOOS != "linux" && permissions.Mode != model.ApproveSandboxed {
		return skipped("sandbox", found)
	}
	return warning("sandbox", found, support.Why.Hint)
}
