package chat

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"acpbot/internal/bridge/journal"
	"acpbot/internal/model"
	"acpbot/internal/view"
)

// Surface is the bridge's name in the audit log.
const Surface = "telegram"

// MaxPreview is how much is kept of a sent message, and of an agent's current step.
const MaxPreview = 200

// EnableTopics tells the operator how to get a topic for each session.
const EnableTopics = "Topics are off, so this chat drives one session at a time, and /sessions switches. " +
	"For a topic per session, turn on Threaded Mode in this bot's settings at @BotFather, then send /ping."

// BubbleRef names the message that shows a session's running turn, or a workflow's progress.
func BubbleRef(session string) string { return "bubble " + session }

// Title names a session in a message: its repo and its name.
func Title(s model.Session) string {
	name, host := model.SplitHost(s.Name)
	return OneLine(s.Repo, 50) + "/" + model.Qualify(strings.TrimSuffix(model.Head(name, 70-len(host)), "…"), host)
}

// Summary is a session's agent, model, start time and context.
func Summary(s model.Session) string {
	parts := []string{s.Agent, s.Model, s.Created.Local().Format("Jan 2 15:04")}
	if used := view.Context(s.Usage); used != "" {
		parts = append(parts, used+" of context")
	}
	return Brief(strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · "), 200)
}

// Place is a sentence on where a session works, and what it may do there.
func Place(s model.Session) string {
	where := "In " + Code(s.Cwd)
	if s.Branch != "" {
		where = "In a worktree, on the branch " + Code(s.Branch)
	}
	return where + ", under " + Prose(view.Permissions(s)) + "."
}

// GeneratedName begins the name of a session that was started in the chat with none.
const GeneratedName = "chat-"

// TopicName is what a session's topic is called: its title, after its name if somebody chose that.
func TopicName(s model.Session) string {
	const maxName, maxTitle = 40, 80
	name, host := model.SplitHost(s.Name)
	title := OneLine(s.Title, maxTitle)
	number, generated := strings.CutPrefix(name, GeneratedName)
	switch {
	case title == "":
		return Title(s)
	case s.OneShot || generated && strings.Trim(number, "0123456789") == "":
		return strings.TrimSuffix(title+" @"+host, " @")
	}
	return model.Tail(s.Name, maxName) + ": " + title
}

// RenameTopic gives a topic another name, unless the operator has chosen one. The caller stores the topic.
func RenameTopic(tx journal.Tx, topic *journal.Topic, name string) {
	if topic.Named || topic.Title == name {
		return
	}
	topic.Title = name
	if topic.Thread != 0 {
		tx.Withdraw(renameRef(topic.Thread))
		Enqueue(tx, journal.Outgoing{
			To: journal.Address{Thread: topic.Thread}, Title: name, Ref: renameRef(topic.Thread), Rank: journal.RankBubble,
		})
	}
}

// KeepTopicName notes that the operator has named a topic, which may have no session yet.
func KeepTopicName(tx journal.Tx, thread int, name string) {
	tx.PutTopicName(thread, name)
	tx.Withdraw(renameRef(thread))
	if topic, found := tx.TopicAt(thread); found {
		topic.Title, topic.Named = name, true
		tx.PutTopic(topic)
	}
}

func renameRef(thread int) string { return "name of " + strconv.Itoa(thread) }

// TopicLink makes HTML a link to a session's topic, if it has one.
func TopicLink(tx journal.Tx, session, html string) string {
	topic, _ := tx.Topic(session)
	state := tx.State()
	if topic.Thread == 0 || !state.Topics || state.Username == "" {
		return html
	}
	return fmt.Sprintf(`<a href="https://t.me/%s/%d">%s</a>`, url.PathEscape(state.Username), topic.Thread, html)
}
