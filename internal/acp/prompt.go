package acp

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	sdk "github.com/coder/acp-go-sdk"

	"acpbot/internal/acp/field"
	"acpbot/internal/acp/project"
	"acpbot/internal/model"
	"acpbot/internal/sys/workspace"
)

// maxEmbedded bounds a text file that is put into the prompt; a larger one is linked, for the agent to read in parts.
const maxEmbedded = 256 << 10

// Message is what one turn sends.
type Message struct {
	// Context is acpbot's own word to the agent, which goes before the user's.
	Context string
	Text    string
	// Files are absolute paths.
	Files []string
}

// promptBuilder turns messages into the content that the agent takes.
type promptBuilder struct {
	launch *Launch
	conn   *connection
	warn   func(text string)
	// instructed is set while the agent has the repository's instructions from an earlier prompt.
	instructed atomic.Bool
}

func (b *promptBuilder) blocks(message Message) ([]sdk.ContentBlock, error) {
	if err := b.checkCommand(message.Text); err != nil {
		return nil, err
	}

	var blocks []sdk.ContentBlock
	if context := b.pendingInstructions(message.Text) + message.Context; context != "" {
		blocks = append(blocks, b.text("<acpbot_context>\n"+context+"\n</acpbot_context>\n"))
	}
	if b.launch.Profile.Prompt != nil {
		message.Text = b.launch.Profile.Prompt(message.Text)
	}
	blocks = append(blocks, b.text(message.Text))

	for _, path := range message.Files {
		block, err := b.attachment(path)
		if err != nil {
			return nil, err
		}
		blocks = append(blocks, block)
	}
	return blocks, nil
}

// text keeps what model.Inert has escaped from being read as a mention of a file.
func (b *promptBuilder) text(text string) sdk.ContentBlock {
	if b.launch.Profile.IgnoresEscapes {
		text = strings.ReplaceAll(text, `\@`, `\_@`) // within a word, it is no mention
	}
	return sdk.TextBlock(text)
}

// checkCommand refuses a slash command that would take the agent out of policy's reach.
func (b *promptBuilder) checkCommand(prompt string) error {
	words := strings.Fields(model.Head(strings.TrimSpace(prompt), field.MaxLabel))
	if len(words) == 0 || !slices.Contains(b.launch.Profile.UnsafeCommands, strings.ToLower(words[0])) {
		return nil
	}
	return model.Errorf(model.CodeUsage, "after %s, acpbot could not hold what %s does", words[0], b.launch.Name).
		Fix("to be asked less, change the permission mode; to work elsewhere, start a session there")
}

// attachment sends a file in the richest form that the agent takes. A link always works.
func (b *promptBuilder) attachment(path string) (sdk.ContentBlock, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return sdk.ContentBlock{}, model.Errorf(model.CodeNotFound, "cannot read an attachment: %v", err)
	}

	takes := b.conn.capability("promptCapabilities")
	name, uri := filepath.Base(path), (&url.URL{Scheme: "file", Path: path}).String()
	kind := workspace.ContentType(data)
	switch medium, _, _ := strings.Cut(kind, "/"); {
	case medium == "image" && takes.Get("image").Bool():
		return sdk.ImageBlock(base64.StdEncoding.EncodeToString(data), kind), nil
	case medium == "audio" && takes.Get("audio").Bool():
		return sdk.AudioBlock(base64.StdEncoding.EncodeToString(data), kind), nil
	case medium == "text" && takes.Get("embeddedContext").Bool() && len(data) <= maxEmbedded && utf8.Valid(data):
		text := &sdk.TextResourceContents{Uri: uri, Text: string(data)}
		return sdk.ResourceBlock(sdk.EmbeddedResourceResource{TextResourceContents: text}), nil
	case medium == "image" || medium == "audio":
		b.warn(fmt.Sprintf("%s takes no %s in a prompt, so %s is sent as a link to the file", b.launch.Name, medium, name))
	}
	return sdk.ResourceLinkBlock(name, uri), nil
}

// pendingInstructions returns the repository's instructions if a prompt has to carry them: the
// first that this process gets, and the first after one of the agent's commands, such as /clear.
func (b *promptBuilder) pendingInstructions(prompt string) string {
	isCommand := strings.HasPrefix(prompt, "/")
	told := b.instructed.Swap(!isCommand)
	if told || isCommand {
		return ""
	}

	var files []string
	for _, name := range b.launch.instructions {
		files = append(files, project.InstructionFiles(b.launch.Dir, b.launch.TerminalEnv, name)...)
	}
	var text strings.Builder
	for i, file := range files {
		content, err := workspace.ReadText(file, 1, -1)
		switch {
		case slices.Contains(files[:i], file): // one is a link to the other
		case err != nil || text.Len()+len(content) > maxEmbedded:
			fmt.Fprintf(&text, "The repository has instructions for you in %s. Read them first.\n", file)
		default:
			fmt.Fprintf(&text, "The repository's instructions for you, from %s:\n%s\n", file, content)
		}
	}
	return model.Inert(text.String())
}
