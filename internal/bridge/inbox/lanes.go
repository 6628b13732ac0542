package inbox

import (
	"context"
	"log/slog"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"acpbot/internal/bridge/chat"
	"acpbot/internal/bridge/journal"
	"acpbot/internal/bridge/telegram"
	"acpbot/internal/bridge/wake"
	"acpbot/internal/model"
)

const (
	// partGap is how long the next part of an album or a long paste is waited for.
	partGap = time.Second
	// captionGap is how long the words that go with a photo are waited for, if it came with none.
	captionGap = 10 * time.Second
	// splitLength is how long a text must be for Telegram to have split it from the next.
	splitLength = 3000
	maxParts    = 100
	// triesBeforeNotice is how many tries an update gets before the operator is told that it waits.
	triesBeforeNotice = 4
)

// Lanes has a goroutine for each lane that holds updates. It handles them in order, and ends with the last.
type Lanes struct {
	Journal *journal.Journal
	Workers *sync.WaitGroup
	// Handle finishes an update. After an error it is called again.
	Handle func(context.Context, *Update) error
	// IsCommand reports whether a name is a command's, which is never the rest of a long paste.
	IsCommand func(name string) bool

	mu     sync.Mutex
	active map[string]wake.Signal
}

// lane names the updates that one must wait behind. A tap waits only for taps on the same message.
func (u *Update) lane(operator model.Pairing) string {
	switch {
	case u.From.ID != operator.UserID:
		return "strangers"
	case u.CallbackQuery != nil:
		return "taps on " + strconv.Itoa(u.Target.ID)
	case u.MessageReaction != nil:
		return "reactions"
	case u.StoppedMessageGeneration != nil:
		return "stops"
	}
	return "thread " + strconv.Itoa(u.Thread())
}

// Wake has a lane look at its updates.
func (l *Lanes) Wake(ctx context.Context, lane string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if more, active := l.active[lane]; active {
		more.Raise()
		return
	}
	if l.active == nil {
		l.active = map[string]wake.Signal{}
	}
	more := wake.NewSignal()
	l.active[lane] = more
	l.Workers.Go(func() { l.work(ctx, lane, more) })
}

func (l *Lanes) busy(lane string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.active[lane] != nil
}

// retire ends a lane, unless it has been woken meanwhile.
func (l *Lanes) retire(lane string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	select {
	case <-l.active[lane]:
		return false
	default:
		delete(l.active, lane)
		return true
	}
}

func (l *Lanes) work(ctx context.Context, lane string, more wake.Signal) {
	for failures := 0; ctx.Err() == nil; {
		waiting, err := journal.Read(l.Journal, func(tx journal.Tx) []journal.Received { return tx.Waiting(lane, maxParts) })
		u, complete := l.first(waiting)
		switch {
		case err != nil:
		case u == nil:
			if l.retire(lane) {
				return
			}
		case time.Now().Before(complete):
			more.Await(ctx, complete)
		default:
			err = l.Handle(ctx, u)
		}
		if err == nil || ctx.Err() != nil {
			failures = 0
			continue
		}

		failures++
		if failures == triesBeforeNotice && u != nil {
			slog.Warn("an update waits", "error", err)
			journal.LogFailure(l.Journal.Publish(func(tx journal.Tx) { sayWaiting(tx, u, err) }))
		}
		wake.Pause(ctx, telegram.Backoff(err, failures))
	}
}

// sayWaiting tells the operator that an update is kept, and why it has not been handled.
func sayWaiting(tx journal.Tx, u *Update, err error) {
	if u.From.ID == tx.State().Operator.UserID {
		waits := model.AsError(err)
		waits.Message = "That is kept, and will be tried until it goes through: " + waits.Message
		chat.Post(tx, u.Address(), chat.Failure(waits))
	}
}

// first returns the first update with its further parts, and the time until which more may come.
func (l *Lanes) first(waiting []journal.Received) (first *Update, complete time.Time) {
	var last *Update
	var hasWords bool
	for _, received := range waiting {
		u := Decode(received)
		switch {
		case first == nil:
			first = u
		case u.continues(last, l.IsCommand) || u.goesWithPhoto(last, hasWords):
			first.more = append(first.more, u)
		default:
			return first, time.Time{}
		}
		if !u.mayContinue() {
			return first, time.Time{}
		}
		hasWords = hasWords || textOf(u.Message) != ""
		last, complete = u, u.Arrived.Add(u.gapAfter(hasWords))
	}
	return first, complete
}

func (u *Update) mayContinue() bool {
	return u.Message != nil && u.Draft == nil && !u.Begun &&
		(u.Message.MediaGroupID != "" || u.Message.ForwardOrigin != nil || u.isOwnPhoto() || utf8.RuneCountInString(u.Message.Text) >= splitLength)
}

// isOwnPhoto reports whether the operator has sent an image, as a photo or as a file.
func (u *Update) isOwnPhoto() bool {
	m := u.Message
	return m != nil && !u.IsQuoted() && (len(m.Photo) > 0 || m.Document != nil && strings.HasPrefix(m.Document.MimeType, "image/"))
}

// gapAfter is how long after this part another may come.
func (u *Update) gapAfter(hasWords bool) time.Duration {
	if u.isOwnPhoto() && !hasWords {
		return captionGap
	}
	return partGap
}

// goesWithPhoto reports whether a message has the words for the photo just before it, or is one more photo that awaits them.
func (u *Update) goesWithPhoto(last *Update, hasWords bool) bool {
	m := u.Message
	if m == nil || !last.isOwnPhoto() || u.From.ID != last.From.ID || u.IsQuoted() || u.CommandName() != "" || u.RepliedTo() != nil {
		return false
	}
	soon := time.Duration(m.Date-last.Message.Date)*time.Second <= last.gapAfter(hasWords)
	if u.HasFile() {
		return soon && !hasWords && (u.isOwnPhoto() || m.Voice != nil)
	}
	return soon && textOf(m) != ""
}

// continues keeps the operator's own words and those from elsewhere apart, so that neither passes for the other.
func (u *Update) continues(last *Update, isCommand func(string) bool) bool {
	const sameSend = 2 // seconds
	if u.Message == nil || u.From.ID != last.From.ID || u.IsQuoted() != last.IsQuoted() {
		return false
	}
	together := u.Message.Date-last.Message.Date <= sameSend
	switch {
	case u.Message.ForwardOrigin != nil && together:
		return true
	case u.Message.MediaGroupID != last.Message.MediaGroupID, last.isOwnPhoto() && u.Message.MediaGroupID == "":
		return false
	}
	return u.Message.MediaGroupID != "" || u.Message.Text != "" && !isCommand(u.CommandName()) && together
}
