package markdown

import (
	"net/url"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"

	"acpbot/internal/model"
)

// Tail keeps about the last size bytes of some Markdown, and marks the cut. A block of code that is cut stays one.
func Tail(source string, size int) string {
	if len(source) <= size {
		return source
	}
	end := strings.TrimPrefix(model.Tail(source, size), "…")
	if line := strings.IndexByte(end, '\n'); line >= 0 && line < len(end)/2 {
		end = end[line:]
	}

	var fence string
	for line := range strings.Lines(source[:len(source)-len(end)]) {
		line = strings.TrimSpace(line)
		marks := line[:len(line)-len(strings.TrimLeft(line, "`~"))]
		switch {
		case len(marks) < 3:
		case fence == "" && !strings.Contains(line[len(marks):], "`"):
			fence = marks
		case marks == line && strings.HasPrefix(marks, fence):
			fence = ""
		}
	}
	return strings.TrimPrefix(fence+"\n…", "\n") + end
}

// ImageFiles lists, each once, the paths of the images that are files and not on the web.
func (d Document) ImageFiles() (paths []string) {
	var visit func(ast.Node)
	visit = func(node ast.Node) {
		if image, isImage := node.(*ast.Image); isImage {
			address, err := url.Parse(image.Destination.Value(d.source))
			isFile := err == nil && (address.Scheme == "" || address.Scheme == "file") && address.Host == "" && address.Path != ""
			if isFile && !slices.Contains(paths, address.Path) {
				paths = append(paths, address.Path)
			}
		}
		for child := range node.Children() {
			visit(child)
		}
	}
	visit(d.root)
	return paths
}
