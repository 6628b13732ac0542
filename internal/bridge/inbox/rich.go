package inbox

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/go-telegram/bot/models"
	"github.com/tidwall/gjson"

	"acpbot/internal/bridge/chat"
)

// These read a rich message, which is a tree of blocks in place of a text.

// spellOutRich gives a rich message, and one that it replies to, its words as a text.
// It reads them from the update as it came, since the library drops the kinds of block that it does not know.
func spellOutRich(m *models.Message, raw gjson.Result) {
	if m == nil {
		return
	}
	if m.RichMessage != nil && m.Text == "" {
		m.Text = strings.TrimSpace(richText(raw.Get("rich_message"), ""))
	}
	spellOutRich(m.ReplyToMessage, raw.Get("reply_to_message"))
}

// richText reads the words and links out of a rich message. Its dozens of kinds of node keep them under the same few keys.
func richText(node gjson.Result, key string) string {
	if node.Type == gjson.String {
		switch key {
		case "text", "caption", "credit", "summary", "expression", "alternative_text":
			return node.Str
		case "label":
			return node.Str + " "
		case "url":
			return " (" + node.Str + ")"
		}
	}
	if node.Type != gjson.JSON {
		return ""
	}
	var parts []string
	node.ForEach(func(name, child gjson.Result) bool {
		parts = append(parts, richText(child, cmp.Or(name.Str, key)))
		return true
	})
	switch {
	case node.Get("type").Str == "pre":
		return "```" + node.Get("language").Str + "\n" + strings.Join(parts, "") + "\n```"
	case !node.IsArray():
	case key == "cells" && !node.Get("0").IsArray():
		return strings.Join(parts, " | ")
	case key == "blocks", key == "items", key == "cells", key == "buttons":
		return chat.Lines(parts...)
	}
	return strings.Join(parts, "")
}

// richFiles lists the photos and files that are set among a rich message's words.
func richFiles(m *models.Message) (files []incoming) {
	usualNames := map[string]string{"photo": "photo.jpg", "video": "video.mp4", "animation": "video.mp4", "audio": "audio.mp3", "voice_note": "voice.ogg"}
	var visit func(key, node gjson.Result) bool
	visit = func(key, node gjson.Result) bool {
		if key.Str == "photo" && node.IsArray() { // its sizes, the largest last
			node = node.Get("@reverse.0")
		}
		if id := node.Get("file_id").Str; id != "" {
			files = append(files, incoming{id, cmp.Or(node.Get("file_name").Str, usualNames[key.Str]), node.Get("file_size").Int()})
		} else if node.Type == gjson.JSON {
			node.ForEach(visit)
		}
		return true
	}
	if m.RichMessage != nil {
		encoded, _ := json.Marshal(m.RichMessage) // it was decoded from JSON
		gjson.ParseBytes(encoded).ForEach(visit)
	}
	return files
}
