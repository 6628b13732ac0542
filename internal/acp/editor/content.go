package editor

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"path"
	"strings"

	"github.com/tidwall/gjson"

	"acpbot/internal/model"
	"acpbot/internal/view"
)

var imageEndings = map[string]string{"image/png": ".png", "image/jpeg": ".jpg", "image/gif": ".gif", "image/webp": ".webp"}

// submissionOf turns an editor's content into a prompt. A file that it mentions keeps its own path, so that the
// agent works on the file and not on a copy. What only the editor has, such as a pasted image, is attached.
func submissionOf(blocks gjson.Result) (model.Submission, error) {
	var submission model.Submission
	if !blocks.IsArray() {
		return submission, model.Errorf(model.CodeUsage, "prompt must be a list of content")
	}

	var text, quoted strings.Builder
	for _, block := range blocks.Array() {
		var err error
		switch kind, resource := block.Get("type").Str, block.Get("resource"); {
		case kind == "text":
			text.WriteString(block.Get("text").Str)
		case kind == "resource_link":
			mention(&text, block.Get("uri").Str)
		case kind == "resource" && resource.Get("text").Exists():
			mention(&text, resource.Get("uri").Str)
			quoted.WriteString("\n\n" + placeOf(resource.Get("uri").Str) + ", as the editor has it:\n" + view.Fenced("", resource.Get("text").Str))
		case kind == "resource":
			err = attach(&submission, resource, "blob")
		case kind == "image":
			err = attach(&submission, block, "data")
		default:
			err = model.Errorf(model.CodeUsage, "a prompt cannot hold content of the type %q", model.Head(kind, 100))
		}
		if err != nil {
			return submission, err
		}
	}

	submission.Prompt = model.Prompt{Text: strings.TrimSpace(text.String()) + quoted.String(), Attended: true}
	if submission.Prompt.Text == "" && len(submission.Uploads) > 0 {
		submission.Prompt.Text = "See what is attached."
	}
	return submission, nil
}

func mention(text *strings.Builder, uri string) {
	if text.Len() > 0 && !strings.HasSuffix(text.String(), " ") {
		text.WriteString(" ")
	}
	text.WriteString("`" + placeOf(uri) + "` ")
}

// placeOf is a file's path, with the lines that are meant, or else the address as it is.
func placeOf(uri string) string {
	address, err := url.Parse(uri)
	if err != nil || address.Scheme != "file" {
		return uri
	}
	return strings.TrimSuffix(address.Path+"#"+address.Fragment, "#")
}

func attach(submission *model.Submission, block gjson.Result, key string) error {
	data, err := base64.StdEncoding.DecodeString(block.Get(key).Str)
	if err != nil {
		return model.Errorf(model.CodeUsage, "an attachment is not valid base64")
	}

	name := path.Base(placeOf(block.Get("uri").Str))
	if path.Ext(name) == "" || strings.Trim(name, ".") == "" {
		name = "attachment" + cmp.Or(imageEndings[block.Get("mimeType").Str], ".bin")
	}
	submission.Uploads = append(submission.Uploads, model.Upload{Name: name, Data: data})
	return nil
}
