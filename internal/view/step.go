package view

import (
	"strings"

	"acpbot/internal/model"
)

// stepVerbs turns the first word of a tool's title into what is going on.
var stepVerbs = map[string]string{
	"read": "Reading", "readfile": "Reading", "view": "Reading", "list": "Listing", "ls": "Listing",
	"edit": "Editing", "write": "Writing", "writefile": "Writing", "create": "Writing", "delete": "Deleting", "move": "Moving",
	"search": "Searching", "grep": "Searching", "glob": "Finding", "find": "Finding", "fetch": "Fetching",
}

var kindVerbs = map[model.Kind]string{model.KindRead: "Reading", model.KindWrite: "Editing", model.KindOther: "Using"}

// StepOf says in one short line what a tool call is doing, such as "Running go test ./..." or "Editing main.go".
func StepOf(call model.ToolCall) string {
	const maxStep = 100
	title := strings.Join(strings.Fields(strings.Trim(call.Title, "`")), " ")
	word, rest, _ := strings.Cut(title, " ")
	verb, isVerb := stepVerbs[strings.ToLower(strings.TrimSuffix(word, ":"))]

	switch {
	case call.Kind == model.KindQuestion:
		title = "Asking you"
	case strings.HasPrefix(call.ID, model.CheckCall) && word == "Check:":
		title = "Checking with " + rest
	case call.Kind == model.KindExecute && title == "":
		title = "Running a command"
	case call.Kind == model.KindExecute:
		title = "Running " + title
	case title == "":
		title = "Working"
	case isVerb:
		title = strings.TrimSpace(verb + " " + rest)
	case !strings.HasSuffix(word, "ing") && (rest == "" || call.Kind != model.KindOther):
		title = strings.TrimSpace(kindVerbs[call.Kind] + " " + title)
	}
	return Line(model.Head(title, maxStep))
}
