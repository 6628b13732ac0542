package modelapi

import (
	"crypto/rand"
	"encoding/json"
	"regexp"
	"strings"
)

// conversation is what matters of a request, whichever API carried it.
type conversation struct {
	tools toolbox
	// prompt is the user's newest text, and results is what tools have returned since.
	prompt  string
	results []string
}

// tool is one that the agent offers.
type tool struct {
	name   string
	schema schema
}

type schema struct {
	Properties map[string]json.RawMessage `json:"properties"`
}

// reply is a text, or else a call of a tool.
type reply struct {
	text string
	// namespace is set only for the Responses API, as is freeform, the input of a tool that takes no JSON.
	namespace, tool string
	arguments       json.RawMessage
	freeform        string
	// preamble is said before the call.
	preamble string
}

var openingTag = regexp.MustCompile(`<([\w-]+)[^>]*>`)

// promptTag is what Grok and Cline put around the user's own words.
var promptTag = regexp.MustCompile(`</?user_(query|input)\b[^>]*>`)

func (c *conversation) userSaid(text string) {
	text = promptTag.ReplaceAllString(text, "")
	if own := strings.TrimSpace(withoutElements(text)); own != "" {
		c.prompt, c.results = own, nil
	}
}

func (c *conversation) toolSaid(text string) { c.results = append(c.results, text) }

// withoutElements drops each <tag>...</tag>, which is how agents add context to the user's words.
func withoutElements(text string) string {
	at := openingTag.FindStringSubmatchIndex(text)
	if at == nil {
		return text
	}
	name := text[at[2]:at[3]]
	if _, rest, closed := strings.Cut(text[at[1]:], "</"+name+">"); closed {
		return text[:at[0]] + withoutElements(rest)
	}
	return text[:at[1]] + withoutElements(text[at[1]:])
}

// content is a message's body, which all but Gemini allow to be a string or a list of blocks.
type content []block

type block struct {
	Type string `json:"type"`
	Text string `json:"text"`
	// Content is the body of an Anthropic tool_result.
	Content content `json:"content"`
}

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]block)(c))
	}
	*c = content{{Type: "text"}}
	return json.Unmarshal(data, &(*c)[0].Text)
}

func (c content) String() string {
	var joined strings.Builder
	for _, b := range c {
		joined.WriteString(b.Text)
	}
	return joined.String()
}

func newID(prefix string) string { return prefix + "_" + rand.Text() }
