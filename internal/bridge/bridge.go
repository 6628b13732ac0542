// Package bridge puts the host's sessions and approvals in a Telegram chat. It is
// a plain client of the host, and decides nothing about any action.
//
// Its parts meet only in the journal. Package inbox stores updates, which are handled
// here and in command; follow and narrate turn events into messages; outbox alone
// calls Telegram for the operator's chat.
package bridge

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/command"
	"acpbot/internal/bridge/follow"
	"acpbot/internal/bridge/health"
	"acpbot/internal/bridge/inbox"
	"acpbot/internal/bridge/journal"
	"acpbot/internal/bridge/outbox"
	"acpbot/internal/bridge/telegram"
	"acpbot/internal/bridge/wake"
	"acpbot/internal/client"
	"acpbot/internal/config"
	"acpbot/internal/model"
	"acpbot/internal/sys/proc"
)

// bridge holds what the parts are made from.
type bridge struct {
	fleet   *client.Fleet
	config  *config.Source
	bot     *telegram.Bot
	journal *journal.Journal
	health  *health.Monitor
}

// Run serves until ctx ends, or Telegram refuses the token.
func Run(ctx context.Context, host client.Options, token config.Token) error {
	lock, err := acquire(ctx, host.Paths)
	if err != nil {
		return err
	}
	defer lock.Close()

	b := &bridge{health: health.NewMonitor(host.Paths)}
	b.config, err = config.NewSource(host.Paths.Config, func(err error) { slog.Error("keeping the last good config", "error", err) })
	if err != nil {
		return err
	}
	host.Surface, host.Config, host.Search, host.Down = chat.Surface, b.config.Current, false, nil
	host.KeepAlive = true
	b.fleet = client.New(host)

	b.bot, err = telegram.New(b.config.Current().Telegram, token)
	if err != nil {
		return err
	}
	defer b.bot.Close()
	b.journal, err = journal.Open(host.Paths.BridgeDatabase())
	if err != nil {
		return err
	}
	defer b.journal.Close()

	err = b.serve(ctx)
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// acquire makes this process the only bridge of a state folder.
func acquire(ctx context.Context, paths config.Paths) (*os.File, error) {
	if err := paths.MakeState(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	lock, err := proc.Lock(ctx, lockFile(paths))
	if errors.Is(err, proc.ErrLocked) {
		return nil, model.Errorf(model.CodeConflict, "a bridge is already running for %s", paths.State).
			Fix("`acpbot pair status` describes it")
	}
	return lock, err
}

func lockFile(paths config.Paths) string { return filepath.Join(paths.State, "bridge.lock") }

// Health is how a bridge is doing, or was when it stopped.
type Health = health.Report

// Inspect describes the bridge of a state folder.
func Inspect(ctx context.Context, paths config.Paths) (report Health) {
	if text, err := os.ReadFile(health.File(paths)); err != nil || json.Unmarshal(text, &report) != nil {
		return Health{}
	}
	once, cancel := context.WithCancel(ctx)
	cancel()
	lock, err := proc.Lock(once, lockFile(paths))
	report.Running = errors.Is(err, proc.ErrLocked)
	if !report.Running {
		report.PID = 0
		lock.Close()
	}
	return report
}

func (b *bridge) serve(ctx context.Context) error {
	var workers sync.WaitGroup
	defer workers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for failures := 1; ; failures++ {
		err := b.identify(ctx)
		if err == nil {
			break
		}
		b.health.Polled(err)
		if telegram.FaultOf(err) == telegram.BadToken || !wake.Pause(ctx, telegram.Backoff(err, failures)) {
			return telegram.Advice(err)
		}
	}

	hosts, err := follow.New(b.fleet, b.config, b.journal)
	if err != nil {
		return err
	}
	pacer := telegram.NewPacer(b.config.Current().Telegram.Pace.Duration)
	sender := &outbox.Sender{Bot: b.bot, Journal: b.journal, Health: b.health, Pacer: pacer, HostLost: hosts.Lost}
	lanes := &inbox.Lanes{Journal: b.journal, Workers: &workers, IsCommand: command.Exists}
	commands := &command.Runner{
		Fleet: b.fleet, Config: b.config, Journal: b.journal, Hosts: hosts, Lanes: lanes, Health: b.health, Identify: b.identify,
	}
	// Downloads are outside every repository. No session's name starts with a dot.
	downloads := filepath.Join(b.fleet.Paths.Beside("files"), ".telegram")
	drafter := &inbox.Drafter{Bot: b.bot, Journal: b.journal, Config: b.config, Root: downloads}
	d := &dispatcher{
		fleet: b.fleet, bot: b.bot, journal: b.journal, hosts: hosts, sender: sender, workers: &workers,
		messages: &messages{fleet: b.fleet, journal: b.journal, drafter: drafter, commands: commands},
		taps:     &taps{bot: b.bot, journal: b.journal, commands: commands, answers: make(chan tapAnswer, maxTapAnswers)},
		refusals: rate.Sometimes{Interval: time.Minute},
	}
	lanes.Handle = d.handle

	unfinished, err := journal.Read(b.journal, journal.Tx.Lanes)
	if err != nil {
		return err
	}
	if len(unfinished) == 0 { // so any downloads were left by a crash
		journal.LogFailure(os.RemoveAll(downloads))
	}

	caughtUp := make(chan struct{})
	workers.Go(func() { hosts.Follow(ctx, b.fleet.Conns()[0], sync.OnceFunc(func() { close(caughtUp) })) })
	workers.Go(func() {
		<-caughtUp // or it would ring the phone for cards that were settled while the bridge was down
		sender.Run(ctx)
	})
	workers.Go(func() { hosts.FollowRemotes(ctx) })
	workers.Go(func() { hosts.FetchPostponed(ctx) })
	workers.Go(func() { outbox.Speak(ctx, b.journal, b.config) })
	workers.Go(func() { command.Publish(ctx, b.bot) })
	for range tapAnswerers {
		workers.Go(func() { d.taps.answerAll(ctx) })
	}
	for _, lane := range unfinished {
		lanes.Wake(ctx, lane)
	}
	poller := inbox.Poller{Bot: b.bot, Journal: b.journal, Health: b.health, Lanes: lanes, Delayed: d.cancelEarly}
	return poller.Run(ctx)
}

// identify asks Telegram which bot this is, and whether it has topics by now.
func (b *bridge) identify(ctx context.Context) error {
	me, err := b.bot.Identify(ctx)
	if err != nil {
		return err
	}
	b.health.Identified(me)
	return b.journal.Publish(func(tx journal.Tx) {
		if tx.State().Bot != me.ID {
			tx.ForgetChat()
			tx.ForgetUpdates()
		}
		tx.EditState(func(s *journal.State) { s.Bot, s.Username, s.Topics = me.ID, me.Username, me.Topics })
	})
}
